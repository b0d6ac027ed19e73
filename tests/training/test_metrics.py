import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from dglsize.training.metrics import score


def f1_and_auc(is_class, predicted, probability):
    wins = mannwhitneyu(probability[is_class], probability[~is_class]).statistic
    f1 = 2 * (is_class & predicted).sum() / (is_class.sum() + predicted.sum())
    return f1, wins / is_class.sum() / (~is_class).sum()


def test_two_classes_are_scored_for_the_positive_one():
    rng = np.random.default_rng(0)
    labels, p = rng.random(60) < 0.3, rng.random(60).round(1)
    scores = score(labels.astype(int), np.column_stack([1 - p, p]))
    assert (scores["f1"], scores["auc"]) == pytest.approx(f1_and_auc(labels, p > 0.5, p))
    assert scores["mcc"] == pytest.approx(np.corrcoef(labels, p > 0.5)[0, 1])


def test_more_classes_give_means_over_those_present():
    rng = np.random.default_rng(0)
    labels, p = rng.choice([0, 1, 3], 60), rng.dirichlet(np.ones(4), 60)
    expected = np.mean([f1_and_auc(labels == c, p.argmax(1) == c, p[:, c]) for c in (0, 1, 3)], 0)
    scores = score(labels, p)
    assert [scores["f1"], scores["auc"]] == pytest.approx(expected)


@pytest.mark.parametrize("label", [0, 1])
def test_a_test_of_one_class_has_undefined_scores(label):
    scores = score(np.array([label, label]), np.array([[0.9, 0.1], [0.2, 0.8]]))
    assert scores.pop("accuracy") == 0.5
    assert np.isnan(list(scores.values())).all()
