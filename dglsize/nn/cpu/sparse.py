"""Loops over the edges of a batch, and over segments, which `counts` gives by their lengths."""

import numpy as np
from numpy import ndarray

from dglsize.nn.cpu import simd
from dglsize.nn.cpu.simd import LANES, compiled, exp, full, if_less, load, spread, store, total


@compiled
def scatter(
    x: ndarray, weights: ndarray, src: ndarray, dst: ndarray, heads: int, out: ndarray
) -> None:
    """out[i, h] = Σ weights[e, h] x[src[e], h] where dst[e] = i, with one row a node and head.

    x has `heads` heads. Either side may have just one, which then serves for all.
    """
    if out.shape[1] % LANES == 0:
        out.ravel()[:] = 0
        _add_messages(x, weights, src, dst, heads, out)
        return
    sums = np.zeros((len(out), simd.rounded_up(out.shape[1])), out.dtype)  # part stores are slow
    _add_messages(x, weights, src, dst, heads, sums)
    for i in range(len(out)):
        for d in range(out.shape[1]):
            out[i, d] = sums[i, d]


@compiled
def _add_messages(
    x: ndarray, weights: ndarray, src: ndarray, dst: ndarray, heads: int, out: ndarray
) -> None:
    out_heads = len(out) * heads // len(x)
    if weights.shape[1] == 1:  # the common case, faster without the loop over heads
        for e in range(len(src)):
            simd.add_scaled(out, dst[e], spread(weights, e, 0), x, src[e])
        return
    for e in range(len(src)):
        for h in range(weights.shape[1]):
            j, i = src[e] * heads + min(h, heads - 1), dst[e] * out_heads + min(h, out_heads - 1)
            simd.add_scaled(out, i, spread(weights, e, h), x, j)


@compiled
def normalize(degrees: ndarray, src: ndarray, dst: ndarray, out: ndarray) -> None:
    scale = 1 / np.sqrt(degrees)
    for e in range(len(src)):
        out[e, 0] = scale[np.uint64(src[e])] * scale[np.uint64(dst[e])]


@compiled
def edge_dot(x: ndarray, y: ndarray, src: ndarray, dst: ndarray) -> ndarray:
    """out[e, h] = x[src[e]] · y[dst[e], h], where y has one row a node and head."""
    heads = len(y) // len(x)
    out = np.empty((len(src), heads), x.dtype)
    for e in range(len(src)):
        for h in range(heads):
            products = full(x, 0)
            for d in range(0, x.shape[1], LANES):
                products += load(x, src[e], d) * load(y, dst[e] * heads + h, d)
            out[e, h] = total(products)
    return out


@compiled
def endpoint_sum(x: ndarray, src: ndarray, dst: ndarray) -> ndarray:
    out = np.empty((len(src), 1), x.dtype)
    for e in range(len(src)):
        out[e, 0] = x[src[e], 0] + x[dst[e], 1]
    return out


@compiled
def endpoint_sum_backward(grad: ndarray, src: ndarray, dst: ndarray, nodes: int) -> ndarray:
    out = np.zeros((nodes, 2), grad.dtype)
    for e in range(len(src)):
        out[src[e], 0] += grad[e, 0]
        out[dst[e], 1] += grad[e, 0]
    return out


@compiled
def segment_sum(x: ndarray, counts: ndarray) -> ndarray:
    out, start = np.empty((len(counts), x.shape[1]), x.dtype), 0
    for segment, count in enumerate(counts):
        for d in range(0, x.shape[1], LANES):
            sums = full(x, 0)
            for row in range(start, start + count):
                sums += load(x, row, d)
            store(out, segment, d, sums)
        start += count
    return out


@compiled
def broadcast(x: ndarray, counts: ndarray) -> ndarray:
    out, start = np.empty((counts.sum(), x.shape[1]), x.dtype), 0
    for segment, count in enumerate(counts):
        if x.shape[1] == 1:
            out.ravel()[start : start + count] = x[segment, 0]
        else:
            for row in range(start, start + count):
                for d in range(0, x.shape[1], LANES):
                    store(out, row, d, load(x, segment, d))
        start += count
    return out


