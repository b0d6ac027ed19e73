"""Batched DGL graphs, to and from plain arrays."""

import dgl
import numpy as np
import scipy.sparse as sp
import torch

from dglsize.errors import InputError


def offsets(counts: np.ndarray) -> np.ndarray:
    """Where each of several consecutive blocks starts, and where the last one ends.

    >>> offsets(np.array([2, 3])).tolist()
    [0, 2, 5]
    """
    starts = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The concatenation of `range(start, start + count)` for each pair.

    >>> ranges(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    bounds = offsets(counts)
    return np.repeat(starts - bounds[:-1], counts) + np.arange(bounds[-1])


def endpoints(graph: dgl.DGLGraph) -> tuple[np.ndarray, np.ndarray]:
    """Sources and destinations of the edges, in the order of their ids."""
    src, dst = graph.edges()
    return src.cpu().long().numpy(), dst.cpu().long().numpy()


def node_counts(graph: dgl.DGLGraph) -> np.ndarray:
    """The number of nodes of each graph in a batch."""
    return graph.batch_num_nodes().cpu().long().numpy()


def _simple_adjacency(src: np.ndarray, dst: np.ndarray, nodes: int) -> sp.csr_array:
    proper = src != dst
    arcs = sp.csr_array((np.ones(proper.sum(), bool), (src[proper], dst[proper])), (nodes, nodes))
    return (arcs + arcs.T).tocsr().sorted_indices()


def adjacency(graph: dgl.DGLGraph) -> sp.csr_array:
    """The boolean adjacency matrix, without directions, repeated edges or self-loops."""
    return _simple_adjacency(*endpoints(graph), graph.num_nodes())


def simple_batch(sizes: np.ndarray, src: np.ndarray, dst: np.ndarray) -> dgl.DGLGraph:
    """Simple undirected graphs of the given sizes as one batch; nodes count on across graphs."""
    if len(sizes) == 0:
        raise InputError("There are no graphs.")
    if sizes.min() < 1:
        raise InputError(f"Graph {sizes.argmin() + 1} has no nodes.")
    owner = np.repeat(np.arange(len(sizes)), sizes)
    unknown = (np.minimum(src, dst) < 0) | (np.maximum(src, dst) >= len(owner))
    if unknown.any():
        raise InputError(f"Edge {unknown.argmax() + 1} names a node that does not exist.")
    crossing = owner[src] != owner[dst]
    if crossing.any():
        raise InputError(f"Edge {crossing.argmax() + 1} joins two different graphs.")

    edges = _simple_adjacency(src, dst, len(owner)).tocoo()
    pair = torch.tensor(edges.row).long(), torch.tensor(edges.col).long()
    graph = dgl.graph(pair, num_nodes=len(owner))
    graph.set_batch_num_nodes(torch.tensor(sizes))
    graph.set_batch_num_edges(torch.tensor(np.bincount(owner[edges.row], minlength=len(sizes))))
    return graph
