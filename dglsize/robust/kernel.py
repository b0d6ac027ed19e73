"""Kernel ridge regression on what graphs are made of, in proportions and not in amounts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy import ndarray
from sklearn.utils.class_weight import compute_sample_weight

from dglsize.robust.blend import centring
from dglsize.robust.substructures import BLOCK, in_columns

RIDGE = 0.5
INTERCEPT = 10  # added to the kernel: an intercept that is hardly penalised
MAX_GRAPHS = 4000  # the fit takes cubic time
_GRAPHS_AT_ONCE = 1000


class Kernel(NamedTuple):
    """The training graphs' profiles on `columns`, as a CSR matrix, and each one's coefficients."""

    columns: ndarray
    data: ndarray
    indices: ndarray
    indptr: ndarray
    coefficients: ndarray
    offset: ndarray

    @classmethod
    def fit(cls, counts: sp.csr_array, labels: ndarray, classes: int) -> Kernel:
        """With balanced classes. Its scores are centred by leaving out each graph in turn."""
        chosen = _at_most(MAX_GRAPHS, labels)
        counts, labels = counts[chosen], labels[chosen]
        columns, targets = np.unique(counts.indices), np.eye(classes)[labels]
        known = in_columns(profiles(counts), columns)
        ridge = np.diag(RIDGE / compute_sample_weight("balanced", labels))
        inverse = np.linalg.inv(similarity(known, known) + INTERCEPT + ridge)
        coefficients = inverse @ targets
        left_out = targets - coefficients / inverse.diagonal()[:, None]
        matrix = known.data, known.indices, known.indptr
        return cls(columns, *matrix, coefficients, centring(left_out, labels))

    def scores(self, counts: sp.csr_array) -> ndarray:
        """[graphs, classes], before `offset`."""
        shape = len(self.coefficients), len(self.columns)
        known = sp.csr_array((self.data, self.indices, self.indptr), shape)
        known.check_format()  # it may come from a file, and products do not check their bounds
        new = in_columns(profiles(counts), self.columns)
        chunks = (new[i : i + _GRAPHS_AT_ONCE] for i in range(0, new.shape[0], _GRAPHS_AT_ONCE))
        return np.vstack([(similarity(c, known) + INTERCEPT) @ self.coefficients for c in chunks])


def profiles(counts: sp.csr_array) -> sp.csr_array:
    """The root of each substructure's share in its block, with the blocks weighted equally.

    So a graph and any number of copies of it have the same profile, whose length is at most 1.
    """
    blocks = counts.shape[1] // BLOCK
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    groups = rows * blocks + counts.indices // BLOCK
    shares = counts.data / np.bincount(groups, counts.data)[groups] / blocks
    return sp.csr_array((np.sqrt(shares), counts.indices, counts.indptr), counts.shape)


def similarity(first: sp.csr_array, second: sp.csr_array) -> ndarray:
    """Tanimoto's, for profiles of length 1."""
    products = (first @ second.T).toarray()
    return products / (2 - products)


def _at_most(count: int, labels: ndarray) -> ndarray:
    """A fixed sample that takes from the classes in turn, and so keeps rare ones whole."""
    order, turn = np.random.default_rng(0).permutation(len(labels)), np.empty(len(labels))
    for label in np.unique(labels):
        members = order[labels[order] == label]
        turn[members] = np.arange(len(members))
    return np.sort(np.argsort(turn, kind="stable")[:count])
