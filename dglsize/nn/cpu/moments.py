"""Each segment's mean and its central moments of orders 2 to 5, as five rows a segment."""

import numpy as np
from numpy import ndarray

from dglsize.nn.cpu.simd import LANES, compiled, full, load, store


@compiled
def moments(x: ndarray, counts: ndarray) -> ndarray:
    out, start = np.empty((5 * len(counts), x.shape[1]), x.dtype), 0
    for segment, count in enumerate(counts):
        share = full(x, 1 / count)
        for d in range(0, x.shape[1], LANES):
            mean = second = third = fourth = fifth = full(x, 0)
            for row in range(start, start + count):
                mean += load(x, row, d)
            mean = mean * share
            for row in range(start, start + count):
                centred = load(x, row, d) - mean
                square = centred * centred
                second += square
                third += square * centred
                fourth += square * square
                fifth += square * square * centred
            store(out, 5 * segment, d, mean)
            store(out, 5 * segment + 1, d, second * share)
            store(out, 5 * segment + 2, d, third * share)
            store(out, 5 * segment + 3, d, fourth * share)
            store(out, 5 * segment + 4, d, fifth * share)
        start += count
    return out


@compiled
def moments_backward(grad: ndarray, x: ndarray, out: ndarray, counts: ndarray) -> ndarray:
    """∂cₖ/∂xᵢ = k ((xᵢ − mean)ᵏ⁻¹ − cₖ₋₁) / n with c₁ = 0: a polynomial in xᵢ − mean."""
    of_x, start = np.empty_like(x), 0
    for segment, count in enumerate(counts):
        first = 5 * segment
        for d in range(0, x.shape[1], LANES):
            linear = load(grad, first + 1, d) * full(x, 2 / count)
            square = load(grad, first + 2, d) * full(x, 3 / count)
            cube = load(grad, first + 3, d) * full(x, 4 / count)
            quartic = load(grad, first + 4, d) * full(x, 5 / count)
            constant = (
                load(grad, first, d) * full(x, 1 / count)
                - square * load(out, first + 1, d)
                - cube * load(out, first + 2, d)
                - quartic * load(out, first + 3, d)
            )
            for row in range(start, start + count):
                z = load(x, row, d) - load(out, first, d)
                value = constant + z * (linear + z * (square + z * (cube + z * quartic)))
                store(of_x, row, d, value)
        start += count
    return of_x