@compiled
def segment_max(x: ndarray, counts: ndarray) -> tuple[ndarray, ndarray]:
    """The maxima, and which row of its segment first reaches each. A NaN is passed on."""
    out, winner = np.empty((2, len(counts), x.shape[1]), x.dtype)
    start, zero = 0, full(x, 0)
    for segment, count in enumerate(counts):
        for d in range(0, x.shape[1], LANES):
            best, best_row, taint = load(x, start, d), zero, zero
            for row in range(count):
                values = load(x, start + row, d)
                best_row = if_less(best, values, full(x, row), best_row)
                best = if_less(best, values, values, best)
                # 0, unless it is NaN, which every comparison lets through.
                taint += if_less(zero, values, zero, simd.maximum(values, zero))
            store(out, segment, d, best + taint)
            store(winner, segment, d, best_row)
        start += count
    return out, winner


@compiled
def segment_max_backward(grad: ndarray, winner: ndarray, counts: ndarray) -> ndarray:
    out, start = np.empty((counts.sum(), grad.shape[1]), grad.dtype), 0
    for segment, count in enumerate(counts):
        out[start : start + count].ravel()[:] = 0
        for d in range(grad.shape[1]):
            out[start + int(winner[segment, d]), d] = grad[segment, d]
        start += count
    return out


@compiled
def segment_softmax(given: ndarray, counts: ndarray) -> ndarray:
    x, start = given.copy(), np.uint64(0)
    for count in counts:
        stop = start + np.uint64(count)
        for h in range(x.shape[1]):
            top = x[start, h]
            for row in range(start, stop):
                top = max(top, x[row, h])
            for row in range(start, stop):
                x[row, h] -= top
        start = stop
    flat = x.reshape(1, -1)
    for k in range(0, x.size, LANES):
        store(flat, 0, k, exp(load(flat, 0, k)))
    start = np.uint64(0)
    for count in counts:
        stop = start + np.uint64(count)
        for h in range(x.shape[1]):
            powers = x.dtype.type(0)
            for row in range(start, stop):
                powers += x[row, h]
            scale = x.dtype.type(1) / powers
            for row in range(start, stop):
                x[row, h] *= scale
        start = stop
    return x


@compiled
def segment_softmax_backward(grad: ndarray, softmax: ndarray, counts: ndarray) -> ndarray:
    out, start = np.empty_like(grad), np.uint64(0)
    for count in counts:
        stop = start + np.uint64(count)
        for h in range(grad.shape[1]):
            mean = grad.dtype.type(0)
            for row in range(start, stop):
                mean += grad[row, h] * softmax[row, h]
            for row in range(start, stop):
                out[row, h] = softmax[row, h] * (grad[row, h] - mean)
        start = stop
    return out


@compiled
def cut(
    chosen: ndarray,
    node_bounds: ndarray,
    edge_bounds: ndarray,
    degrees: ndarray,
    src: ndarray,
    dst: ndarray,
) -> tuple[ndarray, ndarray, ndarray, ndarray, ndarray]:
    """The chosen graphs' nodes, edges and degrees, and the edges' ends in the new numbering."""
    node = edge = 0
    for graph in chosen:
        node += node_bounds[graph + 1] - node_bounds[graph]
        edge += edge_bounds[graph + 1] - edge_bounds[graph]
    nodes, new_degrees = np.empty((2, node), np.int64)
    edges, new_src, new_dst = np.empty((3, edge), np.int64)
    node = edge = 0
    for graph in chosen:
        shift = node - node_bounds[graph]
        for old in range(edge_bounds[graph], edge_bounds[graph + 1]):
            given, new = np.uint64(old), np.uint64(edge)
            edges[new], new_src[new], new_dst[new] = old, src[given] + shift, dst[given] + shift
            edge += 1
        for old in range(node_bounds[graph], node_bounds[graph + 1]):
            nodes[np.uint64(node)], new_degrees[np.uint64(node)] = old, degrees[np.uint64(old)]
            node += 1
    return nodes, edges, new_degrees, new_src, new_dst
