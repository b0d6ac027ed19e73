from dataclasses import replace

import numpy as np
import pytest

import dglsize
from dglsize.data import size_split
from dglsize.report.controlled_targets import TARGETS
from dglsize.report.estimates import Interval
from dglsize.studies import controlled_scores
from dglsize.studies.controlled_study import plan_study, run_study
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule

pytestmark = pytest.mark.filterwarnings("ignore:MUTAG")
METRICS = ["auc", "mcc", "f1"]


def study(datasets, strategies, seeds):
    return run_study(plan_study(datasets, "gcn", strategies, seeds, Schedule(2), "cpu"), Workers(1))


def test_the_study_scores_the_robust_strategy_that_users_get(mutag):
    runs = controlled_scores.score_runs(study([mutag], ["robust"], [3]))
    theirs = dglsize.train(
        mutag, strategy="robust", seeds=[3], split=size_split(mutag, 3), epochs=2, jobs=1
    )
    np.testing.assert_allclose(runs.query("strategy == 'robust'")[METRICS], theirs[METRICS])


def test_estimates_are_means_of_the_runs_and_differences_are_paired(mutag):
    flipped = replace(mutag, name="flipped", labels=1 - mutag.labels)
    results = study([mutag, flipped], ["none", dglsize.Strategy("twin")], [0, 1])
    assert len({result.split.checksum for result in results if result.dataset is mutag}) == 2
    estimates = controlled_scores.estimates(results)

    means = controlled_scores.score_runs(results).groupby(["strategy", "test"])[METRICS].mean()
    overall = estimates.query("dataset == 'mean of all' and versus == 'nothing'")
    ours = overall.pivot(index=["strategy", "test"], columns="metric", values="value")
    np.testing.assert_allclose(ours[METRICS], means, atol=1e-5)
    twin = estimates.query("strategy == 'twin' and metric == 'auc' and test == 'small_test'")
    width = (twin["high"] - twin["low"]).groupby(twin["versus"]).max()
    assert width["none"] == 0 < width["nothing"]

    bins = controlled_scores.by_size(results).query("dataset == 'MUTAG' and strategy == 'none'")
    assert bins["nodes"].is_monotonic_increasing
    assert bins.query("test == 'outside_pool'")["graphs"].sum() == len(mutag) // 2


def test_a_graph_too_large_to_coarsen_costs_only_that_remedy(mutag, monkeypatch):
    monkeypatch.setattr("dglsize.transforms.coarsening.MAX_NODES", 20)
    with pytest.warns(UserWarning, match="SizeShiftReg is left out"):
        runs = plan_study([mutag], "gcn", ["none", "size_shift_reg"], [0], Schedule(), "cpu")
    assert [cell.strategy.name for cell, _ in runs] == ["none"]


@pytest.mark.parametrize(
    ("target", "ours", "verdict"),
    [
        (0, (0.15, 0.11, 0.2), "met"),
        (0, (0.10, 0.05, 0.2), "met, within noise"),
        (0, (0.09, 0.05, 0.2), "missed, within noise"),
        (0, (0.05, 0.01, 0.09), "missed"),
        (1, (0.0, -0.1, 0.1), "missed, within noise"),
        (2, (np.nan,) * 3, "not tested"),
    ],
)
def test_a_target_is_judged_by_its_mean_and_qualified_by_its_interval(target, ours, verdict):
    assert TARGETS[target].verdict(Interval(*ours)) == verdict
