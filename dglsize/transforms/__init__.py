"""DGL transforms. Each returns a new graph, takes batches too, and fits in `dgl.Compose`."""

from dglsize.transforms.closeness import LocalCloseness
from dglsize.transforms.spectral_supports import SpectralSupports

__all__ = ["LocalCloseness", "SpectralSupports"]
