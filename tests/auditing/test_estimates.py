import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from dglsize.auditing import cohort
from dglsize.training.bootstrap import Bootstrap, estimate


@pytest.mark.parametrize("classes", [2, 3])
def test_each_draw_is_scikit_learns_weighted_score(classes):
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=80)
    probabilities = rng.dirichlet(np.ones(classes), 10)[rng.integers(10, size=80)]  # with ties
    bootstrap, among = Bootstrap(labels, 1, seed=0), np.arange(80) >= 20
    auc = bootstrap.auc(probabilities[None], among)
    balanced = bootstrap.balanced_accuracy(probabilities[None], among)
    y, p = labels[among], probabilities[among]
    for draw in range(3):
        weights = {"sample_weight": bootstrap._graph_weights[among, draw] if draw else None}
        scores = p[:, 1] if classes == 2 else p
        assert auc[draw] == pytest.approx(roc_auc_score(y, scores, multi_class="ovr", **weights))
        assert balanced[draw] == pytest.approx(balanced_accuracy_score(y, p.argmax(1), **weights))


def test_intervals_cover_the_true_auc_and_are_not_too_wide():
    labels, covered = np.arange(100) % 2, []
    bootstrap, truth = Bootstrap(labels, 1, seed=0), 0.7602  # Φ(1 / √2)
    for seed in range(200):
        score = labels + np.random.default_rng(seed).normal(size=100)
        auc = estimate(bootstrap.auc(np.stack([-score, score], 1)[None], labels >= 0))
        covered.append(auc["low"] <= truth <= auc["high"])
    assert 0.89 <= np.mean(covered) <= 0.99


def test_no_fold_tests_what_it_saw_and_the_random_split_trains_on_as_many():
    rng = np.random.default_rng(0)
    labels, is_source = rng.choice(3, 400, p=[0.1, 0.3, 0.6]), rng.random(400) < 0.5
    folds = cohort.size_folds(labels, is_source, seed=0)
    random = cohort.random_folds(labels, folds[0], seed=0)
    for fold in folds + random:
        assert sorted(np.concatenate(list(fold.parts.values()))) == list(range(400))
        assert (np.bincount(labels[fold["train"]]) == np.bincount(labels[folds[0]["train"]])).all()
    assert all(is_source[fold[part]].all() for fold in folds for part in ("train", "val"))
    assert not any(is_source[fold["train"]].all() for fold in random)
    tested = np.bincount(np.concatenate([fold["test"] for fold in folds]), minlength=400)
    assert (set(tested[is_source]) - {0}, set(tested[~is_source])) == ({1}, {5})

    choosing, reporting = cohort.halves(labels, ~is_source, seed=0)
    assert ((choosing ^ reporting) == ~is_source).all()
    assert abs(np.bincount(labels[choosing]) - np.bincount(labels[reporting])).max() <= 1
