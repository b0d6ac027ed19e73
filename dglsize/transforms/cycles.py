"""The shortest cycle through each node."""

import dgl
import numba
import numpy as np
import scipy.sparse as sp
from numpy import ndarray

from dglsize.data.graphs import adjacency
from dglsize.transforms.base import Transform, as_field, writable_copy


class Cycles(Transform):
    """Add `ndata["cycles"]` [N, 2]: 1 and the length of the shortest cycle through a node, or 0, 0.

    >>> Cycles()(dgl.graph(([0, 1, 2, 2], [1, 2, 0, 3]))).ndata["cycles"][2:].tolist()
    [[1.0, 3.0], [0.0, 0.0]]
    """

    def __call__(self, graph: dgl.DGLGraph) -> dgl.DGLGraph:
        graph = writable_copy(graph)
        lengths = shortest_cycles(adjacency(graph))
        graph.ndata["cycles"] = as_field(np.column_stack([lengths > 0, lengths]), graph)
        return graph


def shortest_cycles(edges: sp.csr_array) -> ndarray:
    """Each node's shortest cycle, or 0, from a symmetric adjacency matrix without self-loops."""
    return _search(edges.indptr.astype(np.int64), edges.indices.astype(np.int64))


@numba.njit(cache=True)
def _search(bounds: ndarray, neighbours: ndarray) -> ndarray:
    """Breadth first from each node: an edge between two of its branches closes a cycle."""
    count = len(bounds) - 1
    lengths, depth, branch, queue = np.zeros((4, count), np.int64)
    reached_from = np.full(count, -1)
    for root in range(count):
        head, tail, best = 0, bounds[root + 1] - bounds[root], count + 1
        if tail < 2:
            continue
        queue[:tail] = neighbours[bounds[root] : bounds[root + 1]]
        for node in queue[:tail]:
            reached_from[node], depth[node], branch[node] = root, 1, node
        while head < tail and 2 * depth[queue[head]] + 1 < best:
            node, head = queue[head], head + 1
            for other in neighbours[bounds[node] : bounds[node + 1]]:
                if other == root:
                    continue
                if reached_from[other] != root:
                    reached_from[other], branch[other] = root, branch[node]
                    depth[other], queue[tail], tail = depth[node] + 1, other, tail + 1
                elif branch[other] != branch[node]:
                    best = min(best, depth[node] + depth[other] + 1)
        lengths[root] = best if best <= count else 0
    return lengths
