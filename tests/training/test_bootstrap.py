import numpy as np
import pytest
from sklearn import metrics

from dglsize.training.bootstrap import Bootstrap, estimate


@pytest.mark.parametrize("classes", [2, 3])
def test_each_draw_is_scikit_learns_weighted_score(classes):
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=80)
    probabilities = rng.dirichlet(np.ones(classes), 10)[rng.integers(10, size=80)]  # with ties
    bootstrap, among = Bootstrap(labels, 1, seed=0), np.arange(80) >= 20
    scores = bootstrap.auc, bootstrap.balanced_accuracy, bootstrap.mcc, bootstrap.f1
    ours = np.array([score(probabilities[None], among) for score in scores])
    y, p = labels[among], probabilities[among]
    for draw in range(3):
        weights = {"sample_weight": bootstrap._graph_weights[among, draw] if draw else None}
        theirs = [
            metrics.roc_auc_score(y, p[:, 1] if classes == 2 else p, multi_class="ovr", **weights),
            metrics.balanced_accuracy_score(y, p.argmax(1), **weights),
            metrics.matthews_corrcoef(y, p.argmax(1), **weights),
            metrics.f1_score(y, p.argmax(1), average=["binary", "macro"][classes > 2], **weights),
        ]
        assert ours[:, draw] == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("runs", [1, 10])
def test_intervals_cover_the_true_auc_however_many_runs_share_the_graphs(runs):
    labels, covered = np.arange(100) % 2, []
    bootstrap, truth = Bootstrap(labels, runs, seed=0, draws=300), 0.7602  # Φ(1 / √2)
    for seed in range(200):
        rng = np.random.default_rng(seed)
        score = labels + 0.96 * rng.normal(size=100) + 0.28 * rng.normal(size=(runs, 100))
        auc = estimate(bootstrap.auc(np.stack([-score, score], 2), labels >= 0))
        covered.append(auc["low"] <= truth <= auc["high"])
    assert 0.89 <= np.mean(covered) <= 0.99
