"""Wasserstein distances between many one-dimensional samples of different sizes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np

from dglsize.data.graphs import offsets, ranges
from dglsize.shift.statistics import Bins

DISTANCES = ("wasserstein", "bin_heights")
_CELLS_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class Samples:
    """Samples end to end in `values`, each sorted, with `sizes` values each."""

    values: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, samples: Sequence[np.ndarray]) -> Samples:
        values = np.concatenate([np.empty(0), *map(np.sort, samples)])
        return cls(values, np.array([len(sample) for sample in samples], dtype=np.int64))

    def __len__(self) -> int:
        return len(self.sizes)

    def take(self, chosen: np.ndarray) -> Samples:
        starts = offsets(self.sizes)[chosen]
        return Samples(self.values[ranges(starts, self.sizes[chosen])], self.sizes[chosen])

    def shuffled(self, rng: np.random.Generator) -> Samples:
        """The null: the same sizes, with all values dealt out anew, so no sample really differs."""
        return Samples.of(np.split(rng.permutation(self.values), offsets(self.sizes)[1:-1]))

    def under(self, distance: str, bins: Bins) -> Samples:
        """Samples whose Wasserstein distances are these samples' distances of the named kind."""
        return self if distance == "wasserstein" else self._bin_heights(bins)

    def _bin_heights(self, bins: Bins) -> Samples:
        """Each histogram's heights as a sample, which forgets where the bins lie."""
        edges = np.linspace(bins.low, bins.high, bins.count + 1)
        values = self.values.round(9)  # many lie on an edge, where rounding error would decide
        inside = (bins.low <= values) & (values <= bins.high)
        bin_of = np.searchsorted(edges[:-1], values[inside], side="right") - 1
        owner = np.repeat(np.arange(len(self)), self.sizes)[inside]
        counts = np.bincount(owner * bins.count + bin_of, minlength=len(self) * bins.count)
        counts = counts.reshape(len(self), bins.count)
        # Sorted, the heights start with zeros that all samples share, and that need not be kept.
        kept = max(1, np.count_nonzero(counts, axis=1).max())
        heights = np.sort(counts, axis=1)[:, -kept:] * (kept / bins.count)
        if bins.density:
            heights /= np.maximum(counts.sum(axis=1, keepdims=True), 1) * (edges[1] - edges[0])
        return Samples(heights.ravel(), np.full(len(self), kept))

    def distances(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """W₁ = ∫ |F⁻¹(t) − G⁻¹(t)| dt, exactly, for each pair of indices (they broadcast).

        >>> samples = Samples.of([np.array([0.0, 1.0]), np.array([0.0, 0.0, 0.0, 3.0])])
        >>> samples.distances(np.array([0]), np.array([1]))
        array([0.75])
        """
        first, second = np.broadcast_arrays(first, second)
        bounds = offsets(self.sizes)
        return _merge(self.values, bounds, first.flatten(), second.flatten()).reshape(first.shape)

    def total_distance(self) -> float:
        """The sum of W₁ over all unordered pairs, without visiting the pairs.

        Between two neighbouring multiples of any 1 / size, every quantile function is constant.
        There, the sum of |a − b| over the pairs of n sorted numbers is Σₖ (2k − n + 1) xₖ.
        """
        steps = np.unique(np.concatenate([np.arange(n + 1) / n for n in np.unique(self.sizes)]))
        middles, widths = (steps[1:] + steps[:-1]) / 2, np.diff(steps)
        starts, ranks = offsets(self.sizes)[:-1], 2.0 * np.arange(len(self)) - len(self) + 1
        total, chunk = 0.0, max(1, _CELLS_AT_ONCE // len(self))
        for first in range(0, len(middles), chunk):
            levels = middles[first : first + chunk, None]
            quantiles = self.values[starts + (levels * self.sizes).astype(np.int64)]
            quantiles.sort(axis=1)
            total += widths[first : first + chunk] @ (quantiles @ ranks)
        return float(total)


@numba.njit(cache=True)
def _merge(
    values: np.ndarray, bounds: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Walk up two quantile functions together, in whole steps of 1 / (n m)."""
    distances = np.empty(len(first))
    for pair in range(len(first)):
        i, j = bounds[first[pair]], bounds[second[pair]]
        n, m = bounds[first[pair] + 1] - i, bounds[second[pair] + 1] - j
        level, first_step, second_step, area = 0, m, n, 0.0
        while level < n * m:
            step = min(first_step, second_step)
            area += (step - level) * abs(values[i] - values[j])
            level = step
            if first_step == step:
                i, first_step = i + 1, first_step + m
            if second_step == step:
                j, second_step = j + 1, second_step + n
        distances[pair] = area / (n * m)
    return distances
