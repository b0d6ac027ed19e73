"""From several models' scores to one probability."""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax
from sklearn.utils.class_weight import compute_sample_weight

WEIGHTS = {"kernel": 3, "trees": 2, "networks": 1}
_SHARPNESS = 3  # sets the confidence alone: no class, and with two classes no rank, depends on it
_SOFTNESS, _STEPS = 0.02, 500


def centring(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """What to add to held-out scores [graphs, classes], so that all classes win equally often.

    Classes count as equally large, so for two this moves the threshold to the median. A model
    leans to the common class on graphs unlike any it has seen, and most large graphs are such.
    """
    present, offset = np.unique(labels), np.zeros(scores.shape[1])
    weights = compute_sample_weight("balanced", labels) / len(labels)
    for _ in range(_STEPS):  # Sinkhorn's iteration
        shares = weights @ softmax((scores + offset)[:, present] / _SOFTNESS, axis=1)
        offset[present] -= _SOFTNESS * np.log(np.maximum(shares * len(present), 1e-9))
    return offset


def blend(scores: Mapping[str, np.ndarray]) -> np.ndarray:
    """Probabilities from the scores of some of the parts in `WEIGHTS`."""
    mean = np.average(list(scores.values()), axis=0, weights=[WEIGHTS[part] for part in scores])
    return softmax(_SHARPNESS * mean, axis=1)
