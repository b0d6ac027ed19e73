"""Timing on a machine whose speed drifts, and printing the result."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence

import dgl
import torch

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


def print_machine(device: torch.device) -> None:
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else describe_cpu()
    print(f"{hardware}; torch {torch.__version__}; DGL {dgl.__version__}")


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print("|---" * len(names) + "|")


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
