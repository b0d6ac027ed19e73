"""Grids whose runs, workers or whole process fail."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
import torch
from samples import stored, wait_until

from dglsize import train
from dglsize.nn import GCN
from dglsize.studies.job import Job

pytestmark = pytest.mark.filterwarnings("ignore:MUTAG")


@contextmanager
def command(*options):
    """`dglsize train` in a process group of its own, as a shell would start it."""
    with psutil.Popen(
        [sys.executable, "-m", "dglsize", "train", "MUTAG", "--seeds", "2", *options],
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def workers_of(process):
    return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_failing_run_is_named_and_the_rest_of_its_stack_is_kept(mutag, home, monkeypatch):
    def model(job, seed, make=Job._model):
        return 1 / 0 if seed == 3 else make(job, seed)

    monkeypatch.setattr(Job, "_model", model)
    with pytest.raises(RuntimeError, match=r"kept: MUTAG gcn\+none, seed 3\. division by zero"):
        train(mutag, seeds=5, epochs=1, jobs=1)
    assert sorted(record["settings"]["seed"] for record in stored(home).values()) == [0, 1, 2, 4]


def test_a_killed_worker_is_replaced_and_a_run_that_kills_it_again_is_named(mutag, home, tmp_path):
    def once(in_features):
        if not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return GCN(in_features)

    def always(in_features):
        os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(RuntimeError, match=r"kept: MUTAG always\+none, seed 0\. Its worker"):
        train(mutag, backbone=[once, always, "gcn"], seeds=1, epochs=1, jobs=2)
    assert len(stored(home)) == 1


def test_after_kill_9_two_grids_finish_in_one_store(mutag, home, tmp_path, monkeypatch):
    strategies = ["none", "lc", "sia", "sagpool"]
    grid = ["--epochs", "50", *(word for name in strategies for word in ("--strategy", name))]
    with command(*grid, "--jobs", "2") as process:
        wait_until(lambda: any(home.glob("runs/*.json")))
        workers = workers_of(process)
        process.kill()
        wait_until(lambda: all(map(has_ended, workers)))
    kept = {path: path.stat().st_mtime_ns for path in home.glob("runs/*.json")}
    assert len(workers) == 2
    assert 0 < len(kept) < 8

    with command(*grid, "--jobs", "1") as first, command(*grid, "--jobs", "1") as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert {path: path.stat().st_mtime_ns for path in kept} == kept
    monkeypatch.setenv("DGLSIZE_HOME", str(tmp_path / "undisturbed"))
    train(mutag, strategy=strategies, seeds=2, epochs=50, jobs=1)
    assert stored(home) == stored(tmp_path / "undisturbed")


def test_ctrl_c_stops_a_grid_that_would_never_end(capfd):
    endless = ["--epochs", "99999999", "--patience", "99999999", "--backbone", "gcn"]
    with command(*endless, "--backbone", "mlp", "--jobs", "2") as process:
        wait_until(lambda: len(workers_of(process)) == 2)
        workers = workers_of(process)
        time.sleep(0.2)
        for worker in workers:  # still starting, and reached before the parent can stop them
            worker.send_signal(signal.SIGINT)
        time.sleep(1)
        os.killpg(process.pid, signal.SIGINT)
        wait_until(lambda: all(map(has_ended, [process, *workers])))
        assert process.wait() == 130
    assert "Traceback" not in capfd.readouterr().err


def test_a_stack_that_does_not_fit_is_halved_until_it_does(mutag, monkeypatch):
    sizes, run = [], Job.run

    def with_little_memory(job, *args):
        sizes.append(len(job.runs))
        if len(job.runs) > 2:
            raise torch.cuda.OutOfMemoryError
        return run(job, *args)

    monkeypatch.setattr(Job, "run", with_little_memory)
    assert train(mutag, seeds=5, epochs=1, jobs=1)["seed"].nunique() == 5
    assert sorted(sizes) == [1, 2, 2, 3, 5]
