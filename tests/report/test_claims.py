"""The verdicts, on made-up runs whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dglsize.report import estimates, shift_tables, training_tables
from dglsize.report.estimates import Interval, interval
from dglsize.report.records import Records, where
from dglsize.report.shift_claims import shift_claims
from dglsize.report.training_claims import gain_verdict, no_loss_verdict, training_claims
from dglsize.shift.distances import DISTANCES
from dglsize.shift.statistics import STATISTICS
from dglsize.studies.protocol import PAPER


def papers_own_runs():
    runs = estimates.published_f1().merge(pd.DataFrame({"seed": range(5)}), how="cross")
    return runs.assign(
        f1=runs["mean"] / 100,
        split="seed 0",
        hops=[PAPER[name].hops for name in runs["dataset"]],
        sagpool_threshold=np.where(runs["strategy"] == "sagpool", 0.1, np.nan),
        val_loss=0.5,
        max_epochs=200,
        patience=50,
        batch_size=30,
        learning_rate=0.001,
    )


def verdicts(claims, folder, sample=False, **tables):
    records = Records(folder)
    for name, table in tables.items():
        records.save(name, table, sample)
    return {row["claim"]: row["verdict"] for row in claims(records)}


def test_the_papers_own_numbers_pass_all_rules_but_the_one_on_closeness_alone(tmp_path):
    for claim, verdict in verdicts(training_claims, tmp_path, runs=papers_own_runs()).items():
        assert verdict == ("inconclusive" if "closeness alone" in claim else "holds")


def test_a_strategy_without_effect_fails_them(tmp_path):
    runs = papers_own_runs()
    runs = pd.concat(
        [runs[runs["strategy"] != "sia"], where(runs, strategy="none").assign(strategy="sia")]
    )
    judged = verdicts(training_claims, tmp_path, runs=runs)
    assert judged["SIA improves the large test"] == "does not hold"
    assert judged["SIA does so consistently"] == "does not hold"
    assert judged["SIA (subgraph) improves the large test"] == "holds"


@pytest.mark.parametrize(
    "change",
    [
        lambda runs: runs.assign(max_epochs=5),
        lambda runs: runs.assign(hops=4),
        lambda runs: where(runs, seed=[0, 1]),
        lambda runs: where(runs, dataset="BACE"),
    ],
)
def test_another_protocol_tests_nothing(tmp_path, change):
    judged = verdicts(training_claims, tmp_path, runs=change(papers_own_runs()))
    assert set(judged.values()) == {"not tested"}


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (1, 9, "holds"),
        (1, 4, "holds, but smaller"),
        (-1, 9, "inconclusive"),
        (-1, 4, "does not hold"),
    ],
)
def test_a_gain_is_judged_against_zero_and_the_paper(low, high, verdict):
    assert gain_verdict(Interval((low + high) / 2, low, high), paper=5) == verdict


def test_no_loss_allows_two_points():
    judged = [no_loss_verdict(Interval(low + 1, low, low + 2)) for low in (-1.9, -3, -4.1)]
    assert judged == ["holds", "inconclusive", "does not hold"]


def test_the_interval_agrees_with_scipy():
    values = pd.Series([1.0, 4, 2, 8, 5])
    assert interval(values)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_the_threshold_is_chosen_on_validation_loss_not_on_the_test(tmp_path):
    runs = papers_own_runs()
    tempting = where(runs, strategy="sagpool").assign(sagpool_threshold=0.05, f1=1.0)
    tempting["val_loss"] = np.where(tempting["dataset"] == "BACE", 0.4, 0.6)
    records = Records(tmp_path)
    records.save("runs", pd.concat([runs, tempting]), sample=False)
    chosen = where(estimates.main_runs(records), strategy="sagpool")
    assert set(zip(chosen["dataset"], chosen["sagpool_threshold"], strict=True)) == {
        ("BBBP", 0.1),
        ("BACE", 0.05),
        ("PROTEINS", 0.1),
    }


def test_table_8_counted_from_the_papers_table_7():
    counts = training_tables.ablation_counts(
        estimates.published_means(), ["lc", "lc_entire_hop", "sia"]
    )
    assert counts.loc["lc"].tolist() == [8, 13, 5]
    assert counts["better_on_large"].tolist() == [13, 14, 17]


def test_shift_claims_follow_the_exact_distance_and_its_null(tmp_path):
    index = pd.MultiIndex.from_product(
        [PAPER, STATISTICS, DISTANCES], names=["dataset", "statistic", "distance"]
    )
    shift = pd.DataFrame(
        {"relative_percent": 20.0, "null_percent": 2.0, "standard_error": 1.0}, index
    ).sort_index()
    shift.loc[("BBBP", "eigenvalue", "wasserstein"), "relative_percent"] = 80
    shift.loc[("BACE", "eigenvalue", "wasserstein"), ["relative_percent", "null_percent"]] = 80, 70
    shift.loc[("PROTEINS", "eigenvalue", "bin_heights"), "relative_percent"] = 80
    judged = verdicts(shift_claims, tmp_path, spectral_shift=shift.reset_index())
    assert judged["Eigenvalue distributions shift strongly"] == "holds in part (1 of 3)"
    assert judged["Degree distributions shift little"] == "holds"
    assert judged["The same goes for the normalized Laplacian"] == "does not hold"
    assert judged["The paper's h is the largest such"] == "not tested"


@pytest.mark.parametrize(
    ("shifts", "hops"), [([10, 20, 30], 4), ([10, 20, 50], 3), ([10, 60, 30], 2), ([60, 9, 9], 1)]
)
def test_the_rule_for_h(shifts, hops):
    table = pd.DataFrame(
        {"statistic": [f"closeness_{h}" for h in (2, 3, 4)], "relative_percent": shifts}
    )
    assert shift_tables.choose_hops(table) == hops
