"""The band-pass convolution supports of GNNML3."""

import dgl
import numpy as np

from dglsize.data.graphs import endpoints, offsets
from dglsize.errors import whole_number
from dglsize.transforms.base import Transform, as_field, writable_copy
from dglsize.transforms.spectra import dense_adjacencies, normalized_laplacian


class SpectralSupports(Transform):
    """Add the supports Cₛ = U diag(exp(−sharpness (λ − fₛ)²)) Uᵀ, and last the identity.

    U and λ belong to the normalized Laplacian, and the centres fₛ span each graph's spectrum
    evenly. The entries on the edges go to `edata["supports"]` and the diagonal to
    `ndata["supports"]`, each with `frequencies + 1` columns. No edge is added, so apply this
    after any transform that changes the edges.
    """

    def __init__(self, frequencies: int = 5, sharpness: float = 2.0) -> None:
        self.frequencies = whole_number(frequencies, "frequencies")
        self.sharpness = sharpness

    def __call__(self, graph: dgl.DGLGraph) -> dgl.DGLGraph:
        graph = writable_copy(graph)
        src, dst = endpoints(graph)
        on_nodes = np.ones((graph.num_nodes(), self.frequencies + 1))
        on_edges = np.zeros((graph.num_edges(), self.frequencies + 1))
        on_edges[:, -1] = src == dst
        edge_bounds = offsets(graph.batch_num_edges().cpu().numpy())
        start = 0
        for index, matrix in enumerate(dense_adjacencies(graph)):
            if not len(matrix):
                continue
            values, vectors = np.linalg.eigh(normalized_laplacian(matrix))
            centres = np.linspace(values[0], values[-1], self.frequencies)
            response = np.exp(-self.sharpness * (values[:, None] - centres) ** 2)
            on_nodes[start : start + len(matrix), :-1] = vectors**2 @ response
            # In pieces, since each edge takes a row as long as the graph.
            for first in range(edge_bounds[index], edge_bounds[index + 1], 1024):
                edges = slice(first, min(first + 1024, edge_bounds[index + 1]))
                products = vectors[src[edges] - start] * vectors[dst[edges] - start]
                on_edges[edges, :-1] = products @ response
            start += len(matrix)
        graph.ndata["supports"] = as_field(on_nodes, graph)
        graph.edata["supports"] = as_field(on_edges, graph)
        return graph
