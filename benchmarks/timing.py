"""Measuring time and memory on a machine whose speed drifts, and printing the result."""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import dgl
import psutil
import torch

from dglsize.storage import home
from dglsize.training.hardware import describe_cpu


def in_turns(tasks: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each task's median seconds. They take turns, so that a slow minute hits them all."""
    seconds: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(rounds):
        for name, task in tasks.items():
            start = time.perf_counter()
            task()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


def added_megabytes(task: Callable[[], object]) -> float:
    """How far a task raises the resident memory of a fork of this process, code included."""
    context = multiprocessing.get_context("fork")
    result = context.Value("d")

    def measure() -> None:
        before = psutil.Process().memory_info().rss
        task()
        result.value = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before

    (child := context.Process(target=measure)).start()
    child.join()
    if child.exitcode:
        raise RuntimeError("The task failed while its memory was being measured.")
    return result.value / 1e6


def measure_command(arguments: Sequence[str]) -> tuple[float, float]:
    """From an empty store: seconds, and the peak resident memory of all its processes, in GB."""
    with tempfile.TemporaryDirectory() as folder:
        (home() / "data").mkdir(parents=True, exist_ok=True)
        Path(folder, "data").symlink_to(home().resolve() / "data")  # no download is timed
        command, environment = (
            [sys.executable, "-m", "dglsize", *arguments],
            {"DGLSIZE_HOME": folder},
        )
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, env=os.environ | environment, stdout=sys.stderr)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = process, *process.children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e9


def print_machine(device: torch.device) -> None:
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else describe_cpu()
    print(f"{hardware}; torch {torch.__version__}; DGL {dgl.__version__}")


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print("|---" * len(names) + "|")


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
