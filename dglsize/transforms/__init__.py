"""DGL transforms. Each returns a new graph, takes batches too, and fits in `dgl.Compose`."""

from dglsize.transforms.cayley import Expander
from dglsize.transforms.closeness import LocalCloseness
from dglsize.transforms.fosr import FoSR
from dglsize.transforms.random_edges import DropEdge
from dglsize.transforms.sdrf import SDRF
from dglsize.transforms.shortcuts import FullyAdjacent, VirtualNode
from dglsize.transforms.spectral_supports import SpectralSupports

__all__ = [
    "SDRF",
    "DropEdge",
    "Expander",
    "FoSR",
    "FullyAdjacent",
    "LocalCloseness",
    "SpectralSupports",
    "VirtualNode",
]
