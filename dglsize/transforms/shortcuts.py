"""Rewirings that put every node within two hops of every other, with explicit edges.

The study's models store no such edges, and give the virtual node its own update; see `nn.rewired`.
"""

import numpy as np

from dglsize.errors import InputError
from dglsize.transforms.rewiring import Change, Rewiring, Structure

MAX_COMPLETE_EDGES = 20_000_000


class FullyAdjacent(Rewiring):
    """Add every edge that a graph lacks, up to 20 million in all, counting both directions."""

    def check(self, sizes: np.ndarray) -> None:
        if (edges := int((sizes * (sizes - 1)).sum())) > MAX_COMPLETE_EDGES:
            raise InputError(
                f"The complete graphs would have {edges:,} edges; the limit is "
                f"{MAX_COMPLETE_EDGES:,}. The rewirings fa and all_fa train without storing them."
            )

    def change(self, structure: Structure) -> Change:
        return Change(np.argwhere(np.triu(~structure.matrix(), 1)))


class VirtualNode(Rewiring):
    """Add one node to each graph, joined to all of its nodes."""

    def change(self, structure: Structure) -> Change:
        nodes = np.arange(structure.nodes)
        return Change(np.column_stack([nodes, np.full_like(nodes, structure.nodes)]), nodes=1)
