"""A grid of runs: cut into stacks, trained on all workers, stored as they finish."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from dglsize.errors import InputError
from dglsize.nn.packed import Packed
from dglsize.studies import store
from dglsize.studies.cell import Cell, Planned
from dglsize.studies.job import Job, Outcome, Run, WorkerLostError
from dglsize.studies.workers import Pool, Workers
from dglsize.training.trainer import step_counts
from dglsize.transforms.base import Transform

# On a CPU, larger stacks gain nothing and fall out of the cache. On a GPU, one that does not fit
# fails, and is halved.
_MOST_RUNS = {"cpu": 10, "cuda": 256}
_MOST_NODES_A_STEP = {"cpu": 6000, "cuda": 2_000_000}
_NAMED_FAILURES = 10


def run_grid(
    runs: Sequence[Planned], workers: Workers, weights: bool = False
) -> list[store.Record]:
    """Each run's record, training those that the store lacks; with `weights`, all of them.

    The stacks follow from the grid alone, not from the workers or from what has finished, so
    that not even the rounding depends on those.
    """
    workers.check(device := runs[0][0].device)
    records = {run: None if weights else _stored(*run) for run in runs}
    stacks = [stack for stack in _stacks(runs) if not all(records[run] for run in stack)]
    failures: dict[Planned, BaseException] = {}
    stored = len(records) - sum(map(len, stacks))

    def show(epoch: int) -> None:
        bar.set_postfix(epoch=epoch, refresh=False)
        bar.update(0)

    options = {"unit": "run", "smoothing": 0, "mininterval": 1, "miniters": 0}
    with (
        tqdm(total=len(records), initial=stored, **options) as bar,
        workers.pool(len(stacks), device, show) as pool,
    ):
        for run, outcome in _outcomes(stacks, pool):
            bar.update()
            if isinstance(outcome, BaseException):
                failures[run] = outcome
                continue
            record = records[run] or _finish(*run, outcome)
            records[run] = record | {"weights": outcome.weights} if weights else record
    if failures:
        raise _failure(failures) from next(iter(failures.values()))
    return [record for record in records.values() if record]


def _stacks(runs: Sequence[Planned]) -> Iterator[list[Planned]]:
    """Runs can share a stack if they differ only in their seeds and in which graphs they see."""
    alike = defaultdict(list)
    for cell, seed in runs:
        model = cell.dataset, cell.backbone, id(cell.strategy), cell.schedule, cell.device
        alike[model, step_counts(cell.epoch, cell.split["val"], cell.schedule)].append((cell, seed))
    for group in alike.values():
        cell = group[0][0]
        nodes = cell.dataset.sizes[cell.epoch].mean() * min(
            cell.schedule.batch_size, len(cell.epoch)
        )
        size = min(_MOST_RUNS[cell.device.type], int(_MOST_NODES_A_STEP[cell.device.type] / nodes))
        if cell.device.type == "cpu" and len(runs) < 4 * size:  # so that the cores have enough
            size = math.ceil(size / 2)
        count = math.ceil(len(group) / max(size, 1)) if cell.built_in else len(group)
        for part in np.array_split(np.arange(len(group)), count):
            yield [group[index] for index in part]


class _Attempt(NamedTuple):
    stack: list[Planned]
    repeated: bool = False


def _outcomes(
    stacks: list[list[Planned]], pool: Pool
) -> Iterator[tuple[Planned, Outcome | BaseException]]:
    """Each run with its outcome or its error, in the order of finishing.

    A stack whose worker died gets a second try. One that fails is halved, down to single runs.
    """
    waiting, packed = deque(map(_Attempt, stacks)), dict[object, Packed]()
    running: dict[Future[list[Outcome]], _Attempt] = {}
    while waiting or running:
        for _ in range(min(len(waiting), pool.capacity() - len(running))):
            attempt = waiting.popleft()
            running[pool.submit(_job(attempt.stack, packed))] = attempt
        # With a time-out, to see workers that have joined.
        for future in wait(running, timeout=2, return_when=FIRST_COMPLETED).done:
            stack, repeated = running.pop(future)
            if (error := future.exception()) is None:
                yield from zip(stack, future.result(), strict=True)
            elif isinstance(error, WorkerLostError) and not repeated:
                waiting.appendleft(_Attempt(stack, True))
            elif half := len(stack) // 2:
                waiting.extendleft(_Attempt(part, True) for part in (stack[:half], stack[half:]))
            else:
                yield stack[0], error


def _job(stack: list[Planned], packed: dict[object, Packed]) -> Job:
    cell = stack[0][0]
    dataset, strategy = cell.dataset, cell.strategy
    steps = strategy.transforms(cell.backbone)
    # Only our own transforms are sure to show all their options in their repr.
    key = dataset, *(repr(step) if isinstance(step, Transform) else id(step) for step in steps)
    if key not in packed:
        packed[key] = Packed.of(strategy.prepared(dataset.graph, cell.backbone))
    runs = tuple(Run(seed, each.split, each.epoch) for each, seed in stack)
    problem = packed[key], dataset.labels, len(dataset.classes)
    return Job(*problem, cell.backbone, strategy, runs, cell.schedule, cell.device)


def _stored(cell: Cell, seed: int) -> store.Record | None:
    return store.read(cell.settings | {"seed": seed}) if cell.built_in else None


def _finish(cell: Cell, seed: int, outcome: Outcome) -> store.Record:
    record = {
        "version": store.FORMAT_VERSION,
        "settings": cell.settings | {"seed": seed},
        "split": cell.split.as_lists(),
        **outcome.results,
    }
    if cell.built_in:
        store.write(record)
    return record


def _failure(failures: dict[Planned, BaseException]) -> Exception:
    names = sorted(f"{cell}, seed {seed}" for cell, seed in failures)
    more = f" and {len(names) - _NAMED_FAILURES} more" if len(names) > _NAMED_FAILURES else ""
    error = next(iter(failures.values()))
    kind = InputError if isinstance(error, InputError) else RuntimeError
    named = "; ".join(names[:_NAMED_FAILURES])
    return kind(f"These runs failed, and all others are kept: {named}{more}. {error}")
