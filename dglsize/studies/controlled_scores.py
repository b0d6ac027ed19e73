"""The controlled study's scores, with intervals that allow for the seeds' shared test graphs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
import pandas as pd

from dglsize.data import Dataset
from dglsize.data.splits import TESTS
from dglsize.studies.controlled_study import OUTSIDE, Result
from dglsize.studies.strategies import ROBUST
from dglsize.studies.study import tidy
from dglsize.training.bootstrap import Bootstrap

MEAN = "mean of all"  # in place of a dataset's name
ALONE = "nothing"  # in place of a reference, for a score that is no difference
REFERENCES = ("none", "sia", "forest", ROBUST)
_DRAWS, _BINS = 1000, 4

Methods = dict[str, list[Result]]  # by name, with a result for each seed


def score_runs(results: Sequence[Result]) -> pd.DataFrame:
    """One row for each method, seed and test."""
    return tidy(result.record for result in results).query("test != @OUTSIDE")


def estimates(results: Sequence[Result]) -> pd.DataFrame:
    """Each score, and its difference from each of `REFERENCES`, by dataset and as their mean."""
    draws: dict[tuple[str, str, str], dict[str, np.ndarray]] = defaultdict(dict)
    for dataset, methods, bootstrap in _by_dataset(results):
        scores = {"auc": bootstrap.auc, "mcc": bootstrap.mcc, "f1": bootstrap.f1}
        for (method, seeds), test in product(methods.items(), TESTS):
            held_out, everywhere = _predictions(seeds, test), np.ones(len(dataset), bool)
            for metric, score in scores.items():
                draws[method, test, metric][dataset.name] = score(held_out, everywhere)
    for by_dataset in draws.values():
        by_dataset[MEAN] = np.mean(list(by_dataset.values()), axis=0)
    rows = []
    for (method, test, metric), by_dataset in draws.items():
        others = {name: draws.get((name, test, metric)) for name in REFERENCES if name != method}
        for name, own in by_dataset.items():
            key = {"dataset": name, "strategy": method, "test": test, "metric": metric}
            rows.append(key | {"versus": ALONE} | _interval(own))
            for reference, theirs in others.items():
                if theirs:
                    rows.append(key | {"versus": reference} | _interval(own - theirs[name]))
    return pd.DataFrame(rows)


def by_size(results: Sequence[Result]) -> pd.DataFrame:
    """AUC on the small test, and on each quarter by size of the graphs outside the pool."""
    rows = []
    for dataset, methods, bootstrap in _by_dataset(results):
        sizes, split = dataset.sizes, next(iter(methods.values()))[0].split
        tops = np.quantile(sizes[split[OUTSIDE]], np.arange(1, _BINS + 1) / _BINS, method="lower")
        bins = [(OUTSIDE, (a < sizes) & (sizes <= b)) for a, b in pairwise([0, *np.unique(tops)])]
        for test, among in [("small_test", np.ones(len(dataset), bool)), *bins]:
            graphs = split[test][among[split[test]]]
            if not len(graphs):
                continue
            where = {"dataset": dataset.name, "test": test, "nodes": np.median(sizes[graphs])}
            for method, seeds in methods.items():
                auc = _interval(bootstrap.auc(_predictions(seeds, test), among))
                rows.append(where | {"graphs": len(graphs), "strategy": method} | auc)
    return pd.DataFrame(rows)


def _by_dataset(results: Sequence[Result]) -> Iterator[tuple[Dataset, Methods, Bootstrap]]:
    grouped: dict[Dataset, Methods] = defaultdict(lambda: defaultdict(list))
    for result in results:
        grouped[result.dataset][result.record["settings"]["strategy"]].append(result)
    for index, (dataset, methods) in enumerate(grouped.items()):
        seeds = len(next(iter(methods.values())))
        yield dataset, methods, Bootstrap(dataset.labels, seeds, index, _DRAWS)


def _predictions(seeds: Sequence[Result], test: str) -> np.ndarray:
    """[seeds, graphs, classes], NaN outside each seed's test."""
    dataset = seeds[0].dataset
    predictions = np.full((len(seeds), len(dataset), len(dataset.classes)), np.nan)
    for row, result in zip(predictions, seeds, strict=True):
        row[result.split[test]] = result.record["tests"][test]["probabilities"] or np.nan
    return predictions


def _interval(draws: np.ndarray) -> dict[str, Any]:
    low, high = np.percentile(draws[1:], [2.5, 97.5])
    return {"value": round(draws[0], 5), "low": round(low, 5), "high": round(high, 5)}
