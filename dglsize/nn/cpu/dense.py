"""Loops over rows: linear maps, dropout and a gate."""

from typing import Any

import numpy as np
from numpy import ndarray

from dglsize.nn import noise
from dglsize.nn.cpu import simd
from dglsize.nn.cpu.simd import LANES, compiled, full, if_less, load, store

_SPARSE = 12  # BLAS does about this many entries in the time that a loop takes to visit one
_scramble = compiled(noise.scramble)


@compiled
def linear(x: ndarray, weight: ndarray, bias: ndarray, counts: ndarray, relu: bool) -> ndarray:
    """One product a run, on exactly its rows, so that no run feels its stack in its rounding."""
    out, start = np.empty((len(x), weight.shape[2]), x.dtype), 0
    floor = full(x, 0 if relu else -np.inf)
    for run, count in enumerate(counts):
        np.dot(x[start : start + count], weight[run], out[start : start + count])
        for d in range(0, out.shape[1] if relu or len(bias) else 0, LANES):
            shift = load(bias, run, d) if len(bias) else full(x, 0)
            for row in range(start, start + count):
                values = load(out, row, d) + shift
                store(out, row, d, simd.maximum(values, floor))
        start += count
    return out


@compiled
def linear_backward(
    grad: ndarray,
    x: ndarray,
    weight: ndarray,
    rectified: ndarray,
    counts: ndarray,
    of_x: bool,
    of_bias: bool,
) -> tuple[ndarray, ndarray, ndarray]:
    """The gradients of x, W and b; the first and last if asked for. See `_pass` for `rectified`."""
    grad_x = np.empty((len(x) if of_x else 0, x.shape[1]), x.dtype)
    grad_weight = np.empty_like(weight)
    grad_bias = np.zeros((len(weight), grad.shape[1]), x.dtype)
    scratch, start = np.empty((counts.max(), grad.shape[1]), x.dtype), 0
    for run, count in enumerate(counts):
        rows = slice(start, start + count)
        passed, entries = grad[rows], grad.size
        if of_bias or len(rectified):
            passed = scratch[:count]
            entries = _pass(grad[rows], rectified[rows], passed, grad_bias[run : run + 1])
        # Below a maximum over the nodes, the gradient has one entry a graph and column.
        if of_x and entries * _SPARSE < passed.size:
            _sparse_products(passed, x[rows], weight[run], grad_x[rows], grad_weight[run])
        else:
            np.dot(x[rows].T, passed, grad_weight[run])
            if of_x:
                np.dot(passed, weight[run].T, grad_x[rows])
        start += count
    return grad_x, grad_weight, grad_bias


@compiled
def _pass(grad: ndarray, rectified: ndarray, out: ndarray, sums: ndarray) -> int:
    """Write what passes the ReLU to `out`, and its column sums. Returns how much of it is not 0.

    `rectified` is the ReLU's output, or empty if there is none.
    """
    entries, zero = 0, full(grad, 0)
    for row in range(len(grad)):
        for d in range(0, grad.shape[1], LANES):
            values = load(grad, row, d)
            if len(rectified):
                values = if_less(zero, load(rectified, row, d), values, zero)
            store(out, row, d, values)
            store(sums, 0, d, load(sums, 0, d) + values)
            entries += simd.bit_count(simd.nonzero(values))
    return entries


@compiled
def _sparse_products(
    grad: ndarray, x: ndarray, weight: ndarray, grad_x: ndarray, grad_weight: ndarray
) -> None:
    columns = np.empty((weight.shape[1], len(weight)), x.dtype)
    transpose(weight, columns)
    of_columns = np.zeros_like(columns)
    grad_x.ravel()[:] = 0
    for row in range(len(grad)):
        for first in range(0, grad.shape[1], 4 * LANES):
            lanes = 0
            for d in range(first, min(first + 4 * LANES, grad.shape[1]), LANES):
                lanes |= simd.nonzero(load(grad, row, d)) << (d - first)
            while lanes:
                column = first + simd.bit_count(~lanes & (lanes - 1))
                lanes &= lanes - 1
                entry = simd.spread(grad, row, column)
                simd.add_scaled(grad_x, row, entry, columns, column)
                simd.add_scaled(of_columns, column, entry, x, row)
    transpose(of_columns, grad_weight)


@compiled
def transpose(matrix: ndarray, out: ndarray) -> None:
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            out[j, i] = matrix[i, j]


@compiled
def dropout(x: ndarray, keys: ndarray, counts: ndarray, share: float) -> ndarray:
    out, start = np.empty_like(x), 0
    threshold, scale = np.int32(share * noise.RANGE), x.dtype.type(1 / (1 - share))
    for run, count in enumerate(counts):
        given, kept = x[start : start + count].ravel(), out[start : start + count].ravel()
        key = keys[run]
        for k in range(len(given)):
            stays = np.int32(_scramble(key + k)) >= threshold
            kept[k] = given[k] * (scale if stays else x.dtype.type(0))
        start += count
    return out


@simd.inlined
def _tanh(x: Any, like: ndarray) -> Any:
    zero, one = full(like, 0), full(like, 1)
    power = simd.exp(full(like, -2) * simd.maximum(x, zero - x))
    size = (one - power) / (one + power)
    return if_less(x, zero, zero - size, size)


@compiled
def tanh_product(left: ndarray, right: ndarray) -> ndarray:
    """Of two arrays of one row."""
    out = np.empty_like(left)
    for k in range(0, left.size, LANES):
        store(out, 0, k, _tanh(load(left, 0, k), out) * _tanh(load(right, 0, k), out))
    return out


@compiled
def tanh_product_backward(grad: ndarray, left: ndarray, right: ndarray) -> tuple[ndarray, ndarray]:
    grad_left, grad_right, one = np.empty_like(left), np.empty_like(right), full(grad, 1)
    for k in range(0, left.size, LANES):
        a, b = _tanh(load(left, 0, k), grad), _tanh(load(right, 0, k), grad)
        store(grad_left, 0, k, load(grad, 0, k) * b * (one - a * a))
        store(grad_right, 0, k, load(grad, 0, k) * a * (one - b * b))
    return grad_left, grad_right
