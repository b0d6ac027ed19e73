"""TreeNeighborsMatch within a budget: how much of the training set each model can fit."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dglsize.data import Split
from dglsize.data.trees import tree_neighbors_match
from dglsize.errors import whole_number
from dglsize.studies.cell import Planned
from dglsize.studies.grid import run_grid
from dglsize.studies.rewiring_study import Rewirings, plan_folds, variants_of
from dglsize.studies.rewirings import Architecture
from dglsize.studies.study import tidy
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule

_BATCH, _WIDTH = 128, 32


def fit_trees(
    depths: Sequence[int],
    backbones: Sequence[str],
    rewirings: Rewirings,
    *,
    trees: int,
    steps: int,
    learning_rate: float,
    seeds: int,
    device: str,
    workers: Workers,
) -> pd.DataFrame:
    """One row a run. Each stops at a perfect fit, or with the epoch that reaches `steps`."""
    runs: list[Planned] = []
    for depth in depths:
        dataset = tree_neighbors_match(depth, trees)
        every = np.arange(len(dataset))
        splits = [Split("all", {"train": every, "val": every[:0]})] * whole_number(seeds, "seeds")
        epochs = math.ceil(whole_number(steps, "steps") / math.ceil(len(dataset) / _BATCH))
        schedule = Schedule(epochs, epochs, _BATCH, learning_rate, stop_on="train_accuracy")
        architecture = Architecture(_WIDTH, depth + 1, dropout=0.0, trees=True)
        variants = variants_of(dataset, rewirings)
        runs += plan_folds(variants, backbones, splits, architecture, schedule, device)
    if not runs:
        return pd.DataFrame(columns=["dataset"])
    table = tidy(run_grid(runs, workers))
    table["tree_depth"], table["train_graphs"] = table["depth"] - 1, [len(c.epoch) for c, _ in runs]
    return table
