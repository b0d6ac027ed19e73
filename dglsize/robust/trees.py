"""Extremely randomized trees on the counts, as plain arrays, which a file can hold."""

from __future__ import annotations

import warnings
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy import ndarray
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from dglsize.data.graphs import offsets
from dglsize.robust.blend import centring
from dglsize.robust.substructures import in_columns

TREES = 300
_GRAPHS_AT_ONCE = 256
_MOST_UNSCORED = 0.05  # the share of a class that may lack an out-of-bag score


class Trees(NamedTuple):
    """All trees' nodes in one list. A node's two `children` follow it; a leaf is its own child.

    A graph goes to the second child if its count of `columns[feature]` exceeds the threshold.
    """

    columns: ndarray
    roots: ndarray
    feature: ndarray
    threshold: ndarray
    children: ndarray
    shares: ndarray
    offset: ndarray

    @classmethod
    def fit(cls, counts: sp.csr_array, labels: ndarray, classes: int, jobs: int | None) -> Trees:
        """On what occurs in two graphs or more. Its scores are centred on held-out graphs."""
        columns, graphs = np.unique(counts.indices, return_counts=True)
        columns = columns[graphs >= min(2, graphs.max())]
        forest = ExtraTreesClassifier(
            TREES,
            bootstrap=True,
            oob_score=True,
            class_weight="balanced",
            random_state=0,
            n_jobs=jobs or -1,
        )
        counts = in_columns(counts, columns)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
            held_out = _held_out(forest.fit(counts, labels), counts, labels)
        offset = centring(held_out @ np.eye(classes)[forest.classes_], labels)
        return cls.of(forest, columns, offset)

    @classmethod
    def of(cls, forest: ExtraTreesClassifier, columns: ndarray, offset: ndarray) -> Trees:
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = np.array([tree.node_count for tree in trees])
        roots, spread = offsets(sizes)[:-1], np.eye(len(offset))[forest.classes_]
        left, right, feature, threshold, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
        children[left < 0] = np.flatnonzero(left < 0)[:, None]
        used, feature = np.unique(np.maximum(feature, 0), return_inverse=True)
        shares = (left < 0)[:, None] * value[:, 0] @ spread  # only the leaves' are read
        nodes = feature.astype(np.int32), np.floor(threshold), children.astype(np.int32), shares
        return cls(columns[used], roots, *nodes, offset)

    def scores(self, counts: sp.csr_array) -> ndarray:
        """[graphs, classes]: the mean of the leaves' shares, before `offset`."""
        counts, scores = in_columns(counts, self.columns), []
        for start in range(0, counts.shape[0], _GRAPHS_AT_ONCE):
            dense = counts[start : start + _GRAPHS_AT_ONCE].toarray()
            nodes = np.tile(self.roots, (len(dense), 1))
            while True:
                above = np.take_along_axis(dense, self.feature[nodes], 1) > self.threshold[nodes]
                below = self.children[nodes, above.astype(np.intp)]
                if not (below > nodes).any():
                    break
                nodes = np.maximum(below, nodes)
            scores.append(self.shares[nodes].mean(axis=1))
        return np.vstack(scores)


def _held_out(forest: ExtraTreesClassifier, counts: sp.csr_array, labels: ndarray) -> ndarray:
    """Each graph's scores from trees that did not see it.

    Balanced bags draw the graphs of a rare class so often that no tree leaves them out.
    """
    scores = forest.oob_decision_function_
    unscored = ~scores.any(axis=1)
    if all(unscored[labels == label].mean() <= _MOST_UNSCORED for label in forest.classes_):
        return scores
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    fresh = clone(forest).set_params(oob_score=False)
    return cross_val_predict(fresh, counts, labels, cv=folds, method="predict_proba")
