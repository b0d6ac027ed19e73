"""Runs of the `robust` strategy: three ordinary runs of the grid, blended with two count models."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean, median_high
from typing import Any, NamedTuple

import numpy as np

from dglsize.data import Dataset, Split
from dglsize.data.features import ATOMS
from dglsize.robust.blend import blend, centring
from dglsize.robust.count_models import Counter, CountModels
from dglsize.robust.node_features import categorical
from dglsize.robust.substructures import substructure_counts
from dglsize.studies.cell import Cell, Planned
from dglsize.studies.grid import run_grid
from dglsize.studies.store import Record
from dglsize.studies.strategies import ROBUST, BuiltInStrategy, Strategy, built_in_strategy
from dglsize.studies.workers import Workers
from dglsize.training.hardware import one_thread

NETWORKS = {name: built_in_strategy(name, 1, 0) for name in ("none", "mean", "sum")}
_HELD_OUT = "centring"  # the validation graphs once more, as a test, so that runs keep their scores


class Opinion(NamedTuple):
    """A part's scores [graphs, classes] for each test, and the offset that centres them."""

    scores: Mapping[str, np.ndarray]
    offset: np.ndarray


@dataclass(frozen=True)
class FittedCounts:
    """The count models of a split. They draw nothing from a seed, so all seeds share them."""

    models: CountModels
    opinions: dict[str, Opinion]
    seconds: float

    @classmethod
    def of(
        cls, dataset: Dataset, split: Split, jobs: int | None, count: Counter = substructure_counts
    ) -> FittedCounts:
        start, known = time.perf_counter(), np.union1d(split["train"], split["val"])
        scores: dict[str, dict[str, np.ndarray]] = {"kernel": {}, "trees": {}}
        with one_thread():
            models, counts = CountModels.fit(dataset, known, jobs, count)
            for test in (test for test in split.tests if len(split[test])):
                for part, values in models.scores(counts[split[test]]).items():
                    scores[part][test] = values
        opinions = {part: Opinion(scores[part], offset) for part, offset in models.offsets.items()}
        return cls(models, opinions, time.perf_counter() - start)


def is_robust(strategy: Strategy) -> bool:
    return isinstance(strategy, BuiltInStrategy) and strategy.name == ROBUST


def run_all(runs: Sequence[Planned], workers: Workers, weights: bool = False) -> list[Record]:
    """As `run_grid`, for robust runs too. Of those, only the networks are stored."""
    members = plan_networks((run for run in runs if is_robust(run[0].strategy)), NETWORKS.values())
    grid = [member for run in runs for member in members.get(run, [run])]
    records = dict(zip(grid, run_grid(grid, workers, weights), strict=True))
    counts = cache(lambda dataset, split: FittedCounts.of(dataset, split, workers.jobs))
    for (cell, seed), planned in members.items():
        networks, fitted = [records[run] for run in planned], counts(cell.dataset, cell.split)
        opinion = opinion_of(networks)
        record = blended_record(cell, seed, fitted.opinions | {"networks": opinion}, networks)
        record["history"]["seconds"] = round(record["history"]["seconds"] + fitted.seconds, 2)
        if weights:
            record["counts"] = fitted.models
            record["weights"] = {"offset": opinion.offset} | {
                f"{name}.{key}": value
                for name, network in zip(NETWORKS, networks, strict=True)
                for key, value in network["weights"].items()
            }
        records[cell, seed] = record
    return [records[run] for run in runs]


def plan_networks(
    runs: Iterable[Planned], strategies: Iterable[Strategy]
) -> dict[Planned, list[Planned]]:
    """For each run, a network of each strategy on categorical features, with a seed of its own."""

    @cache
    def encoded(dataset: Dataset) -> Dataset:
        graph = categorical(dataset.graph, dataset.features == ATOMS)
        return replace(dataset, graph=graph, features=f"{dataset.features}, categorical")

    @cache
    def member(cell: Cell, strategy: Strategy) -> Cell:
        split = replace(cell.split, parts=cell.split.parts | {_HELD_OUT: cell.split["val"]})
        return replace(cell, dataset=encoded(cell.dataset), split=split, strategy=strategy)

    numbered = list(enumerate(strategies))
    return {
        (cell, seed): [(member(cell, each), len(numbered) * seed + i) for i, each in numbered]
        for cell, seed in runs
    }


def opinion_of(networks: Sequence[Record]) -> Opinion:
    """The mean of planned networks. It is NaN if one of them has no predictions."""
    classes, tests = len(networks[0]["settings"]["classes"]), networks[0]["tests"]
    scores = {test: np.zeros((len(tests[test]["labels"]), classes)) for test in tests}
    for test, total in scores.items():
        for network in networks:
            total += np.array(network["tests"][test]["probabilities"] or np.nan) / len(networks)
    return Opinion(scores, centring(scores.pop(_HELD_OUT), np.array(tests[_HELD_OUT]["labels"])))


def blended_record(
    cell: Cell, seed: int, opinions: Mapping[str, Opinion], networks: Sequence[Record]
) -> Record:
    """A record like a single run's, with the networks' histories summed up."""
    tests = {}
    for test in cell.split.tests:
        labels, probabilities = cell.dataset.labels[cell.split[test]].tolist(), None
        if labels:
            values = blend({part: o.scores[test] + o.offset for part, o in opinions.items()})
            probabilities = values.tolist() if np.isfinite(values).all() else None
        tests[test] = {"labels": labels, "probabilities": probabilities}
    return {
        "settings": cell.settings | {"seed": seed},
        "versions": networks[0]["versions"],
        "history": _history([network["history"] for network in networks]),
        "tests": tests,
    }


def _history(histories: Sequence[dict[str, Any]]) -> dict[str, Any]:
    each = {key: [history[key] for history in histories] for key in histories[0]}
    return {
        "epochs": max(each["epochs"]),
        "best_epoch": median_high(each["best_epoch"]) if all(each["best_epoch"]) else 0,
        "val_loss": None if None in each["val_loss"] else fmean(each["val_loss"]),
        "train_accuracy": fmean(each["train_accuracy"]),
        "diverged": any(each["diverged"]),
        "seconds": round(sum(each["seconds"]), 2),
    }
