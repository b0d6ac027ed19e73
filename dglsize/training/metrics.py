"""Scores of predicted probabilities."""

import math

import numpy as np
from sklearn import metrics

METRICS = ("f1", "auc", "mcc", "accuracy")


def score(labels: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """F1, ROC AUC, Matthews correlation and accuracy, from probabilities [graphs, classes].

    With two classes, F1 and AUC are those of class 1; with more, means over the classes present.
    What is undefined is NaN: all but accuracy for labels of one class, and all for NaN inputs.

    >>> score(np.array([0, 1]), np.array([[0.4, 0.6], [0.1, 0.9]]))
    {'f1': 0.666..., 'auc': 1.0, 'mcc': 0.0, 'accuracy': 0.5}
    """
    scores = dict.fromkeys(METRICS, math.nan)
    if not len(labels) or not np.isfinite(probabilities).all():
        return scores
    predicted, present = probabilities.argmax(axis=1), np.unique(labels)
    scores["accuracy"] = float(np.mean(predicted == labels))
    if len(present) > 1:
        scored = [1] if probabilities.shape[1] == 2 else present
        areas = [metrics.roc_auc_score(labels == c, probabilities[:, c]) for c in scored]
        scores["f1"] = float(metrics.f1_score(labels, predicted, labels=scored, average="macro"))
        scores["auc"] = float(np.mean(areas))
        scores["mcc"] = float(metrics.matthews_corrcoef(labels, predicted))
    return scores
