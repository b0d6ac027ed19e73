"""Where a grid's jobs run: in this process, in one process a core, or on a Dask cluster."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import resource_tracker
from typing import Any, Protocol

import loky
import torch

from dglsize.errors import whole_number
from dglsize.studies.job import Job, Outcome, WorkerLostError
from dglsize.training.hardware import check_present

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Pool(Protocol):
    def capacity(self) -> int:
        """How many jobs to have under way."""

    def submit(self, job: Job) -> Future[list[Outcome]]:
        """Start a job. If its worker dies, the future ends in a `WorkerLostError`."""


@dataclass(frozen=True)
class Workers:
    """A number of local processes, by default one a core; or a Dask address or client."""

    jobs: int | None = None
    scheduler: Any = None

    def check(self, device: torch.device) -> None:
        """Refuse what cannot work. A cluster's workers check their own devices."""
        whole_number(1 if self.jobs is None else self.jobs, "jobs")
        if not self.scheduler:
            check_present(device)
            return
        from dglsize.studies.cluster import connected  # Dask is optional

        with connected(self.scheduler):
            pass

    @contextmanager
    def pool(
        self, stacks: int, device: torch.device, on_epoch: Callable[[int], None]
    ) -> Iterator[Pool]:
        """A pool for so many stacks. Leaving it stops all that is still running."""
        count = 1 if device.type == "cuda" else min(self.jobs or loky.cpu_count(), stacks)
        if self.scheduler and stacks:
            from dglsize.studies.cluster import cluster_pool

            with cluster_pool(self.scheduler) as cluster:
                yield cluster
        elif count <= 1:
            yield _ThisProcess(on_epoch)
        else:
            processes = _Processes(count)
            try:
                yield processes
            finally:
                processes.stop()


@dataclass
class _ThisProcess:
    on_epoch: Callable[[int], None]

    def capacity(self) -> int:
        return 1

    def submit(self, job: Job) -> Future[list[Outcome]]:
        future: Future[list[Outcome]] = Future()
        try:
            future.set_result(job.run(self.on_epoch))
        except Exception as error:
            traceback.clear_frames(error.__traceback__)  # they would keep a GPU's memory taken
            future.set_exception(error)
        return future


class _Processes:
    """An executor for each process, since a process that dies takes its whole executor with it.

    Unlike multiprocessing, loky needs no __main__ guard and takes classes from a notebook.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._all: list[loky.ProcessPoolExecutor] = []
        self._idle: list[loky.ProcessPoolExecutor] = []

    def capacity(self) -> int:
        return self._count

    def submit(self, job: Job) -> Future[list[Outcome]]:
        executor = self._idle.pop() if self._idle else self._start()
        future: Future[list[Outcome]] = Future()

        def finish(done: Future[list[Outcome]]) -> None:
            if isinstance(error := done.exception(), loky.BrokenProcessPool):
                future.set_exception(WorkerLostError("Its worker process died."))
                return
            self._idle.append(executor)
            future.set_exception(error) if error else future.set_result(done.result())

        try:
            with _ctrl_c_deferred():  # the first job starts the process
                executor.submit(job.run).add_done_callback(finish)
        except loky.BrokenProcessPool:  # it died while idle
            return self.submit(job)
        return future

    def _start(self) -> loky.ProcessPoolExecutor:
        options = {"initializer": _follow, "initargs": (os.getpid(),), "env": _ONE_THREAD}
        self._all.append(loky.ProcessPoolExecutor(1, **options))
        return self._all[-1]

    def stop(self) -> None:
        for executor in self._all:
            executor.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """A process started in here inherits the block, which covers its imports before `_follow`."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # its own start would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow(parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and end when the parent does, even by kill -9."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
