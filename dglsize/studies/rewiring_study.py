"""Rewirings under cross-validation: the report's protocol, and a fair one."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dglsize.data import Dataset, Split, load
from dglsize.data.folds import plain_folds, stratified_folds
from dglsize.data.loading import Data
from dglsize.errors import InputError, choose
from dglsize.studies.cell import Cell, Planned
from dglsize.studies.grid import run_grid
from dglsize.studies.rewirings import (
    METHODS,
    RANDOM,
    REWIRABLE,
    STRUCTURE_FREE,
    Architecture,
    Method,
    RewiredStrategy,
    method_of,
)
from dglsize.studies.strategies import GraphFunction
from dglsize.studies.study import several, tidy
from dglsize.studies.workers import Workers
from dglsize.training.hardware import parse_device
from dglsize.training.stopping import Schedule
from dglsize.transforms.base import applied
from dglsize.transforms.random_edges import new_edges, random_like

REPORT_SCHEDULE = Schedule(epochs=500, patience=5, batch_size=32, stop_on="train_accuracy")
FAIR_SCHEDULE = Schedule(epochs=80, patience=20, batch_size=32, learning_rate=0.003)
MAIN_DATASETS, WIDER_DATASETS = ("MUTAG", "ENZYMES"), ("PROTEINS", "IMDB-BINARY")

Rewirings = str | GraphFunction | Sequence[str | GraphFunction]


@dataclass(frozen=True, eq=False)
class Variant:
    """A dataset as a method leaves it, and the seconds that took."""

    method: Method
    original: Dataset
    dataset: Dataset
    seconds: float


def variants_of(dataset: Dataset, rewirings: Rewirings, controls: bool = False) -> list[Variant]:
    """The dataset under each rewiring. With `controls`, random edges follow any that adds edges."""
    methods = [method_of(choice) for choice in several(rewirings, "rewiring")]
    if len({method.name for method in methods}) < len(methods):
        raise InputError(f"Two rewirings share a name: {', '.join(m.name for m in methods)}.")
    variants = []
    for method in methods:
        if method.transform is None:
            variants.append(Variant(method, dataset, dataset, 0.0))
            continue
        start = time.perf_counter()
        graph = applied(method.transform, dataset.graph)
        seconds = time.perf_counter() - start
        variants.append(Variant(method, dataset, replace(dataset, graph=graph), seconds))
        if controls and new_edges(dataset.graph, graph).any():
            start = time.perf_counter()
            control = replace(dataset, graph=random_like(dataset.graph, graph))
            seconds = time.perf_counter() - start
            variants.append(Variant(Method(RANDOM + method.name), dataset, control, seconds))
    return variants


def plan_folds(
    variants: Sequence[Variant],
    backbones: str | Sequence[str],
    folds: Sequence[Split],
    architecture: Architecture,
    schedule: Schedule,
    device: str,
) -> Iterator[Planned]:
    """Every backbone on every variant. All share the folds, and each fold's number is its seed."""
    choices = (*REWIRABLE, *STRUCTURE_FREE)
    names = dict.fromkeys(choose(b, choices, "backbone") for b in several(backbones, "backbone"))
    plain = Variant(METHODS["none"], variants[0].original, variants[0].original, 0.0)
    for backbone in names:
        for variant in variants if backbone in REWIRABLE else [plain]:
            method = variant.method
            strategy = RewiredStrategy(method.name, wiring=method.wiring, architecture=architecture)
            rest = backbone, strategy, schedule, parse_device(device)
            for seed, fold in enumerate(folds):
                yield Cell(variant.dataset, fold, *rest, upsampled=False), seed


def cross_validate(
    datasets: Sequence[Sequence[Variant]],
    backbones: str | Sequence[str],
    *,
    folds: int,
    fold_seed: int,
    architecture: Architecture,
    schedule: Schedule,
    device: str,
    workers: Workers,
) -> pd.DataFrame:
    """One row a run, for each dataset's variants.

    A schedule that stops on validation gets stratified folds, and any other the report's.
    """
    draw = stratified_folds if schedule.stop_on == "val_loss" else plain_folds
    runs: list[Planned] = []
    for variants in datasets:
        splits = draw(variants[0].original, folds, fold_seed)
        runs += plan_folds(variants, backbones, splits, architecture, schedule, device)
    table = tidy(run_grid(runs, workers))
    for part in ("train", "test"):
        table[f"{part}_graphs"] = [len(cell.split[part]) for cell, _ in runs]
    table["majority_accuracy"] = [_majority_accuracy(cell) for cell, _ in runs]
    return table.drop(columns="test")


def _majority_accuracy(cell: Cell) -> float:
    labels = cell.dataset.labels
    commonest = np.bincount(labels[cell.split["train"]]).argmax()
    return float(np.mean(labels[cell.split["test"]] == commonest))


def follow_up(
    cells: Iterable[tuple[str, str]], datasets: Sequence[Dataset], **options: Any
) -> pd.DataFrame:
    """Run cells of the report again, where its code differs from its text as the code does.

    A cell is a dataset's name and a rewiring's. The options are `cross_validate`'s.
    """
    tables = []
    for name, rewiring in cells:
        (dataset,) = (each for each in datasets if each.name == name)
        dropout = 0.2 if name == "ENZYMES" and rewiring in ("none", "fa") else 0.3
        as_coded = {
            "architecture": replace(options["architecture"], dropout=dropout),
            "schedule": replace(options["schedule"], reshuffle=False),
        }
        tables.append(cross_validate([variants_of(dataset, rewiring)], "gat", **options | as_coded))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=["dataset"])


def compare_rewirings(
    data: Data,
    rewirings: Rewirings = tuple(METHODS),
    *,
    backbone: str | Sequence[str] = "gat",
    random_controls: bool = True,
    folds: int = 10,
    epochs: int = FAIR_SCHEDULE.epochs,
    patience: int = FAIR_SCHEDULE.patience,
    device: str = "cpu",
    jobs: int | None = None,
    scheduler: Any = None,
) -> pd.DataFrame:
    """Train under each rewiring on the same stratified folds, stopping on a validation fold.

    Returns one row for each backbone, rewiring and fold, with the rewiring's name as `strategy`.

    Args:
        data: a dataset, or what `dglsize.load` takes.
        rewirings: any of none, fa, all_fa, virtual_node, attention_node, egp, cgp, sdrf, fosr and
            drop_edge, or your own function from graph to graph, as itself or as "FILE.py:NAME".
        backbone: any of gat, gcn and gin; and mlp and transformer, which are not rewired.
        random_controls: for each rewiring that adds edges, also try as many at random.
        device, jobs, scheduler: as in `dglsize.train`.
    """
    workers = Workers(jobs, scheduler)
    workers.check(parse_device(device))
    schedule = replace(FAIR_SCHEDULE, epochs=epochs, patience=patience)
    return cross_validate(
        [variants_of(load(data), rewirings, random_controls)],
        backbone,
        folds=folds,
        fold_seed=0,
        architecture=Architecture(),
        schedule=schedule,
        device=device,
        workers=workers,
    )
