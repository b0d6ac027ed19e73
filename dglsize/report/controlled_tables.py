"""The tables of the controlled size study."""

from collections.abc import Iterable
from itertools import product

import pandas as pd

from dglsize.report.estimates import Interval
from dglsize.report.records import Records, present, where
from dglsize.report.style import STRATEGY_NAMES, TEST_NAMES
from dglsize.report.text import number
from dglsize.studies.controlled_scores import ALONE, MEAN
from dglsize.studies.controlled_study import ABLATIONS, ON_SUBTREES, SIA_ENSEMBLE, UNCENTRED
from dglsize.studies.strategies import ROBUST

MATCHED, SMALL = "matched_test", "small_test"
CONTROLS = ("always_positive", "size_only", "forest")
TAKEN_APART = (UNCENTRED, ON_SUBTREES, *ABLATIONS)


class Scores:
    """The study's estimates, looked up by what they are of."""

    def __init__(self, records: Records) -> None:
        table = records["controlled_estimates"]
        self.datasets = [name for name in table["dataset"].unique() if name != MEAN]
        self.methods = [name for name in table["strategy"].unique() if name not in TAKEN_APART]
        others = "none", ROBUST, SIA_ENSEMBLE, *CONTROLS
        self.remedies = [name for name in self.methods if name not in others]
        key = ["strategy", "metric", "versus", "test", "dataset"]
        self._table = table.set_index(key)[["value", "low", "high"]].sort_index()
        self._names = table[["strategy"]].drop_duplicates()

    def require(self, *methods: str) -> None:
        for method in methods:
            present(where(self._names, strategy=method))

    def __call__(
        self,
        method: str,
        metric: str = "auc",
        versus: str = ALONE,
        test: str = MATCHED,
        dataset: str = MEAN,
    ) -> Interval:
        return Interval(*self._table.loc[method, metric, versus, test, dataset])

    def text(self, method: str, metric: str = "auc", versus: str = ALONE, **rest: str) -> str:
        if method == versus:
            return ""
        return self(method, metric, versus, **rest).text(3, signed=versus != ALONE)


def name_of(method: str) -> str:
    return STRATEGY_NAMES.get(method, method)


def overview(records: Records) -> pd.DataFrame:
    scores = Scores(records)
    columns = list(product(reversed(TEST_NAMES), ("auc", "mcc", "f1")))
    return pd.DataFrame(
        {"method": name_of(method)}
        | {
            f"{TEST_NAMES[test]} {metric.upper()}": number(
                scores(method, metric, test=test).mean, 3
            )
            for test, metric in columns
        }
        for method in scores.methods
    )


def by_dataset(records: Records) -> pd.DataFrame:
    scores = Scores(records)

    def cell(method: str, dataset: str) -> str:
        both = (scores(method, metric, dataset=dataset).mean for metric in ("auc", "mcc"))
        return " / ".join(number(value, 2) for value in both)

    return pd.DataFrame(
        {"method": name_of(method)} | {name: cell(method, name) for name in scores.datasets}
        for method in scores.methods
    )


def gains(records: Records) -> pd.DataFrame:
    scores = Scores(records)
    return _differences(scores, [m for m in scores.methods if m not in CONTROLS[:2]], "none")


def ablation(records: Records) -> pd.DataFrame:
    return _differences(Scores(records), [*TAKEN_APART, SIA_ENSEMBLE, "forest"], ROBUST)


def _differences(scores: Scores, methods: Iterable[str], versus: str) -> pd.DataFrame:
    scores.require(versus)
    return pd.DataFrame(
        {
            "method": name_of(method),
            "matched AUC": number(scores(method).mean, 3),
            "its difference": scores.text(method, "auc", versus),
            "in matched MCC": scores.text(method, "mcc", versus),
            "in small AUC": scores.text(method, "auc", versus, test=SMALL),
        }
        for method in dict.fromkeys([versus, *methods])
    )
