"""The robust strategy's targets, judged by the rules of docs/claims.md."""

import math
from typing import NamedTuple

import pandas as pd

from dglsize.report.controlled_tables import MATCHED, SMALL, Scores
from dglsize.report.estimates import Interval
from dglsize.report.records import Records, where
from dglsize.studies.controlled_scores import ALONE
from dglsize.studies.protocol import BENCHMARK
from dglsize.studies.strategies import ROBUST
from dglsize.training.stopping import Schedule

LEAST_SEEDS = 10


class Target(NamedTuple):
    text: str
    metric: str
    versus: str
    test: str
    bound: float
    strict: bool = False

    def verdict(self, ours: Interval) -> str:
        if math.isnan(ours.mean):
            return "not tested"
        met = ours.mean > self.bound if self.strict else ours.mean >= self.bound
        noise = ", within noise" if ours.low <= self.bound <= ours.high else ""
        return ("met" if met else "missed") + noise


TARGETS = (
    Target("matched AUC, less GCN + SIA's", "auc", "sia", MATCHED, 0.10),
    Target("matched AUC, less the forest's", "auc", "forest", MATCHED, 0, strict=True),
    Target("matched MCC", "mcc", ALONE, MATCHED, 0.35),
    *(
        Target(f"small {metric.upper()}, less GCN + SIA's", metric, "sia", SMALL, 0)
        for metric in ("auc", "mcc", "f1")
    ),
)


def follows_the_protocol(records: Records) -> bool:
    runs = where(records["controlled_runs"], strategy=ROBUST)
    seeds = runs.groupby("dataset")["seed"].nunique()
    settings = set(runs[["backbone", "max_epochs", "patience"]].itertuples(index=False))
    return (
        not records.sample
        and set(seeds.index) == set(BENCHMARK)
        and seeds.min() >= LEAST_SEEDS
        and settings == {("gcn", Schedule.epochs, Schedule.patience)}
    )


def targets(records: Records) -> pd.DataFrame:
    scores = Scores(records)
    scores.require(ROBUST, "sia")
    return pd.DataFrame(
        {
            "robust's": target.text,
            "target": f"{'above' if target.strict else 'at least'} {target.bound:g}",
            "ours": scores.text(ROBUST, target.metric, target.versus, test=target.test),
            "verdict": target.verdict(scores(ROBUST, target.metric, target.versus, target.test))
            if follows_the_protocol(records)
            else "not tested",
        }
        for target in TARGETS
    )
