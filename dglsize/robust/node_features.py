"""Node features in which a category is never a number: atoms, degrees and rings, one-hot."""

import dgl
import numpy as np
import torch

from dglsize.data.graphs import adjacency
from dglsize.transforms.cycles import shortest_cycles

LARGE_RING, LARGE_DEGREE = 9, 10  # from these on, all are alike
# For columns of OGB's atom features, the codes that get a column. Fixed, so that no graph's
# features depend on which others are in the dataset.
_ATOM_CODES = {
    0: [number - 1 for number in (5, 6, 7, 8, 9, 11, 14, 15, 16, 17, 35, 53)],  # element
    1: [1, 2],  # chirality
    2: [1, 2, 3, 4],  # bonds, with those to hydrogen
    3: [4, 6],  # a charge of −1 or +1
    4: [0, 1, 2, 3],  # hydrogens
    6: [0, 1, 2],  # sp, sp², sp³
    7: [1],  # aromatic
}
_DEGREES, _RINGS = range(LARGE_DEGREE + 1), (0, *range(3, LARGE_RING + 1))


def degrees_and_rings(graph: dgl.DGLGraph) -> tuple[np.ndarray, np.ndarray]:
    """Each node's degree, and its shortest cycle up to `LARGE_RING`, or 0."""
    edges = adjacency(graph)
    return np.diff(edges.indptr), np.minimum(shortest_cycles(edges), LARGE_RING)


def categorical(graph: dgl.DGLGraph, atoms: bool) -> dgl.DGLGraph:
    """The graphs with one-hot degrees and rings after their features. Atoms' become one-hot too."""
    graph, features = graph.local_var(), graph.ndata["feat"].numpy()
    degrees, rings = degrees_and_rings(graph)
    own = [features[:, [i]] == codes for i, codes in _ATOM_CODES.items()] if atoms else [features]
    shape = np.minimum(degrees, LARGE_DEGREE)[:, None] == _DEGREES, rings[:, None] == _RINGS
    graph.ndata["feat"] = torch.from_numpy(np.hstack([*own, *shape]).astype(features.dtype))
    return graph


def categorical_width(width: int, atoms: bool) -> int:
    """The number of columns that `categorical` makes of so many."""
    return (sum(map(len, _ATOM_CODES.values())) if atoms else width) + len(_DEGREES) + len(_RINGS)
