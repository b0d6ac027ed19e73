"""A grid of runs: cut into stacks, trained on all cores, stored as they finish."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from typing import Any

import dgl
import loky
import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from dglsize.data import Dataset, Split
from dglsize.errors import InputError, whole_number
from dglsize.nn.backbones import BACKBONES
from dglsize.nn.batch import Batch
from dglsize.studies import store
from dglsize.studies.job import Job, Outcome, Run
from dglsize.studies.protocol import upsample
from dglsize.studies.strategies import BuiltInStrategy, Strategy
from dglsize.training.trainer import Schedule
from dglsize.transforms import SpectralSupports
from dglsize.transforms.base import Transform

# On a CPU, larger stacks gain little and fall out of the cache.
_SEEDS_PER_STACK = {"cpu": 5, "cuda": 32}
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

BackboneChoice = str | Callable[[int], nn.Module]


@dataclass(frozen=True, eq=False)
class Cell:
    """One model on one split: a cell of a results table, which the seeds fill."""

    dataset: Dataset
    split: Split
    backbone: BackboneChoice
    strategy: Strategy
    schedule: Schedule
    device: torch.device

    @property
    def built_in(self) -> bool:
        """Users' code cannot be stacked, nor its runs reused: a change to it would go unseen."""
        return isinstance(self.backbone, str) and isinstance(self.strategy, BuiltInStrategy)

    @property
    def backbone_name(self) -> str:
        named = isinstance(self.backbone, str)
        return str(self.backbone) if named else getattr(self.backbone, "__name__", "own")

    @cached_property
    def epoch(self) -> np.ndarray:
        return upsample(self.dataset, self.split["train"])

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that determines a run, but for its seed."""
        schedule = asdict(self.schedule)
        return {
            "dataset": self.dataset.name,
            "split": self.split.name,
            "backbone": self.backbone_name,
            "strategy": self.strategy.name,
            "hops": getattr(self.strategy, "hops", None),
            "sagpool_threshold": getattr(self.strategy, "sagpool_threshold", None),
            "max_epochs": schedule.pop("epochs"),
            **schedule,
            "device": self.device.type,
            "features": self.dataset.features,
            "classes": list(self.dataset.classes),
            "data_checksum": self.dataset.checksum,
            "split_checksum": self.split.checksum,
            "epoch_checksum": hashlib.sha256(self.epoch.tobytes()).hexdigest(),
            "method_checksum": store.method_checksum(),
        }

    def __str__(self) -> str:
        return "{dataset} {backbone}+{strategy}".format(**self.settings)


Planned = tuple[Cell, int]  # a cell and a seed


def run_grid(
    runs: Sequence[Planned], jobs: int | None, weights: bool = False
) -> list[store.Record]:
    """Each run's record, training those that the store lacks; with `weights`, all of them.

    The stacks follow from the grid alone, not from the workers or from what has finished, so
    that not even the rounding depends on those.
    """
    workers = loky.cpu_count() if jobs is None else whole_number(jobs, "jobs")
    if any(cell.device.type == "cuda" for cell, _ in runs):
        workers = 1
    records = {
        (cell, seed): store.read(cell.settings | {"seed": seed})
        if cell.built_in and not weights
        else None
        for cell, seed in runs
    }
    stacks = [stack for stack in _stacks(runs) if not all(records[run] for run in stack)]

    failures = []
    stored = len(records) - sum(map(len, stacks))
    with tqdm(total=len(records), initial=stored, unit="run", smoothing=0, mininterval=1) as bar:
        for index, outcomes in _execute(_jobs(stacks), min(workers, len(stacks)), bar):
            bar.update(len(stacks[index]))
            if isinstance(outcomes, BaseException):
                failures.append((stacks[index][0][0], outcomes))
                continue
            for run, outcome in zip(stacks[index], outcomes, strict=True):
                record = records[run] or _finish(*run, outcome.results)
                records[run] = record | {"weights": outcome.weights} if weights else record
    if failures:
        (cell, error), others = failures[0], len(failures) - 1
        kind = InputError if isinstance(error, InputError) else RuntimeError
        more = f" and {others} more stacks of runs" if others else ""
        raise kind(f"{cell}{more} failed; all finished runs are kept. {error}") from error
    return [record for record in records.values() if record]


def _stacks(runs: Sequence[Planned]) -> Iterator[list[Planned]]:
    """Runs can share a stack if they differ only in their seeds and in which graphs they see."""
    alike = defaultdict(list)
    for cell, seed in runs:
        model = cell.dataset, cell.backbone, id(cell.strategy), cell.schedule, cell.device
        alike[model, len(cell.epoch), len(cell.split["val"])].append((cell, seed))
    for group in alike.values():
        cell = group[0][0]
        size = _SEEDS_PER_STACK[cell.device.type] if cell.built_in else 1
        yield from (group[start : start + size] for start in range(0, len(group), size))


def _jobs(stacks: list[list[Planned]]) -> Iterator[Job]:
    @cache
    def with_supports(dataset: Dataset) -> dgl.DGLGraph:
        return SpectralSupports()(dataset.graph)

    packed: dict[tuple[Dataset, bool, object], Batch] = {}
    for stack in stacks:
        cell = stack[0][0]
        dataset, spectral = cell.dataset, cell.backbone == "gnnml3"
        transform = cell.strategy.transform
        key = (
            dataset,
            spectral,
            repr(transform) if isinstance(transform, Transform) else id(transform),
        )
        if key not in packed:
            if transform is None or isinstance(transform, Transform):
                graph = with_supports(dataset) if spectral else dataset.graph
                graph = transform(graph) if transform else graph
            else:  # graph by graph, since most of DGL's functions merge a batch into one graph
                graph = dgl.batch([transform(graph) for graph, _ in dataset])
                graph = SpectralSupports()(graph) if spectral else graph
            packed[key] = Batch.of(graph)
        yield Job(
            packed[key],
            dataset.labels,
            len(dataset.classes),
            BACKBONES[cell.backbone] if isinstance(cell.backbone, str) else cell.backbone,
            cell.strategy,
            tuple(Run(seed, each.split, each.epoch) for each, seed in stack),
            cell.schedule,
            cell.device,
        )


def _execute(
    jobs: Iterator[Job], workers: int, bar: tqdm
) -> Iterator[tuple[int, list[Outcome] | BaseException]]:
    """Each job's position with its outcomes or its error, in the order of finishing."""

    def show(epoch: int) -> None:
        bar.set_postfix(epoch=epoch, refresh=False)
        bar.update(0)

    if workers <= 1:
        bar.miniters = 0
        for index, job in enumerate(jobs):
            try:
                yield index, job.run(show)
            except Exception as error:
                yield index, error
        return
    # Unlike multiprocessing, loky needs no __main__ guard and takes classes from a notebook.
    pool = loky.ProcessPoolExecutor(workers, env=_ONE_THREAD)
    try:
        futures = {pool.submit(job.run): index for index, job in enumerate(jobs)}
        for future in as_completed(futures):
            yield futures[future], future.exception() or future.result()
    finally:
        pool.shutdown(kill_workers=True)


def _finish(cell: Cell, seed: int, outcome: dict[str, Any]) -> store.Record:
    record = {
        "version": store.FORMAT_VERSION,
        "settings": cell.settings | {"seed": seed},
        "split": cell.split.as_lists(),
        "versions": store.versions(cell.device),
        **outcome,
    }
    if cell.built_in:
        store.write(record)
    return record
