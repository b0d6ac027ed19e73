"""GAT's attention over the edges, node by node.

Values come with one row a node and head, the attention vectors as [runs, 2, heads, D], and the
biases as [runs, heads, D]. A node's scores, and an edge's weights, have the heads in their lanes.
"""

import numpy as np
from numpy import ndarray

from dglsize.nn.cpu import simd
from dglsize.nn.cpu.simd import LANES, compiled, full, if_less, load, spread, store, total

Graph = tuple[ndarray, ndarray, ndarray]  # the edges' sources, the degrees, each run's node count


@simd.inlined
def _weigh(
    scores: ndarray, i: int, src: ndarray, first: int, degree: int, slope: float, alpha: ndarray
) -> None:
    """Write the weights of node i's edges to the first rows of `alpha`."""
    for h in range(0, alpha.shape[1], LANES):
        own, top, powers = load(scores, 2 * i + 1, h), full(alpha, -np.inf), full(alpha, 0)
        for k in range(degree):
            score = load(scores, 2 * src[first + k], h) + own
            score = simd.maximum(score, full(alpha, slope) * score)
            top = simd.maximum(score, top)
            store(alpha, k, h, score)
        for k in range(degree):
            power = simd.exp(load(alpha, k, h) - top)
            powers += power
            store(alpha, k, h, power)
        scale = full(alpha, 1) / powers
        for k in range(degree):
            store(alpha, k, h, load(alpha, k, h) * scale)


@compiled
def attend(
    values: ndarray, attention: ndarray, bias: ndarray, graph: Graph, slope: float, relu: bool
) -> tuple[ndarray, ndarray, ndarray]:
    """The output, the weights α [edges, heads], and the nodes' scores.

    A node has two rows of scores: as a source, and as a destination.
    """
    (src, degrees, counts), (heads, width) = graph, attention.shape[2:]
    out, floor = np.empty_like(values), full(values, 0 if relu else -np.inf)
    scores = np.zeros((2 * len(degrees), simd.rounded_up(heads)), values.dtype)
    weights = np.empty((len(src), heads), values.dtype)
    alpha, start, first = np.empty((degrees.max(), scores.shape[1]), values.dtype), 0, 0
    for run, count in enumerate(counts):
        source, target, shift = attention[run, 0], attention[run, 1], bias[run]
        for i in range(start, start + count):
            for h in range(heads):
                left = right = full(values, 0)
                for d in range(0, width, LANES):
                    row = load(values, i * heads + h, d)
                    left += row * load(source, h, d)
                    right += row * load(target, h, d)
                scores[2 * i, h], scores[2 * i + 1, h] = total(left), total(right)
        for i in range(start, start + count):
            degree = degrees[i]
            _weigh(scores, i, src, first, degree, slope, alpha)
            for h in range(heads):
                for k in range(degree):
                    weights[np.uint64(first + k), h] = alpha[k, h]
                for d in range(0, width, LANES):
                    sums = load(shift, h, d)
                    for k in range(degree):
                        j = src[np.uint64(first + k)]
                        sums += spread(alpha, k, h) * load(values, j * heads + h, d)
                    store(out, i * heads + h, d, simd.maximum(sums, floor))
            first += degree
        start += count
    return out, weights, scores


@compiled
def attend_backward(
    grad: ndarray,
    rectified: ndarray,
    values: ndarray,
    attention: ndarray,
    alpha: ndarray,
    scores: ndarray,
    graph: Graph,
    slope: float,
) -> tuple[ndarray, ndarray, ndarray]:
    """The gradients of the values, attention and bias. `rectified` is the output, or empty."""
    (src, degrees, counts), (heads, width) = graph, attention.shape[2:]
    grad_values, grad_scores = np.empty_like(values), np.zeros_like(scores)
    grad_attention = np.zeros_like(attention)
    grad_bias = np.zeros((len(counts), heads, width), values.dtype)
    grad_alpha = np.zeros((degrees.max(), scores.shape[1]), values.dtype)
    passed = np.empty((heads, simd.rounded_up(width)), values.dtype)
    zero, start, first = full(values, 0), 0, 0
    for run, count in enumerate(counts):
        grad_values[start * heads : (start + count) * heads].ravel()[:] = 0
        shift = grad_bias[run]
        for i in range(start, start + count):
            degree = degrees[i]
            for h in range(heads):
                for d in range(0, width, LANES):
                    given = load(grad, i * heads + h, d)
                    if len(rectified):
                        given = if_less(zero, load(rectified, i * heads + h, d), given, zero)
                    store(passed, h, d, given)
                    store(shift, h, d, load(shift, h, d) + given)
            for k in range(degree):
                j = src[first + k] * heads
                for h in range(heads):
                    weight, products = spread(alpha, first + k, h), zero
                    for d in range(0, width, LANES):
                        given = load(passed, h, d)
                        products += given * load(values, j + h, d)
                        store(grad_values, j + h, d, load(grad_values, j + h, d) + weight * given)
                    grad_alpha[k, h] = total(products)
            for h in range(0, heads, LANES):
                own, mean, sums = load(scores, 2 * i + 1, h), zero, zero
                for k in range(degree):
                    mean += load(alpha, first + k, h) * load(grad_alpha, k, h)
                for k in range(degree):
                    j = 2 * src[first + k]
                    change = load(alpha, first + k, h) * (load(grad_alpha, k, h) - mean)
                    leaked = full(values, slope) * change
                    change = if_less(zero, load(scores, j, h) + own, change, leaked)
                    store(grad_scores, j, h, load(grad_scores, j, h) + change)
                    sums += change
                store(grad_scores, 2 * i + 1, h, sums)
            first += degree
        source, target = attention[run, 0], attention[run, 1]
        of_source, of_target = grad_attention[run, 0], grad_attention[run, 1]
        for i in range(start, start + count):
            for h in range(heads):
                left, right = spread(grad_scores, 2 * i, h), spread(grad_scores, 2 * i + 1, h)
                for d in range(0, width, LANES):
                    row, change = (
                        load(values, i * heads + h, d),
                        load(grad_values, i * heads + h, d),
                    )
                    change += left * load(source, h, d) + right * load(target, h, d)
                    store(grad_values, i * heads + h, d, change)
                    store(of_source, h, d, load(of_source, h, d) + left * row)
                    store(of_target, h, d, load(of_target, h, d) + right * row)
        start += count
    return grad_values, grad_attention, grad_bias
