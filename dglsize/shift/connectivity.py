"""How well a graph is connected: the measures that rewirings set out to improve."""

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from dglsize.transforms.spectra import normalized_laplacian

MEASURES = ("spectral_gap", "diameter", "resistance")


def connectivity(edges: np.ndarray, own: int) -> tuple[float, float, float]:
    """The MEASURES of a dense adjacency matrix, over its components of two nodes or more.

    They are the least second eigenvalue of a normalized Laplacian, the longest distance, and the
    sum of the effective resistances. The last two count only pairs of the first `own` nodes, so
    that a rewiring's extra nodes serve as paths but not as ends. Without an edge, all are NaN.
    """
    _, component = sp.csgraph.connected_components(sp.csr_array(edges), directed=False)
    measures = []
    for index in np.flatnonzero(np.bincount(component) > 1):
        nodes = np.flatnonzero(component == index)
        measures.append(_of_component(edges[np.ix_(nodes, nodes)], int((nodes < own).sum())))
    if not measures:
        return np.nan, np.nan, np.nan
    gaps, diameters, resistances = zip(*measures, strict=True)
    return min(gaps), max(diameters), sum(resistances)


def of_complete_graph(nodes: int) -> tuple[float, float, float]:
    """The same in closed form."""
    return (nodes / (nodes - 1), 1, nodes - 1) if nodes > 1 else (np.nan, np.nan, np.nan)


def _of_component(edges: np.ndarray, own: int) -> tuple[float, float, float]:
    edges = edges.astype(float)
    (gap,) = scipy.linalg.eigvalsh(normalized_laplacian(edges), subset_by_index=[1, 1])
    distances = sp.csgraph.shortest_path(sp.csr_array(edges), "D", unweighted=True)
    # Adding a constant makes the Laplacian invertible, and cancels in each Gᵢᵢ + Gⱼⱼ − 2Gᵢⱼ.
    inverse = np.linalg.inv(np.diag(edges.sum(axis=1)) - edges + 1 / len(edges))[:own, :own]
    return gap, distances[:own, :own].max(initial=0), own * inverse.trace() - inverse.sum()
