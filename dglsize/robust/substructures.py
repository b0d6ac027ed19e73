"""How often each subtree, and each pair of nodes at a distance, occurs in each graph.

A substructure's column is a hash of it, so a graph's counts depend on no other graph. Saved models
hold such columns: the hashes must never change.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import dgl
import numba
import numpy as np
import scipy.sparse as sp
from numpy import ndarray

from dglsize.data.graphs import adjacency, node_counts, offsets
from dglsize.robust.node_features import degrees_and_rings

BLOCK = 2**22  # columns for each kind of substructure
ROUNDS, DISTANCE = 2, 4
_MOST_CATEGORIES, _QUANTILES = 16, np.arange(1, 8) / 8


class Labelling(NamedTuple):
    """How features become labels.

    Attributes:
        coarse, fine: masks of the columns that make a node's coarse label, and its fine one.
        cuts: for each of the other columns, which are continuous, the edges of its bins.
    """

    coarse: ndarray
    fine: ndarray
    cuts: ndarray

    @classmethod
    def fit(cls, features: ndarray, atoms: bool) -> Labelling:
        """From the training nodes. An atom's coarse label is its element."""
        fine = np.array([atoms or len(np.unique(x)) <= _MOST_CATEGORIES for x in features.T])
        cuts = [np.quantile(column, _QUANTILES) for column in features.T[~fine]]
        coarse = np.arange(len(fine)) == 0 if atoms else fine
        return cls(coarse, fine, np.reshape(cuts, (-1, len(_QUANTILES))))


def subtree_counts(graph: dgl.DGLGraph, labelling: Labelling) -> sp.csr_array:
    """The Weisfeiler-Lehman labels of rounds 0 to `ROUNDS`, a block of columns each."""
    labels = _hash_rows(graph.ndata["feat"].numpy()[:, labelling.fine])
    return _side_by_side([_histogram(graph, each) for each in _refined(graph, labels)])


def substructure_counts(graph: dgl.DGLGraph, labelling: Labelling) -> sp.csr_array:
    """Blocks of subtrees under coarse and fine labels, of node shapes, of pairs, and of bins."""
    features, (degrees, rings) = graph.ndata["feat"].numpy(), degrees_and_rings(graph)
    shape = _hash_rows(np.column_stack([degrees, rings]))
    coarse = _hash_rows(features[:, labelling.coarse])
    fine = _joined(_hash_rows(features[:, labelling.fine]), shape)
    labels = *_refined(graph, coarse), *_refined(graph, fine), shape
    blocks = [_histogram(graph, each) for each in labels]
    blocks.append(_pairs(graph, _joined(coarse, (rings > 0).astype(np.uint64))))
    if len(labelling.cuts):
        continuous = zip(features.T[~labelling.fine], labelling.cuts, strict=True)
        bins = np.column_stack([np.searchsorted(cuts, column) for column, cuts in continuous])
        blocks.append(_histogram(graph, bins + np.arange(bins.shape[1]) * (len(_QUANTILES) + 1)))
    return _side_by_side(blocks)


def in_columns(counts: sp.csr_array, columns: ndarray) -> sp.csr_array:
    """`counts[:, columns]` for sorted columns, without an array as long as a row."""
    kept = np.isin(counts.indices, columns)
    places = np.searchsorted(columns, counts.indices[kept]).astype(np.int32)
    bounds = offsets(kept)[counts.indptr].astype(np.int32)  # scikit-learn's trees need 32 bits
    return sp.csr_array((counts.data[kept], places, bounds), (counts.shape[0], len(columns)))


@numba.njit(cache=True)
def _scrambled(x: ndarray) -> ndarray:
    """SplitMix64's finalizer, a permutation of the 64-bit integers."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def _joined(first: ndarray, second: ndarray) -> ndarray:
    return _scrambled(first * np.uint64(31) + second + np.uint64(1))


def _hash_rows(values: ndarray) -> ndarray:
    hashes = np.ones(len(values), np.uint64)
    for column in values.T:
        bits = (column.astype(np.float32) + np.float32(0)).view(np.uint32)  # −0 becomes 0
        hashes = _joined(hashes, bits.astype(np.uint64))
    return hashes


def _refined(graph: dgl.DGLGraph, labels: ndarray) -> Iterator[ndarray]:
    edges = adjacency(graph).astype(np.uint64)
    yield labels
    for _ in range(ROUNDS):
        yield (labels := _joined(labels, edges @ _scrambled(labels)))  # a sum ignores the order


def _histogram(graph: dgl.DGLGraph, labels: ndarray) -> sp.csr_array:
    """From one label, or one row of labels, for each node."""
    owners = np.repeat(np.arange(graph.batch_size), node_counts(graph) * labels[0].size)
    columns = (labels.ravel() % BLOCK).astype(np.int64)
    return sp.csr_array((np.ones(len(owners)), (owners, columns)), (graph.batch_size, BLOCK))


def _pairs(graph: dgl.DGLGraph, labels: ndarray) -> sp.csr_array:
    edges, starts = adjacency(graph), offsets(node_counts(graph))
    structure = edges.indptr.astype(np.int64), edges.indices.astype(np.int64)
    return sp.csr_array(_count_pairs(*structure, starts, labels), (graph.batch_size, BLOCK))


@numba.njit(cache=True)
def _count_pairs(
    bounds: ndarray, neighbours: ndarray, starts: ndarray, labels: ndarray
) -> tuple[ndarray, ndarray, ndarray]:
    """The arrays of a CSR matrix. Pairs are tallied as they are found, since hubs make millions."""
    tally, ends = np.zeros(BLOCK), np.zeros(len(starts), np.int64)
    queue, depth = np.zeros((2, len(labels)), np.int64)
    reached_from = np.full(len(labels), -1)
    counts, columns = [0.0][:0], [np.int64(0)][:0]  # empty, but of a type that Numba can see
    for graph in range(len(starts) - 1):
        for root in range(starts[graph], starts[graph + 1]):
            queue[0], depth[root], reached_from[root], head, tail = root, 0, root, 0, 1
            while head < tail and depth[queue[head]] < DISTANCE:
                node, head = queue[head], head + 1
                for other in neighbours[bounds[node] : bounds[node + 1]]:
                    if reached_from[other] == root:
                        continue
                    reached_from[other], depth[other] = root, depth[node] + 1
                    queue[tail], tail = other, tail + 1
                    if other > root:
                        pair = _scrambled(labels[root] + labels[other] + np.uint64(depth[other]))
                        column = np.int64(pair % np.uint64(BLOCK))
                        if not tally[column]:
                            columns.append(column)
                        tally[column] += 1
        for column in columns[ends[graph] :]:
            counts.append(tally[column])
            tally[column] = 0
        ends[graph + 1] = len(columns)
    return np.array(counts), np.array(columns), ends


def _side_by_side(blocks: list[sp.csr_array]) -> sp.csr_array:
    return sp.csr_array(sp.hstack(blocks, format="csr")).sorted_indices()
