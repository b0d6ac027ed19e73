"""The controlled size study: every remedy and control, on a split of its own for each seed."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from dglsize.data import Dataset, Split
from dglsize.robust.substructures import subtree_counts
from dglsize.studies import robust
from dglsize.studies.cell import Cell, Planned
from dglsize.studies.controls import control_probabilities, forest_probabilities
from dglsize.studies.grid import run_grid
from dglsize.studies.protocol import default_split, protocol_for
from dglsize.studies.robust import FittedCounts, Opinion, is_robust
from dglsize.studies.store import Record
from dglsize.studies.strategies import ROBUST, BackboneChoice, Strategy, built_in_strategy
from dglsize.studies.study import plan
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule
from dglsize.transforms import coarsening

OUTSIDE = "outside_pool"  # one more test, for the scores by size
SIA_ENSEMBLE = "sia_ensemble"
ABLATIONS = {  # the parts that stay
    "robust_without_kernel": ("trees", "networks"),
    "robust_without_trees": ("kernel", "networks"),
    "robust_without_networks": ("kernel", "trees"),
    "robust_kernel": ("kernel",),
    "robust_trees": ("trees",),
    "robust_networks": ("networks",),
}
UNCENTRED, ON_SUBTREES = "robust_uncentred", "robust_on_subtrees"


class Result(NamedTuple):
    """A method's predictions under one seed, as a run's record."""

    dataset: Dataset
    split: Split
    record: Record


def plan_study(
    datasets: Sequence[Dataset],
    backbone: BackboneChoice,
    strategies: Sequence[str | Strategy],
    seeds: Sequence[int],
    schedule: Schedule,
    device: str,
) -> list[Planned]:
    """Every strategy on every seed's split."""
    if (
        "size_shift_reg" in strategies
        and max(dataset.sizes.max() for dataset in datasets) > coarsening.MAX_NODES
    ):
        limit = f"{coarsening.MAX_NODES:,} nodes"
        warnings.warn(f"SizeShiftReg is left out: a graph has over {limit}.", stacklevel=2)
        strategies = [each for each in strategies if each != "size_shift_reg"]
    runs = []
    for dataset in datasets:
        splits = {seed: _with_outside(dataset, default_split(dataset, seed)) for seed in seeds}
        for cell in plan(dataset, splits[seeds[0]], [backbone], strategies, schedule, device):
            runs += [(replace(cell, split=split), seed) for seed, split in splits.items()]
    return runs


def run_study(runs: Sequence[Planned], workers: Workers) -> list[Result]:
    """The runs' results, then those of the robust ones taken apart, then the controls'."""
    single = [run for run in runs if not is_robust(run[0].strategy)]
    blended = [run for run in runs if is_robust(run[0].strategy)]
    own, with_sia = robust.plan_networks(blended, robust.NETWORKS.values()), _plan_sia(blended)
    grid = single + [run for each in (*own.values(), *with_sia.values()) for run in each]
    records = dict(zip(grid, run_grid(grid, workers), strict=True))
    results = [Result(cell.dataset, cell.split, records[cell, seed]) for cell, seed in single]
    for run in tqdm(blended, unit="split"):
        networks, attentive = ([records[r] for r in planned[run]] for planned in (own, with_sia))
        variants = _variants(run, networks, attentive, workers.jobs)
        results += [Result(run[0].dataset, run[0].split, record) for record in variants]
    for cell, seed in tqdm({(run[0].dataset, run[1]): run for run in runs}.values(), unit="split"):
        results += [Result(cell.dataset, cell.split, r) for r in _controls(cell, seed, workers)]
    return results


def _with_outside(dataset: Dataset, split: Split) -> Split:
    pool = np.concatenate([split[part] for part in ("train", "val", "small_test")])
    return replace(split, parts=split.parts | {OUTSIDE: np.setdiff1d(range(len(dataset)), pool)})


def _plan_sia(runs: Sequence[Planned]) -> dict[Planned, list[Planned]]:
    """As many networks as a robust run has, on the same features, but all with SIA."""
    planned: dict[Planned, list[Planned]] = {}
    for dataset in dict.fromkeys(cell.dataset for cell, _ in runs):
        sia = built_in_strategy("sia", protocol_for(dataset).hops, 0)
        own = (run for run in runs if run[0].dataset is dataset)
        planned |= robust.plan_networks(own, [sia] * len(robust.NETWORKS))
    return planned


def _variants(
    run: Planned, networks: list[Record], with_sia: list[Record], jobs: int | None
) -> Iterator[Record]:
    def named(name: str, opinions: dict[str, Opinion], trained: list[Record] = networks) -> Record:
        record = robust.blended_record(*run, opinions, trained)
        record["settings"]["strategy"] = name
        return record

    problem, own = (run[0].dataset, run[0].split, jobs), {"networks": robust.opinion_of(networks)}
    whole = FittedCounts.of(*problem).opinions | own
    yield named(SIA_ENSEMBLE, {"networks": robust.opinion_of(with_sia)}, with_sia)
    yield named(ROBUST, whole)
    for name, parts in ABLATIONS.items():
        yield named(name, {part: whole[part] for part in parts})
    yield named(UNCENTRED, {part: o._replace(offset=0 * o.offset) for part, o in whole.items()})
    yield named(ON_SUBTREES, FittedCounts.of(*problem, subtree_counts).opinions | own)


def _controls(cell: Cell, seed: int, workers: Workers) -> Iterator[Record]:
    dataset, split = cell.dataset, cell.split
    forest = forest_probabilities(dataset, split, seed, workers.jobs)
    shared = {key: cell.settings[key] for key in ("dataset", "split", "classes")}
    for name, values in (control_probabilities(dataset, split) | {"forest": forest}).items():
        tests = {
            test: {"labels": dataset.labels[graphs], "probabilities": values[graphs].tolist()}
            for test, graphs in split.parts.items()
            if test in split.tests
        }
        yield {
            "settings": shared | {"backbone": None, "strategy": name, "seed": seed},
            "versions": {},
            "history": {"diverged": False},
            "tests": tests,
        }
