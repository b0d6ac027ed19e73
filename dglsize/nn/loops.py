"""The compiled loops behind `kernels`: a fixed order of work, with results written in place."""

import numba
import numpy as np
from numpy import ndarray

from dglsize.nn import simd

# Sums may be reordered and fused, but NaN and infinity keep their meaning.
compiled = numba.njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
Width = tuple[int, ...]  # as long as a row; see `simd`


@compiled
def linear(
    x: ndarray, weight: ndarray, bias: ndarray, bounds: ndarray, relu: bool, out: ndarray
) -> None:
    """Run by run, so that the bias and ReLU find the product still in the cache."""
    floor = out.dtype.type(0 if relu else -np.inf)
    for run in range(len(weight)):
        start, stop = bounds[run], bounds[run + 1]
        np.dot(x[start:stop], weight[run], out[start:stop])
        if relu or bias.size:
            shift = bias[run] if bias.size else np.zeros(out.shape[1], out.dtype)
            for row in range(np.uint64(start), np.uint64(stop)):
                for d in range(len(shift)):
                    value = out[row, d] + shift[d]
                    out[row, d] = floor if value < floor else value


@compiled
def linear_backward(
    grad: ndarray,
    x: ndarray,
    weight: ndarray,
    rectified: ndarray,
    bounds: ndarray,
    grad_x: ndarray,
    grad_weight: ndarray,
    grad_bias: ndarray,
) -> None:
    """`rectified` is the output of the ReLU. It, `grad_x` and `grad_bias` are empty if unused."""
    scratch = np.empty((np.diff(bounds).max(), grad.shape[1]), grad.dtype)
    for run in range(len(weight)):
        start, stop = bounds[run], bounds[run + 1]
        part = grad[start:stop]
        if rectified.size:
            given, outputs, part = part.ravel(), rectified[start:stop].ravel(), scratch[: len(part)]
            masked = part.ravel()
            for k in range(len(masked)):
                masked[k] = given[k] * grad.dtype.type(outputs[k] > 0)
        if grad_bias.size:
            total = grad_bias[run]
            total[:] = 0
            for row in range(len(part)):
                for d in range(len(total)):
                    total[d] += part[row, d]
        np.dot(x[start:stop].T, part, grad_weight[run])
        if grad_x.size:
            np.dot(part, weight[run].T, grad_x[start:stop])


@compiled
def scatter(
    x: ndarray, weights: ndarray, src: ndarray, dst: ndarray, out: ndarray, width: Width
) -> None:
    """out[i, h] = Σ weights[e, h] x[src[e], h] where dst[e] = i. One head may serve for all.

    Each row is cleared when first reached, which its self-loop ensures, to save a pass over `out`.
    """
    x_step, out_step = np.uint64(x.shape[1] > 1), np.uint64(out.shape[1] > 1)
    flat, row_length, cleared = out.ravel(), np.uint64(out[0].size), np.uint64(0)
    for e in range(len(src)):
        j, i = np.uint64(src[e]), np.uint64(dst[e])
        if i >= cleared:
            for k in range(cleared * row_length, (i + np.uint64(1)) * row_length):
                flat[k] = 0
            cleared = i + np.uint64(1)
        for h in range(np.uint64(weights.shape[1])):
            simd.add_scaled(out[i, h * out_step], x[j, h * x_step], weights[e, h], width)


@compiled
def edge_dot(
    x: ndarray, y: ndarray, src: ndarray, dst: ndarray, out: ndarray, width: Width
) -> None:
    """out[e, h] = x[src[e], h] · y[dst[e], h]."""
    x_step = np.uint64(x.shape[1] > 1)
    for e in range(len(src)):
        j, i = np.uint64(src[e]), np.uint64(dst[e])
        for h in range(np.uint64(out.shape[1])):
            out[e, h] = simd.dot(x[j, h * x_step], y[i, h], width)


@compiled
def endpoint_sum(x: ndarray, src: ndarray, dst: ndarray, out: ndarray) -> None:
    for e in range(len(src)):
        j, i = np.uint64(src[e]), np.uint64(dst[e])
        for h in range(out.shape[1]):
            out[e, h] = x[j, 0, h] + x[i, 1, h]


@compiled
def endpoint_sum_backward(grad: ndarray, src: ndarray, dst: ndarray, out: ndarray) -> None:
    for e in range(len(src)):
        j, i = np.uint64(src[e]), np.uint64(dst[e])
        for h in range(grad.shape[1]):
            out[j, 0, h] += grad[e, h]
            out[i, 1, h] += grad[e, h]


@compiled
def segment_max(x: ndarray, bounds: ndarray, out: ndarray, winner: ndarray) -> None:
    """The maxima, and the first rows that reach them. A NaN wins, so that it is seen."""
    for segment in range(len(out)):
        best, best_row, start = out[segment], winner[segment], bounds[segment]
        for d in range(len(best)):
            best[d], best_row[d] = x[start, d], start
        for row in range(start + 1, bounds[segment + 1]):
            values = x[row]
            for d in range(len(best)):
                wins = (values[d] > best[d]) | (values[d] != values[d])
                best[d] = values[d] if wins else best[d]
                best_row[d] = row if wins else best_row[d]


@compiled
def subtract_segment_max(x: ndarray, bounds: ndarray, out: ndarray) -> None:
    for segment in range(len(bounds) - 1):
        start, stop = np.uint64(bounds[segment]), np.uint64(bounds[segment + 1])
        for h in range(x.shape[1]):
            top = x[start, h]
            for row in range(start, stop):
                top = max(top, x[row, h])
            for row in range(start, stop):
                out[row, h] = x[row, h] - top


@compiled
def normalize_segments(x: ndarray, bounds: ndarray) -> None:
    for segment in range(len(bounds) - 1):
        start, stop = np.uint64(bounds[segment]), np.uint64(bounds[segment + 1])
        for h in range(x.shape[1]):
            total = x.dtype.type(0)
            for row in range(start, stop):
                total += x[row, h]
            for row in range(start, stop):
                x[row, h] /= total


@compiled
def segment_softmax_backward(grad: ndarray, y: ndarray, bounds: ndarray, out: ndarray) -> None:
    for segment in range(len(bounds) - 1):
        start, stop = np.uint64(bounds[segment]), np.uint64(bounds[segment + 1])
        for h in range(y.shape[1]):
            mean = y.dtype.type(0)
            for row in range(start, stop):
                mean += grad[row, h] * y[row, h]
            for row in range(start, stop):
                out[row, h] = y[row, h] * (grad[row, h] - mean)
