"""What the rewirings share: each says how one graph changes, and this applies it to a batch."""

import zlib
from itertools import pairwise
from typing import ClassVar, NamedTuple

import dgl
import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from dglsize.data.graphs import adjacency, endpoints, node_counts, offsets, ranges
from dglsize.transforms.base import Transform, writable_copy

NO_PAIRS = np.empty((0, 2), np.int64)


class Structure(NamedTuple):
    """A simple undirected graph: its number of nodes, and each edge once, as a row u < v."""

    nodes: int
    pairs: np.ndarray

    def matrix(self) -> np.ndarray:
        """The boolean adjacency matrix."""
        edges = np.zeros((self.nodes, self.nodes), bool)
        edges[self.pairs, self.pairs[:, ::-1]] = True
        return edges

    def generator(self, seed: int) -> np.random.Generator:
        """Random numbers that depend on the graph, but not on the batch that it is in."""
        return np.random.default_rng([seed, self.nodes, zlib.crc32(self.pairs.tobytes())])


class Change(NamedTuple):
    """Undirected edges to add and to remove, and nodes to add after a graph's own."""

    added: np.ndarray = NO_PAIRS
    removed: np.ndarray = NO_PAIRS
    nodes: int = 0


class Rewiring(Transform):
    """Sees each graph as simple and undirected, and adds its edges in both directions.

    New edges are marked in `edata["added"]`, and new nodes in `ndata["added"]`. Their other fields
    are zero.
    """

    alternate: ClassVar[bool] = False  # whether the new edges are a graph for every second layer

    def change(self, structure: Structure) -> Change:
        raise NotImplementedError

    def check(self, sizes: np.ndarray) -> None:
        """Refuse graphs past a limit, before any work."""

    def __call__(self, graph: dgl.DGLGraph) -> dgl.DGLGraph:
        graph = writable_copy(graph)
        self.check(node_counts(graph))
        known: dict[tuple[int, bytes], Change] = {}
        changes = []
        for structure in structures(graph):
            key = structure.nodes, structure.pairs.tobytes()
            if key not in known:
                known[key] = self.change(structure) if structure.nodes else Change()
            changes.append(known[key])
        return changed(graph, changes, ["added", "alternate"] if self.alternate else ["added"])


def structures(graph: dgl.DGLGraph) -> list[Structure]:
    """Each graph of a batch."""
    upper = sp.triu(adjacency(graph), format="csr").sorted_indices()
    pairs = np.column_stack(
        [np.repeat(np.arange(upper.shape[0]), np.diff(upper.indptr)), upper.indices]
    )
    return [
        Structure(stop - start, pairs[upper.indptr[start] : upper.indptr[stop]] - start)
        for start, stop in pairwise(offsets(node_counts(graph)).tolist())
    ]


def changed(graph: dgl.DGLGraph, changes: list[Change], marks: list[str]) -> dgl.DGLGraph:
    """A new batch, with one change applied to each graph, and the new edges marked in `marks`."""
    sizes = node_counts(graph)
    new_sizes = sizes + [change.nodes for change in changes]
    starts, nodes = offsets(new_sizes)[:-1], int(new_sizes.sum())
    moved = ranges(starts, sizes)

    def arcs(pairs: list[np.ndarray]) -> np.ndarray:
        shifted = np.concatenate(pairs) + np.repeat(starts, [len(each) for each in pairs])[:, None]
        return np.concatenate([shifted, shifted[:, ::-1]])

    old = moved[np.column_stack(endpoints(graph))]
    removed = arcs([change.removed for change in changes])
    kept = np.flatnonzero(~np.isin(old @ [nodes, 1], removed @ [nodes, 1]))
    edges = np.concatenate([old[kept], arcs([change.added for change in changes])])
    owner = np.repeat(np.arange(len(sizes)), new_sizes)[edges[:, 0]]
    order = np.argsort(owner, kind="stable")

    def placed(values: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(values)).to(graph.device)

    ends = (placed(edges[order, end]).to(graph.idtype) for end in (0, 1))
    result = dgl.graph(tuple(ends), num_nodes=nodes)
    result.set_batch_num_nodes(placed(new_sizes).to(graph.idtype))
    result.set_batch_num_edges(placed(np.bincount(owner, minlength=len(sizes))).to(graph.idtype))
    is_old = order < len(kept)
    for name, values in graph.edata.items():
        result.edata[name] = _filled(values[placed(kept[order[is_old]])], placed(is_old))
    for name in marks:
        result.edata[name] = placed(~is_old) | result.edata.get(name, placed(~is_old)).bool()
    is_old = np.isin(np.arange(nodes), moved)
    for name, values in graph.ndata.items():
        result.ndata[name] = _filled(values, placed(is_old))
    if not is_old.all():
        result.ndata["added"] = placed(~is_old) | result.ndata.get("added", placed(~is_old)).bool()
    return result


def _filled(values: Tensor, is_old: Tensor) -> Tensor:
    field = values.new_zeros(len(is_old), *values.shape[1:])
    field[is_old] = values
    return field
