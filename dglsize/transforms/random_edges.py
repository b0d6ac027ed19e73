"""Edges dropped or added at random."""

import dgl
import numpy as np
import torch

from dglsize.data.graphs import node_counts
from dglsize.errors import share
from dglsize.transforms.base import Transform, writable_copy
from dglsize.transforms.rewiring import NO_PAIRS, Change, Structure, changed, structures


class DropEdge(Transform):
    """Drop each undirected edge with probability p, anew at each call, by torch's generator."""

    def __init__(self, p: float = 0.2) -> None:
        self.p = share(p, "p")

    def __call__(self, graph: dgl.DGLGraph) -> dgl.DGLGraph:
        changes = [
            Change(removed=pairs[torch.rand(len(pairs)).numpy() < self.p])
            for _, pairs in structures(writable_copy(graph))
        ]
        return changed(graph, changes, ["added"])


def new_edges(graph: dgl.DGLGraph, rewired: dgl.DGLGraph) -> np.ndarray:
    """How many undirected edges each graph has gained. All of an alternate graph's count."""
    if "alternate" in rewired.edata:
        marked = rewired.edata["alternate"].bool().numpy()
        owner = np.repeat(np.arange(rewired.batch_size), rewired.batch_num_edges().numpy())
        return np.bincount(owner[marked], minlength=rewired.batch_size) // 2
    return np.array(
        [
            len(np.setdiff1d(after.pairs @ [after.nodes, 1], before.pairs @ [after.nodes, 1]))
            for before, after in zip(structures(graph), structures(rewired), strict=True)
        ]
    )


def random_like(graph: dgl.DGLGraph, rewired: dgl.DGLGraph, seed: int = 0) -> dgl.DGLGraph:
    """A rewiring's control: each graph with as many new nodes and edges, the edges at random."""
    alternate, changes = "alternate" in rewired.edata, []
    wanted = node_counts(rewired).tolist(), new_edges(graph, rewired).tolist()
    for structure, nodes, count in zip(structures(graph), *wanted, strict=True):
        nodes = max(nodes, structure.nodes)
        taken = Structure(nodes, NO_PAIRS if alternate else structure.pairs).matrix()
        free = np.flatnonzero(np.triu(~taken, 1))
        drawn = structure.generator(seed).choice(free, min(count, len(free)), replace=False)
        changes.append(
            Change(np.column_stack(np.divmod(drawn, nodes)), nodes=nodes - structure.nodes)
        )
    return changed(graph, changes, ["added", "alternate"] if alternate else ["added"])
