"""A graph convolution rebuilt from the spectrum (Eq. 3 of the size-generalization paper)."""

import numpy as np

from dglsize.transforms.spectra import normalized_adjacency


def spectral_layer(edges: np.ndarray, features: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """ReLU([Σⱼ λⱼ cos(Uⱼ, Xᵢ) (‖Xᵢ‖ / √N) (√N Uⱼ)]ᵢ W): a GCN layer, whose filter is f(λ) = λ.

    Shapes: edges [N, N], features [N, D], weight [D, out].
    """
    values, vectors = np.linalg.eigh(normalized_adjacency(edges))
    root, norms = np.sqrt(len(edges)), np.linalg.norm(features, axis=0)
    cosines = vectors.T @ features / np.where(norms > 0, norms, 1)
    columns = (root * vectors) @ (values[:, None] * cosines * (norms / root))
    return np.maximum(columns @ weight, 0)
