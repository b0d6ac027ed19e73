"""A grid's jobs on Dask distributed. Data and results travel with the tasks, not on a disk."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, nullcontext
from typing import Any

import cloudpickle

from dglsize.errors import InputError
from dglsize.studies import store
from dglsize.studies.job import Job, Outcome, WorkerLostError

try:
    import distributed
except ImportError as error:
    raise InputError("A scheduler needs Dask: pip install 'dglsize[dask]'.") from error

_CONNECT_SECONDS = 10


@contextmanager
def connected(scheduler: Any) -> Iterator[distributed.Client]:
    """A client for an address or a cluster object, or the caller's own client, left open."""
    own = isinstance(scheduler, distributed.Client)
    try:
        client = (
            scheduler
            if own
            else distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        )
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"Cannot reach the Dask scheduler {scheduler!r}: {error}") from error
    with nullcontext() if own else client:
        yield client


@contextmanager
def cluster_pool(scheduler: Any) -> Iterator["_Cluster"]:
    with connected(scheduler) as client:
        cluster = _Cluster(client)
        try:
            yield cluster
        finally:
            client.cancel(list(cluster.running))


class _Cluster:
    def __init__(self, client: distributed.Client) -> None:
        self._client = client
        self.running: set[distributed.Future] = set()

    def capacity(self) -> int:
        """One job waiting for each worker, which also lets an adaptive cluster grow."""
        return 2 * max(len(self._client.nthreads()), 1)

    def submit(self, job: Job) -> Future[list[Outcome]]:
        future: Future[list[Outcome]] = Future()

        def finish(task: distributed.Future) -> None:
            try:
                future.set_result(task.result())
            except (distributed.KilledWorker, CancelledError) as error:
                future.set_exception(WorkerLostError(f"Its worker was lost: {error}"))
            except Exception as error:
                future.set_exception(error)
            self.running.discard(task)

        # As bytes, so that the scheduler needs neither torch nor dglsize to pass the job on.
        task = self._client.submit(
            _runner(), cloudpickle.dumps(job), store.method_checksum(), pure=False
        )
        self.running.add(task)
        task.add_done_callback(finish)
        return future


def _runner() -> Any:
    def run_stack(job: bytes, checksum: str) -> Any:  # a local function is pickled by value
        from dglsize.studies.cluster import run_on_worker

        return run_on_worker(job, checksum)

    return run_stack


# Seeds and thread counts are global, so the threads of one worker take turns.
_ONE_AT_A_TIME = threading.Lock()


def run_on_worker(job: bytes, checksum: str) -> list[Outcome]:
    if checksum != store.method_checksum():
        raise InputError("A worker has other code of dglsize. Install the same version everywhere.")
    worker = distributed.get_worker()
    key = worker.get_current_task()

    def stop_if_cancelled(epoch: int) -> None:  # Dask itself lets a running task run on
        if worker.state.tasks[key].state == "cancelled":
            raise CancelledError

    with _ONE_AT_A_TIME:
        return cloudpickle.loads(job).run(stop_if_cancelled)
