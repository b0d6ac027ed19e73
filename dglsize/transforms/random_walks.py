"""The positional encoding of the graph transformer."""

import dgl
import numpy as np
import scipy.sparse as sp

from dglsize.errors import whole_number
from dglsize.transforms.base import Transform, as_field, writable_copy
from dglsize.transforms.spectra import dense_adjacencies


class RandomWalks(Transform):
    """Add `ndata["walks"]`: the chance that a walk is back at its node after 1 to `steps` steps."""

    def __init__(self, steps: int = 16) -> None:
        self.steps = whole_number(steps, "steps")

    def __call__(self, graph: dgl.DGLGraph) -> dgl.DGLGraph:
        graph, returns = writable_copy(graph), []
        for edges in dense_adjacencies(graph):
            step = sp.csr_array(edges / np.maximum(edges.sum(axis=1, keepdims=True), 1))
            walks, chances = np.eye(len(edges)), np.empty((len(edges), self.steps))
            for column in chances.T:
                walks = step @ walks
                column[:] = walks.diagonal()
            returns.append(chances)
        graph.ndata["walks"] = as_field(np.vstack(returns), graph)
        return graph
