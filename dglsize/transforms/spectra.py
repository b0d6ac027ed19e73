"""Dense propagation matrices, one graph at a time."""

from collections.abc import Iterator
from itertools import pairwise

import dgl
import numpy as np

from dglsize.data.graphs import adjacency, node_counts, offsets
from dglsize.errors import InputError

MAX_DENSE_NODES = 10_000


def check_dense(sizes: np.ndarray, who_needs: str) -> None:
    """Refuse graphs whose dense matrices would not fit in memory."""
    if sizes.max() > MAX_DENSE_NODES:
        raise InputError(
            f"A graph has {sizes.max():,} nodes. {who_needs} dense matrices, which are "
            f"limited to {MAX_DENSE_NODES:,} nodes a graph."
        )


def dense_adjacencies(graph: dgl.DGLGraph) -> Iterator[np.ndarray]:
    """The adjacency matrix of each graph in a batch."""
    sizes = node_counts(graph)
    check_dense(sizes, "Spectra, random walks and distances need")
    edges = adjacency(graph)
    for start, stop in pairwise(offsets(sizes)):
        bounds = edges.indptr[start : stop + 1]
        rows = np.repeat(np.arange(stop - start), np.diff(bounds))
        matrix = np.zeros((stop - start, stop - start))
        matrix[rows, edges.indices[bounds[0] : bounds[-1]] - start] = 1
        yield matrix


def normalized_adjacency(edges: np.ndarray) -> np.ndarray:
    """T = (D + I)^-½ (A + I) (D + I)^-½, with eigenvalues in (−1, 1]."""
    return _normalized(edges + np.eye(len(edges)))


def normalized_laplacian(edges: np.ndarray) -> np.ndarray:
    """I − D^-½ A D^-½, with D^-½ = 0 at isolated nodes and eigenvalues in [0, 2]."""
    return np.eye(len(edges)) - _normalized(edges)


def _normalized(matrix: np.ndarray) -> np.ndarray:
    scale = 1 / np.sqrt(np.maximum(matrix.sum(axis=1), 1))
    return scale[:, None] * matrix * scale
