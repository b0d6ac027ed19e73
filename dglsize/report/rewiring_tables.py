"""The tables on rewiring."""

import math
from collections import defaultdict

import pandas as pd

from dglsize.report.estimates import Interval
from dglsize.report.records import Records, present, published
from dglsize.report.rewiring_estimates import FAR, agreement, by_fold, paired_gains
from dglsize.report.style import rewiring_name
from dglsize.report.text import from_named_rows, number


def _plus_minus(mean: float, error: float) -> str:
    return f"{number(mean)} ± {number(error)}"


def method_name(backbone: str, strategy: str) -> str:
    name = "transformer" if backbone == "transformer" else backbone.upper()
    return name if strategy == "none" else f"{name}, {rewiring_name(strategy)}"


def settings(records: Records) -> pd.DataFrame:
    runs = records["rewiring_runs"].groupby("dataset", sort=False)
    return pd.DataFrame(
        {"setting": name.replace("_", " "), "report": f"{value:g}"}
        | {dataset: f"{ours:g}" for dataset, ours in runs[name].first().items()}
        for name, value in published("rewiring_settings").to_numpy()
    )


def accuracies(records: Records) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for dataset, cells in agreement(records["rewiring_runs"]).groupby("dataset", sort=False):
        for cell in cells.itertuples():
            theirs = (
                "" if math.isnan(cell.mean) else f" ({_plus_minus(cell.mean, cell.their_error)})"
            )
            name = "GAT" if cell.strategy == "none" else rewiring_name(cell.strategy)
            rows[f"{dataset} {cell.part}"][name] = _plus_minus(cell.ours, cell.error) + theirs
    return from_named_rows(rows, "dataset")


def follow_up(records: Records) -> pd.DataFrame:
    again = present(records["rewiring_follow_up"])
    key = ["dataset", "part", "strategy"]
    both = agreement(records["rewiring_runs"]).merge(
        agreement(again), on=key, suffixes=("", "_again")
    )
    return pd.DataFrame(
        {
            "cell": f"{cell.dataset} {cell.part}: {method_name('gat', cell.strategy)}",
            "report": _plus_minus(cell.mean, cell.their_error),
            "as its text": _plus_minus(cell.ours, cell.error),
            "z": number(cell.z, signed=True),
            "as its code": _plus_minus(cell.ours_again, cell.error_again),
            "z then": number(cell.z_again, signed=True),
        }
        for cell in present(both[both["z"].abs() > FAR]).itertuples()
    )


def fair_accuracies(records: Records) -> pd.DataFrame:
    runs = records["fair_runs"]
    test, train = by_fold(runs, "test"), by_fold(runs, "train")
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for dataset, folds in runs.drop_duplicates(["dataset", "seed"]).groupby("dataset", sort=False):
        majority = 100 * folds["majority_accuracy"]
        rows["majority class"][dataset] = _plus_minus(majority.mean(), majority.sem())
    for key in test.columns:
        cell = f"{_plus_minus(test[key].mean(), test[key].sem())} ({number(train[key].mean())})"
        rows[method_name(*key[1:])][key[0]] = cell
    return from_named_rows(rows, "model")


def _intervals(gains: pd.DataFrame) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for gain in gains.itertuples():
        estimate = Interval(gain.gain, gain.joint_low, gain.joint_high)
        rows[method_name(gain.backbone, gain.strategy)][gain.dataset] = estimate.text()
    return from_named_rows(rows, "model")


def gains(records: Records) -> pd.DataFrame:
    return _intervals(paired_gains(records["fair_runs"]))


def over_random(records: Records) -> pd.DataFrame:
    return _intervals(paired_gains(records["fair_runs"], over_random=True))


def measures(records: Records) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "dataset": row.dataset,
            "rewiring": rewiring_name(row.strategy),
            "spectral gap": number(row.spectral_gap, 3),
            "diameter": number(row.diameter),
            "total resistance": number(row.resistance, 0),
            "edges added": number(row.edges_added),
            "seconds to rewire": number(row.seconds, 2),
        }
        for row in records["rewiring_measures"].itertuples()
    )


def trees(records: Records) -> pd.DataFrame:
    paper = published("trees").set_index(["backbone", "tree_depth"])["train_accuracy"]
    cells = present(records["tree_runs"]).groupby(
        ["backbone", "strategy", "tree_depth"], sort=False
    )
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for (backbone, strategy, depth), fit in cells["train_accuracy"].mean().items():
        known = strategy == "none" and (backbone, depth) in paper
        theirs = f" ({100 * paper[backbone, depth]:.0f})" if known else ""
        rows[method_name(backbone, strategy)][f"depth {depth}"] = number(100 * fit) + theirs
    return from_named_rows(rows, "model")
