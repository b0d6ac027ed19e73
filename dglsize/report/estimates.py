"""Means of the runs, and their intervals."""

import math
from typing import NamedTuple

import pandas as pd
from scipy import stats

from dglsize.data.published_splits import PUBLISHED
from dglsize.report.records import Records, present, published, where
from dglsize.report.text import number

CELL = ["dataset", "backbone"]


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def text(self, decimals: int = 1, signed: bool = True) -> str:
        mean, low, high = (number(value, decimals, signed) for value in self)
        return mean if math.isnan(self.low) else f"{mean} [{low}, {high}]"


def interval(values: pd.Series, test_to_train: float = 0, comparisons: int = 1) -> Interval:
    """The mean of the defined values, with Student's 95% interval.

    For the folds of a cross-validation, `test_to_train` is the ratio of those parts' sizes, by
    which Nadeau and Bengio allow for their overlap. `comparisons` is Bonferroni's divisor.
    """
    mean, count = values.mean(), values.count()
    if count < 2:
        return Interval(mean, math.nan, math.nan)
    error = values.std() * math.sqrt(1 / count + test_to_train)
    margin = stats.t.ppf(1 - 0.025 / comparisons, count - 1) * error
    return Interval(mean, mean - margin, mean + margin)


def on_main_split(table: pd.DataFrame) -> pd.DataFrame:
    return present(table[table["split"] != PUBLISHED])


def threshold_losses(runs: pd.DataFrame) -> pd.Series:
    """SAGPool's mean validation loss by dataset and threshold."""
    return (
        where(runs, strategy="sagpool")
        .groupby(["dataset", "sagpool_threshold"], sort=False)["val_loss"]
        .mean()
    )


def main_runs(records: Records) -> pd.DataFrame:
    """The runs on the main split. Of several SAGPool thresholds, the best on validation stays."""
    runs = on_main_split(records["runs"])
    chosen = threshold_losses(runs).fillna(math.inf).groupby("dataset").idxmin()
    is_chosen = runs.set_index(["dataset", "sagpool_threshold"]).index.isin(list(chosen))
    return runs[(runs["strategy"] != "sagpool") | is_chosen]


def beaten_by_a_constant(records: Records) -> pd.Series:
    """For each model and dataset, whether "always positive" has the higher large-test F1."""
    controls = on_main_split(records["controls"])
    constant = where(controls, control="always_positive", test="large_test").set_index("dataset")
    cells = where(main_runs(records), test="large_test").groupby([*CELL, "strategy"])["f1"].mean()
    return cells.lt(constant["f1"], level="dataset")


def cell_means(runs: pd.DataFrame, metric: str = "f1") -> pd.DataFrame:
    """Mean scores in percent: rows are (dataset, backbone), and columns (strategy, test)."""
    means = runs.groupby([*CELL, "strategy", "test"], sort=False)[metric].mean()
    return 100 * means.unstack(["strategy", "test"]).reindex(means.index.droplevel([2, 3]).unique())


def published_f1() -> pd.DataFrame:
    """The paper's Tables 3 and 7. It does not say which SIA it ran, so both get its values."""
    f1 = published("f1").drop_duplicates([*CELL, "strategy", "test"])
    return pd.concat([f1, where(f1, strategy="sia").assign(strategy="sia_subgraph")])


def published_means() -> pd.DataFrame:
    """The paper's F1, laid out as `cell_means` lays out ours."""
    return published_f1().pivot(index=CELL, columns=["strategy", "test"], values="mean")


def paired_gain(runs: pd.DataFrame, strategy: str, metric: str = "f1") -> Interval:
    """A strategy's gain over the plain model in points, over the seeds of one cell and test."""
    ours, plain = (where(runs, strategy=s).set_index("seed")[metric] for s in (strategy, "none"))
    return interval(100 * (ours - plain))
