"""Are graphs of different sizes farther apart than graphs of similar sizes?"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dglsize.data import Dataset, load
from dglsize.data.loading import Data
from dglsize.errors import InputError, choose, whole_number
from dglsize.shift.distances import DISTANCES, Samples
from dglsize.shift.statistics import DEFAULT_STATISTICS, STATISTICS

SIMILAR = 20


class Contrast(NamedTuple):
    """Mean distances to the graphs of different and of similar sizes, and their ratio less one."""

    different: float
    similar: float
    relative_percent: float


def size_shift(
    data: Data,
    *,
    statistic: str | Sequence[str] = DEFAULT_STATISTICS,
    distance: str | Sequence[str] = "wasserstein",
    min_nodes: int = 10,
    null_draws: int = 5,
    seed: int = 0,
) -> pd.DataFrame:
    """How much each statistic's distribution changes with size, one row a statistic and distance.

    `relative_percent` is how much farther a graph is from the rest than from the 20 graphs
    nearest in size. `null_percent` is the same for graphs that all draw their values from one
    distribution: only what exceeds it is a shift.

    Args:
        data: a dataset, or what `dglsize.load` takes.
        statistic: one or several of degree, eigenvalue, eigenvector, closeness_2, closeness_3,
            closeness_4, closeness, laplacian_eigenvalue, laplacian_eigenvector, eigenvector_2
            and eigenvector_3.
        distance: "wasserstein", "bin_heights" (behind the paper's numbers), or both.
        min_nodes: smaller graphs are left out.
        null_draws, seed: how many draws the null averages, and their seed.
    """
    statistics = _names(statistic, list(STATISTICS), "statistic")
    distances = _names(distance, list(DISTANCES), "distance")
    dataset = load(data)
    rows = []
    for name in statistics:
        samples = samples_by_size(dataset, name, min_nodes)
        for kind in distances:
            rows.append({"dataset": dataset.name} | measure(samples, name, kind, null_draws, seed))
    return pd.DataFrame(rows)


def _names(given: str | Sequence[str], choices: list[str], what: str) -> list[str]:
    names = [given] if isinstance(given, str) else given
    return list(dict.fromkeys(choose(name, choices, what) for name in names))


def samples_by_size(dataset: Dataset, statistic: str, min_nodes: int) -> Samples:
    """The statistic's values for each graph that has some, from the smallest graph up."""
    least = whole_number(min_nodes, "min_nodes", least=0)
    values = STATISTICS[statistic].compute(dataset.graph)
    kept = sorted((sample for sample in values if len(sample) >= max(least, 1)), key=len)
    if len(kept) < SIMILAR + 2:
        raise InputError(
            f"A size contrast needs {SIMILAR + 2} graphs, but {dataset.name} has {len(kept)} "
            f"with at least {least} nodes and a defined {statistic}. Try a lower --min-nodes."
        )
    return Samples.of(kept)


def contrast(samples: Samples) -> Contrast:
    """A sample's similar ones are the 20 around it; the window shifts at either end."""
    count = len(samples)
    index = np.arange(count)[:, None]
    window = np.clip(index - SIMILAR // 2, 0, count - SIMILAR - 1) + np.arange(SIMILAR + 1)
    near = float(samples.distances(index, window).sum())
    similar = near / (count * SIMILAR)
    different = max(2 * samples.total_distance() - near, 0) / (count * (count - SIMILAR - 1))
    relative = 100 * (different / similar - 1) if similar > 1e-12 else math.nan
    return Contrast(different, similar, relative)


def measure(
    samples: Samples, statistic: str, distance: str, null_draws: int, seed: int
) -> dict[str, Any]:
    """The contrast under one distance, beside its null."""
    bins = STATISTICS[statistic].bins
    rng = np.random.default_rng(whole_number(seed, "seed", least=0))
    nulls = [
        contrast(samples.shuffled(rng).under(distance, bins)).relative_percent
        for _ in range(whole_number(null_draws, "null_draws"))
    ]
    return {
        "graphs": len(samples),
        "statistic": statistic,
        "distance": distance,
        **contrast(samples.under(distance, bins))._asdict(),
        "null_percent": float(np.mean(nulls)),
    }


def standard_error(samples: Samples, seed: int, groups: int = 10) -> float:
    """The standard error of the relative difference, by leaving out each tenth of the graphs."""
    group_of = np.random.default_rng(seed).permutation(len(samples)) % groups
    if len(samples) - math.ceil(len(samples) / groups) < SIMILAR + 2:
        return math.nan
    estimates = [
        contrast(samples.take(np.flatnonzero(group_of != group))).relative_percent
        for group in range(groups)
    ]
    return float(np.sqrt((groups - 1) * np.var(estimates)))
