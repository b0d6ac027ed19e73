"""Accuracies by fold, their paired differences, and their distance from the report's."""

import math
from dataclasses import asdict

import numpy as np
import pandas as pd

from dglsize.report.estimates import interval
from dglsize.report.records import present, published, where
from dglsize.studies.rewiring_study import REPORT_SCHEDULE
from dglsize.studies.rewirings import RANDOM, REWIRABLE, Architecture
from dglsize.training.stopping import Schedule

PARTS = {"train": "train_accuracy", "test": "accuracy"}
FAR = 3  # standard errors
_REPORT_FOLDS = 10


def by_fold(runs: pd.DataFrame, part: str = "test") -> pd.DataFrame:
    """Accuracy in percent: rows are folds, and columns (dataset, backbone, strategy)."""
    keys = ["dataset", "backbone", "strategy"]
    groups = present(runs).groupby(keys, sort=False)
    return 100 * pd.DataFrame({key: cell.set_index("seed")[PARTS[part]] for key, cell in groups})


def overlap(runs: pd.DataFrame) -> float:
    """The `test_to_train` of `interval`."""
    return runs["test_graphs"].sum() / runs["train_graphs"].sum()


def follows(runs: pd.DataFrame, schedule: Schedule) -> bool:
    """Whether the runs have ten folds, the report's architecture and this schedule."""
    wanted = asdict(schedule) | asdict(Architecture())
    wanted["max_epochs"] = wanted.pop("epochs")
    return runs["seed"].nunique() == 10 and len(where(runs, **wanted)) == len(runs)


def agreement(runs: pd.DataFrame) -> pd.DataFrame:
    """Our GAT cells beside the report's, where it has one; z is the gap in standard errors."""
    rows = []
    for part in PARTS:
        accuracy = by_fold(where(runs, backbone="gat"), part)
        for dataset, backbone, strategy in accuracy.columns:
            folds = accuracy[dataset, backbone, strategy]
            rows.append([dataset, part, strategy, folds.mean(), folds.sem()])
    ours = pd.DataFrame(rows, columns=["dataset", "part", "strategy", "ours", "error"])
    both = ours.merge(published("rewiring"), how="left")
    both["their_error"] = both["sd"] / math.sqrt(_REPORT_FOLDS)
    return both.assign(
        z=(both["ours"] - both["mean"]) / np.hypot(both["error"], both["their_error"])
    )


def distant_cells(runs: pd.DataFrame) -> list[tuple[str, str]]:
    """The datasets and rewirings to look into. EGP is expected to differ, since its graphs do."""
    if not follows(runs, REPORT_SCHEDULE):
        return []
    both = agreement(runs)
    far = both[(both["z"].abs() > FAR) & (both["strategy"] != "egp")]
    return list(dict.fromkeys(zip(far["dataset"], far["strategy"], strict=True)))


def paired_gains(runs: pd.DataFrame, over_random: bool = False) -> pd.DataFrame:
    """Each method less its baseline: the plain backbone, or else its random control.

    `low` and `high` hold for one comparison, `joint_low` and `joint_high` for all of a backbone
    on a dataset. A backbone that is never rewired counts as a method of the first that is.
    """
    accuracy, pairs = by_fold(runs), {}
    for dataset, backbone, strategy in accuracy.columns:
        rewired = [key[1] for key in accuracy.columns if key[0] == dataset and key[1] in REWIRABLE]
        family = backbone if backbone in REWIRABLE or not rewired else rewired[0]
        baseline = dataset, family, RANDOM + strategy if over_random else "none"
        if baseline in accuracy.columns and baseline != (dataset, backbone, strategy):
            pairs[dataset, backbone, strategy] = baseline
    rows = []
    for key, baseline in pairs.items():
        differences, ratio = (
            accuracy[key] - accuracy[baseline],
            overlap(where(runs, dataset=key[0])),
        )
        comparisons = sum(other[:2] == baseline[:2] for other in pairs.values())
        joint = interval(differences, ratio, comparisons)
        rows.append([*key, *interval(differences, ratio), joint.low, joint.high])
    columns = ["dataset", "backbone", "strategy", "gain", "low", "high", "joint_low", "joint_high"]
    return present(pd.DataFrame(rows, columns=columns))
