"""Attention between all nodes of a graph, a block of rows at a time: memory stays linear.

Queries, keys and values come as [heads, N, D], so that a graph's rows are one matrix.
"""

import numpy as np
from numpy import ndarray

from dglsize.nn.cpu import simd
from dglsize.nn.cpu.dense import transpose
from dglsize.nn.cpu.simd import LANES, compiled, full, if_less, load, store, total

_BLOCK = 96


@compiled
def _as_columns(rows: ndarray) -> ndarray:
    """The transpose, filled up with zeros to whole vectors."""
    out = np.zeros((rows.shape[1], simd.rounded_up(len(rows))), rows.dtype)
    transpose(rows, out)
    return out


@compiled
def _softmax(scores: ndarray, nodes: int, slope: float) -> ndarray:
    """Of each row's first `nodes` scores, after a LeakyReLU."""
    alpha, padding = np.empty_like(scores), np.zeros((1, scores.shape[1]), scores.dtype)
    padding[0, nodes:] = -np.inf
    for i in range(len(scores)):
        top, powers = full(scores, -np.inf), full(scores, 0)
        for j in range(0, nodes, LANES):
            score = load(scores, i, j)
            score = simd.maximum(score, full(scores, slope) * score) + load(padding, 0, j)
            top = simd.maximum(score, top)
            store(alpha, i, j, score)
        top = full(scores, simd.largest(top))
        for j in range(0, nodes, LANES):
            power = simd.exp(load(alpha, i, j) - top)
            powers += power
            store(alpha, i, j, power)
        scale = full(scores, 1 / total(powers))
        for j in range(0, nodes, LANES):
            store(alpha, i, j, load(alpha, i, j) * scale)
    return alpha


@compiled
def _filled_up(rows: ndarray) -> ndarray:
    out = np.zeros((simd.rounded_up(len(rows)), rows.shape[1]), rows.dtype)
    _copy(rows, out)
    return out


@compiled
def _copy(source: ndarray, target: ndarray) -> None:
    """As many rows as both have."""
    given, written = source.ravel(), target.ravel()
    for k in range(min(len(given), len(written))):
        written[k] = given[k]


@compiled
def attend(query: ndarray, key: ndarray, value: ndarray, counts: ndarray, slope: float) -> ndarray:
    out = np.empty_like(value)
    for h in range(len(value)):
        stop = 0
        for nodes in counts:
            start, stop = stop, stop + nodes
            keys, values = _as_columns(key[h, start:stop]), _filled_up(value[h, start:stop])
            for first in range(start, stop, _BLOCK):
                last = min(first + _BLOCK, stop)
                alpha = _softmax(np.dot(query[h, first:last], keys), nodes, slope)
                np.dot(alpha, values, out[h, first:last])
    return out


@compiled
def attend_backward(
    grad: ndarray, query: ndarray, key: ndarray, value: ndarray, counts: ndarray, slope: float
) -> tuple[ndarray, ndarray, ndarray]:
    grad_query, grad_key = np.empty_like(query), np.empty_like(key)
    grad_value, zero = np.empty_like(value), full(grad, 0)
    for h in range(len(value)):
        stop = 0
        for nodes in counts:
            start, stop = stop, stop + nodes
            keys, values = _as_columns(key[h, start:stop]), _filled_up(value[h, start:stop])
            of_keys = np.zeros((len(values), len(keys)), grad.dtype)
            of_values = np.zeros_like(values)
            for first in range(start, stop, _BLOCK):
                last = min(first + _BLOCK, stop)
                scores = np.dot(query[h, first:last], keys)
                alpha, change = (
                    _softmax(scores, nodes, slope),
                    np.dot(grad[h, first:last], values.T),
                )
                for i in range(len(alpha)):
                    mean = zero
                    for j in range(0, nodes, LANES):
                        mean += load(alpha, i, j) * load(change, i, j)
                    mean = full(grad, total(mean))
                    for j in range(0, nodes, LANES):
                        part = load(alpha, i, j) * (load(change, i, j) - mean)
                        leaked = full(grad, slope) * part
                        store(change, i, j, if_less(zero, load(scores, i, j), part, leaked))
                np.dot(change, keys.T, grad_query[h, first:last])
                of_keys += np.dot(change.T, query[h, first:last])
                of_values += np.dot(alpha.T, grad[h, first:last])
            _copy(of_keys, grad_key[h, start:stop])
            _copy(of_values, grad_value[h, start:stop])
    return grad_query, grad_key, grad_value
