"""Local closeness centrality, and the five structural features of SIA (Eq. 4)."""

from collections.abc import Iterator

import dgl
import numpy as np
import scipy.sparse as sp

from dglsize.data.graphs import adjacency
from dglsize.errors import InputError, choose, whole_number
from dglsize.transforms.base import Transform, as_field, writable_copy

# Searches run in blocks of about this many (start, reached node) pairs, to bound memory.
_BLOCK_PAIRS = 2**23


class LocalCloseness(Transform):
    """Add `ndata["closeness"]` [N, 5]: each node's h-hop closeness, then the maximum, minimum,
    mean and population standard deviation of it over the node's neighbourhood, itself included.

    The h-hop closeness is the number of other nodes within h hops, divided by the sum of their
    distances, or 0 for an isolated node. Edges count as undirected, and once each.

    Args:
        hops: h.
        neighbourhood: "one_hop" (Eq. 4) or "entire_hop" (Eq. 8), all nodes within h hops.
        definition: "paper", where each neighbour brings its own h-hop closeness, or "subgraph",
            where it brings its ordinary closeness inside the centre's h-hop subgraph.

    >>> path = dgl.graph(([0, 1], [1, 2]))
    >>> LocalCloseness(hops=2)(path).ndata["closeness"][0]
    tensor([0.6667, 1.0000, 0.6667, 0.8333, 0.1667])
    """

    def __init__(
        self, hops: int = 3, *, neighbourhood: str = "one_hop", definition: str = "paper"
    ) -> None:
        self.hops = whole_number(hops, "hops")
        self.neighbourhood = choose(neighbourhood, ["one_hop", "entire_hop"], "neighbourhood")
        self.definition = choose(definition, ["paper", "subgraph"], "definition")
        if self.definition == "subgraph" and self.neighbourhood != "one_hop":
            raise InputError('The "subgraph" definition exists for the one-hop neighbourhood only.')

    def __call__(self, graph: dgl.DGLGraph) -> dgl.DGLGraph:
        graph = writable_copy(graph)
        step = _with_loops(adjacency(graph))
        own = local_closeness(step, self.hops)
        summaries = [np.empty((0, 4))]
        radius = 1 if self.neighbourhood == "one_hop" else self.hops
        for centres in _blocks(_reach_bound(step, radius)):
            around, _ = _search(step, centres, radius)
            if self.definition == "paper":
                values = own[around.indices]
            else:
                centre_of = np.repeat(centres, np.diff(around.indptr))
                values = _closeness_inside(step, around.indices, centre_of, self.hops)
            summaries.append(_summaries(values, around.indptr))
        graph.ndata["closeness"] = as_field(np.column_stack([own, np.vstack(summaries)]), graph)
        return graph


def local_closeness(edges: sp.csr_array, hops: int) -> np.ndarray:
    """Each node's h-hop closeness, from a symmetric boolean adjacency matrix."""
    step = _with_loops(edges)
    blocks = _blocks(_reach_bound(step, hops))
    return np.concatenate([np.empty(0), *(_search(step, starts, hops)[1] for starts in blocks)])


def _closeness_inside(
    step: sp.csr_array, starts: np.ndarray, centres: np.ndarray, hops: int
) -> np.ndarray:
    """The closeness of each start, a neighbour of its centre, in the centre's h-hop subgraph."""
    values = []
    for pairs in _blocks(_reach_bound(step, hops + 1)[centres]):
        subgraphs, _ = _search(step, centres[pairs], hops)
        # Through the centre, a neighbour reaches the whole subgraph in h + 1 hops.
        values.append(_search(step, starts[pairs], hops + 1, within=subgraphs)[1])
    return np.concatenate(values)


def _search(
    step: sp.csr_array, starts: np.ndarray, hops: int, within: sp.csr_array | None = None
) -> tuple[sp.csr_array, np.ndarray]:
    """Breadth-first searches, one a row: the nodes reached, and each start's closeness to them."""
    shape = len(starts), step.shape[0]
    reached = sp.csr_array((np.ones(len(starts), bool), starts, np.arange(len(starts) + 1)), shape)
    frontier, distances = reached, np.zeros(len(starts))
    for distance in range(1, hops + 1):
        frontier = (frontier @ step) > reached
        if within is not None:
            frontier = frontier.multiply(within)
        if not frontier.nnz:
            break
        distances += distance * np.diff(frontier.indptr)
        reached = reached + frontier
    return reached, (np.diff(reached.indptr) - 1) / np.maximum(distances, 1)


def _summaries(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    starts, counts = bounds[:-1], np.diff(bounds)
    mean = np.add.reduceat(values, starts) / counts
    variance = np.add.reduceat((values - np.repeat(mean, counts)) ** 2, starts) / counts
    extremes = np.maximum.reduceat(values, starts), np.minimum.reduceat(values, starts)
    return np.column_stack([*extremes, mean, np.sqrt(variance)])


def _with_loops(edges: sp.csr_array) -> sp.csr_array:
    return edges + sp.csr_array(sp.identity(edges.shape[0], dtype=bool))


def _reach_bound(step: sp.csr_array, hops: int) -> np.ndarray:
    """At most this many nodes lie within `hops` of each node: its walks, or its component."""
    _, component = sp.csgraph.connected_components(step, directed=False)
    ceiling = np.bincount(component)[component]
    walks = np.ones(step.shape[0])
    for _ in range(min(hops, ceiling.max(initial=0))):
        walks = np.minimum(step @ walks, ceiling)
    return walks


def _blocks(costs: np.ndarray) -> Iterator[np.ndarray]:
    block_of = np.cumsum(costs) // _BLOCK_PAIRS
    blocks = np.split(np.arange(len(costs)), np.flatnonzero(np.diff(block_of)) + 1)
    return (block for block in blocks if len(block))
