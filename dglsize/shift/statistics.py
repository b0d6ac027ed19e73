"""Statistics with one value a node, whose distribution describes a graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import dgl
import numpy as np
from scipy.sparse import csgraph, csr_array

from dglsize.data.graphs import adjacency, node_counts, offsets
from dglsize.transforms.closeness import local_closeness
from dglsize.transforms.spectra import dense_adjacencies, normalized_adjacency, normalized_laplacian

_TOLERANCE = 1e-8


@dataclass(frozen=True)
class Bins:
    """Equal bins for `bin_heights`; the heights are densities, or else counts."""

    count: int
    low: float
    high: float
    density: bool = True


@dataclass(frozen=True)
class Statistic:
    """`compute` maps a batch to one array a graph, which is empty where there is no value."""

    title: str
    compute: Callable[[dgl.DGLGraph], list[np.ndarray]]
    bins: Bins


def degrees(graph: dgl.DGLGraph) -> list[np.ndarray]:
    return _by_graph(np.diff(adjacency(graph).indptr).astype(float), graph)


def hop_closeness(graph: dgl.DGLGraph, hops: int) -> list[np.ndarray]:
    return _by_graph(local_closeness(adjacency(graph), hops), graph)


def global_closeness(graph: dgl.DGLGraph) -> list[np.ndarray]:
    """Closeness within the node's component, scaled by the share of the graph that it reaches."""
    values = []
    for edges in dense_adjacencies(graph):
        distances = csgraph.dijkstra(csr_array(edges), unweighted=True)
        reached = np.isfinite(distances)
        others, total = reached.sum(axis=1) - 1, distances.sum(axis=1, where=reached)
        values.append(others**2 / np.maximum(total * (len(edges) - 1), 1))
    return values


def eigenvalues(
    graph: dgl.DGLGraph, matrix: Callable[[np.ndarray], np.ndarray]
) -> list[np.ndarray]:
    return [np.linalg.eigvalsh(matrix(edges)) for edges in dense_adjacencies(graph)]


def leading_eigenvector(graph: dgl.DGLGraph, self_loop: int) -> list[np.ndarray]:
    """√N U₁, in closed form, since a disconnected graph's eigenspace has no unique basis.

    U₁ is proportional to √(d + 1) for the normalized adjacency matrix, and to √d for the Laplacian.
    """
    weights = (degree + self_loop for degree in degrees(graph))
    return [np.sqrt(weight / weight.mean()) if weight.any() else np.empty(0) for weight in weights]


def next_eigenvector(graph: dgl.DGLGraph, rank: int) -> list[np.ndarray]:
    """√N U for the normalized adjacency matrix's eigenvalue of this rank, the largest being 1.

    A repeated eigenvalue has no unique eigenvector, so such a graph has no value. The sign puts
    the longer tail on the positive side; the paper's rule would depend on the order of the nodes.
    """
    scaled = []
    for edges in dense_adjacencies(graph):
        values, vectors = np.linalg.eigh(normalized_adjacency(edges))
        if len(values) < rank or np.sum(abs(values - values[-rank]) < _TOLERANCE) > 1:
            scaled.append(np.empty(0))
            continue
        vector = np.sort(vectors[:, -rank]) * np.sqrt(len(values))
        asymmetry = vector + vector[::-1]
        scaled.append(-vector if asymmetry[np.argmax(abs(asymmetry) > _TOLERANCE)] < 0 else vector)
    return scaled


def _by_graph(values: np.ndarray, graph: dgl.DGLGraph) -> list[np.ndarray]:
    return np.split(values, offsets(node_counts(graph))[1:-1])


_VECTOR_BINS = Bins(99, -10, 10)
STATISTICS = {
    "degree": Statistic("degree", degrees, Bins(8, 0, 8)),
    "eigenvalue": Statistic(
        "eigenvalues", partial(eigenvalues, matrix=normalized_adjacency), Bins(99, -1, 1)
    ),
    "eigenvector": Statistic(
        "leading eigenvector", partial(leading_eigenvector, self_loop=1), _VECTOR_BINS
    ),
    **{
        f"closeness_{hops}": Statistic(
            f"{hops}-hop closeness", partial(hop_closeness, hops=hops), Bins(999, 0, 1)
        )
        for hops in (2, 3, 4)
    },
    "closeness": Statistic("global closeness", global_closeness, Bins(99, 0, 1)),
    "laplacian_eigenvalue": Statistic(
        "Laplacian eigenvalues", partial(eigenvalues, matrix=normalized_laplacian), Bins(99, 0, 2)
    ),
    "laplacian_eigenvector": Statistic(
        "Laplacian eigenvector", partial(leading_eigenvector, self_loop=0), _VECTOR_BINS
    ),
    **{
        f"eigenvector_{rank}": Statistic(
            f"eigenvector {rank}", partial(next_eigenvector, rank=rank), _VECTOR_BINS
        )
        for rank in (2, 3)
    },
}
DEFAULT_STATISTICS = tuple(STATISTICS)[:7]
