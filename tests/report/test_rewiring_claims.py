"""The verdicts and intervals on rewiring, on made-up folds whose truth is known."""

from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dglsize.report.estimates import interval
from dglsize.report.records import Records, published, where
from dglsize.report.rewiring_claims import CLAIMS, rewiring_claims
from dglsize.report.rewiring_estimates import distant_cells, paired_gains
from dglsize.studies.rewiring_study import FAIR_SCHEDULE, REPORT_SCHEDULE
from dglsize.studies.rewirings import METHODS, REWIRABLE, Architecture

DATASETS = ["MUTAG", "ENZYMES", "PROTEINS", "IMDB-BINARY"]


def with_folds(cells, schedule, noise):
    runs = cells.merge(pd.DataFrame({"seed": range(10)}), how="cross")
    rng, settings = np.random.default_rng(0), asdict(schedule) | asdict(Architecture())
    for column in ("accuracy", "train_accuracy"):
        draws = rng.normal(0, noise, (len(cells), 10))
        runs[column] += (draws - draws.mean(axis=1, keepdims=True)).ravel()
    return runs.assign(**settings, max_epochs=schedule.epochs, test_graphs=10, train_graphs=80)


def reports_own_runs():
    means = published("rewiring").pivot(
        index=["dataset", "strategy"], columns="part", values="mean"
    )
    cells = (means / 100).rename(columns={"test": "accuracy", "train": "train_accuracy"})
    return with_folds(cells.reset_index().assign(backbone="gat"), REPORT_SCHEDULE, 0.001)


def fair_runs(gain_of):
    cells = pd.DataFrame(
        product(DATASETS, REWIRABLE, [*METHODS, "random_fosr"]),
        columns=["dataset", "backbone", "strategy"],
    )
    accuracy = [0.6 + gain_of(*cell[1:]) for cell in cells.to_numpy()]
    return with_folds(cells.assign(accuracy=accuracy, train_accuracy=0.7), FAIR_SCHEDULE, 0.01)


def verdicts(folder, sample=False, **tables):
    records = Records(folder)
    for name, table in tables.items():
        records.save(name, table, sample)
    return [row["verdict"] for row in rewiring_claims(records)]


def test_the_reports_own_means_hold_and_their_mirror_image_does_not(tmp_path):
    runs, count = reports_own_runs(), len(CLAIMS)
    assert verdicts(tmp_path, rewiring_runs=runs) == ["holds"] * count + ["not tested"] * 3
    runs[["accuracy", "train_accuracy"]] *= -1
    assert verdicts(tmp_path, rewiring_runs=runs)[:count] == ["does not hold"] * count


@pytest.mark.parametrize(
    "change",
    [
        lambda runs: runs.assign(dropout=0.2),
        lambda runs: runs.assign(max_epochs=50),
        lambda runs: runs[runs["seed"] < 5],
        lambda runs: where(runs, strategy="none"),
    ],
)
def test_another_protocol_tests_nothing(tmp_path, change):
    assert set(verdicts(tmp_path, rewiring_runs=change(reports_own_runs()))) == {"not tested"}


def test_a_sample_tests_nothing(tmp_path):
    assert set(verdicts(tmp_path, True, rewiring_runs=reports_own_runs())) == {"not tested"}


@pytest.mark.parametrize(
    ("helped", "expected"),
    [
        (["gat"], ["holds", "does not hold"]),
        (["gcn", "gin"], ["inconclusive", "holds"]),
    ],
)
def test_the_conjectures_follow_who_is_helped(tmp_path, helped, expected):
    runs = fair_runs(lambda backbone, strategy: 0.05 * (backbone in helped and strategy != "none"))
    assert verdicts(tmp_path, fair_runs=runs)[-3:-1] == expected


@pytest.mark.parametrize(
    ("fits", "expected"),
    [
        ([1, 1, 1, 0.4], "holds"),
        ([1, 1, 1, 1], "does not hold"),
        ([1, 1, 0.5, 0.1], "not tested"),
        ([1, 1, 1], "not tested"),
    ],
)
def test_deep_trees_are_judged_only_with_budget_enough(tmp_path, fits, expected):
    runs = pd.DataFrame({"tree_depth": range(2, 2 + len(fits)), "train_accuracy": fits})
    runs = runs.assign(dataset="trees", backbone="gat", strategy="none")
    assert verdicts(tmp_path, tree_runs=runs)[-1] == expected


def test_the_corrected_interval_ends_where_the_corrected_test_rejects():
    values = pd.Series(np.random.default_rng(0).normal(1, 2, 10))
    for comparisons in (1, 13):
        low = interval(values, 1 / 8, comparisons).low
        statistic = stats.ttest_1samp(values, low).statistic / np.sqrt(1 + 10 / 8)
        assert 2 * stats.t.sf(statistic, 9) == pytest.approx(0.05 / comparisons)


def test_gains_are_paired_with_the_right_baseline():
    gains = {"fosr": 0.08, "random_fosr": 0.05}
    runs = fair_runs(lambda backbone, strategy: gains.get(strategy, 0) + 0.1 * (backbone == "gin"))
    plain, random = paired_gains(runs), paired_gains(runs, over_random=True)
    np.testing.assert_allclose(
        plain["gain"], 100 * plain["strategy"].map(gains).fillna(0), atol=1e-9
    )
    assert (set(random["strategy"]), set(random["gain"].round(9))) == ({"fosr"}, {3})
    assert (plain["joint_low"] < plain["low"]).all()
    assert random["joint_low"].equals(random["low"])


def test_only_distant_cells_other_than_egps_are_looked_into():
    runs = reports_own_runs()
    assert distant_cells(runs) == []
    moved = (runs["dataset"] == "MUTAG") & runs["strategy"].isin(["fa", "egp"])
    runs.loc[moved, "train_accuracy"] += 0.02
    assert distant_cells(runs) == [("MUTAG", "fa")]
