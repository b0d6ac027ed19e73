"""The records behind the paper's Tables 3, 4, 5, 7 and 8."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from dglsize.data import Dataset, Split, read_split
from dglsize.data.published_splits import PUBLISHED, published_split
from dglsize.data.splits import order_by_size
from dglsize.errors import InputError
from dglsize.studies.controls import score_controls
from dglsize.studies.protocol import default_split
from dglsize.studies.robust import run_all
from dglsize.studies.study import plan, seeds_from, tidy
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule


@dataclass(frozen=True)
class SplitDataset:
    dataset: Dataset
    split: Split


def split_datasets(
    datasets: Sequence[Dataset], seed: int, file: str | None, published: bool
) -> list[SplitDataset]:
    """Each dataset with its split, and once more with its published split where that can be had.

    `file` replaces the split by size; `{dataset}` in it stands for each dataset's name.
    """
    if file and len(datasets) > 1 and "{dataset}" not in file:
        raise InputError("For several datasets, split_file needs {dataset} in place of the name.")
    problems = []
    for dataset in datasets:
        path = file and file.replace("{dataset}", dataset.name)
        split = read_split(path, dataset) if path else default_split(dataset, seed)
        problems.append(SplitDataset(dataset, split))
    for dataset in datasets if published else ():
        try:
            problems.append(SplitDataset(dataset, published_split(dataset)))
        except InputError as error:
            print(
                f"Going on without the published split of {dataset.name}. {error}", file=sys.stderr
            )
    return problems


def count_classes(problems: Sequence[SplitDataset], seed: int) -> pd.DataFrame:
    """The graphs of each class: in the whole dataset, at either end, and in each part."""
    rows = []
    for problem in problems:
        dataset, split = problem.dataset, problem.split
        order = order_by_size(dataset, seed)
        parts = {
            "all": order,
            "smallest_half": order[: math.ceil(len(order) / 2)],
            "largest_tenth": order[-math.ceil(len(order) / 10) :],
            **split.parts,
        }
        for part, graphs in parts.items():
            median = np.median(dataset.sizes[graphs]) if len(graphs) else np.nan
            for index, (label, count) in enumerate(dataset.class_counts(graphs).items()):
                rows.append(
                    {"dataset": dataset.name, "split": split.name, "part": part, "class": index}
                    | {"label": label, "graphs": count, "median_nodes": median}
                    | {"notes": " ".join(split.notes)}
                )
    return pd.DataFrame(rows)


def run_controls(problems: Sequence[SplitDataset]) -> pd.DataFrame:
    """The controls' scores on every split."""
    scores = [score_controls(problem.dataset, problem.split) for problem in problems]
    return pd.concat(scores, ignore_index=True)


def run_models(
    problems: Sequence[SplitDataset],
    *,
    backbones: Sequence[str],
    strategies: Sequence[str],
    seeds: int | Sequence[int],
    schedule: Schedule,
    hops: int | None,
    sagpool_thresholds: Sequence[float] | None,
    device: str,
    workers: Workers,
) -> pd.DataFrame:
    """Every backbone with every strategy; on a published split, GCN with and without SIA."""
    cells = []
    for problem in problems:
        models = backbones, strategies
        if problem.split.name == PUBLISHED:
            models = ["gcn"], ["none", "sia", "sia_subgraph"]
        cells += plan(
            problem.dataset, problem.split, *models, schedule, device, hops, sagpool_thresholds
        )
    return tidy(run_all(list(product(cells, seeds_from(seeds))), workers))
