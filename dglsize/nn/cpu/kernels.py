"""The primitives of `ops` on NumPy arrays, each with its derivative, and their tie to autograd."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor
from torch.autograd import Function

from dglsize.errors import InputError
from dglsize.nn.batch import Batch
from dglsize.nn.cpu import dense, edge_attention, graph_attention, moments, sparse
from dglsize.nn.segments import Segments


class Result(NamedTuple):
    """An output, its derivative, and the arrays that must not change before that is called.

    The derivative takes the output's gradient, and for each argument whether its own is needed.
    It returns those of the leading arguments.
    """

    out: ndarray
    derivative: Callable[[ndarray, Sequence[bool]], Sequence[ndarray | None]]
    kept: tuple[ndarray, ...] = ()


def call(kernel: Callable[..., Result], args: Sequence[Any]) -> Tensor:
    """Run a kernel on tensors, and tie its derivative to those that need a gradient."""
    arrays = [_array(each) if isinstance(each, Tensor) else each for each in args]
    result = kernel(*arrays)
    needed = [isinstance(each, Tensor) and each.requires_grad for each in args]
    if not torch.is_grad_enabled() or not any(needed):
        return torch.from_numpy(result.out)
    kept = set(map(id, result.kept))
    inputs = [each for each, array in zip(args, arrays, strict=True) if id(array) in kept]
    return _Tie.apply((result, needed, inputs, id(result.out) in kept), *compress(args, needed))


class _Tie(Function):
    @staticmethod
    def forward(
        ctx: Any, call: tuple[Result, list[bool], list[Tensor], bool], *_: Tensor
    ) -> Tensor:
        result, ctx.needed, inputs, keeps_output = call
        out, ctx.derivative = torch.from_numpy(result.out), result.derivative
        ctx.save_for_backward(*inputs, out if keeps_output else None)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled() and grad.requires_grad:
            raise RuntimeError("On a CPU, dglsize's layers have first derivatives only.")
        ctx.saved_tensors  # noqa: B018  (fails if one was changed in place)
        gradients = ctx.derivative(_array(grad), ctx.needed)
        return None, *map(torch.from_numpy, compress(gradients, ctx.needed))


def _array(x: Tensor) -> ndarray:
    return np.ascontiguousarray(x.detach().numpy())


def _check_rows(x: ndarray, expected: int) -> None:
    # The compiled loops do not check their bounds.
    if x.ndim < 2 or len(x) != expected:
        raise InputError(f"Got {len(x)} rows of features where the graph calls for {expected}.")


def linear(x: ndarray, weight: ndarray, bias: ndarray | None, runs: Segments, relu: bool) -> Result:
    _check_rows(x, runs.rows)
    if x.shape[1:] != weight.shape[-2:-1] or x.dtype != weight.dtype:
        raise InputError(
            f"The layer takes {weight.shape[-2]} features of {weight.dtype} a row, "
            f"not the shape {x.shape} of {x.dtype}."
        )
    counts, weights = runs.on_host, weight.reshape(len(runs), *weight.shape[-2:])
    biases = x[:0] if bias is None else bias.reshape(len(runs), -1)
    out = dense.linear(x, weights, biases, counts, relu)

    def derivative(grad: ndarray, needed: Sequence[bool]) -> Sequence[ndarray | None]:
        of_x, of_weight, of_bias = dense.linear_backward(
            grad, x, weights, out if relu else out[:0], counts, needed[0], needed[2]
        )
        of_bias = of_bias if bias is None else of_bias.reshape(bias.shape)
        return of_x, of_weight.reshape(weight.shape), of_bias

    return Result(out, derivative, (x, weight, out) if relu else (x, weight))


def propagate(x: ndarray, weights: ndarray, batch: Batch) -> Result:
    _check_rows(x, batch.graphs.rows)
    (nodes, width), src, dst = x.shape, batch.src.numpy(), batch.dst.numpy()
    out = np.empty((nodes, weights.shape[1] * width), x.dtype)
    sparse.scatter(x, weights, src, dst, 1, out.reshape(-1, width))

    def derivative(grad: ndarray, needed: Sequence[bool]) -> Sequence[ndarray | None]:
        grad, of_x = grad.reshape(-1, width), np.empty_like(x)
        if needed[0]:
            sparse.scatter(grad, weights, dst, src, weights.shape[1], of_x)
        return of_x, sparse.edge_dot(x, grad, src, dst) if needed[1] else None

    return Result(out, derivative, (x, weights))


def endpoint_sum(x: ndarray, batch: Batch) -> Result:
    ends, nodes = (batch.src.numpy(), batch.dst.numpy()), batch.graphs.rows
    return Result(
        sparse.endpoint_sum(x, *ends),
        lambda grad, _: [sparse.endpoint_sum_backward(grad, *ends, nodes)],
    )


def attend_over_edges(
    values: ndarray,
    attention: ndarray,
    bias: ndarray,
    batch: Batch,
    heads: int,
    slope: float,
    relu: bool,
) -> Result:
    runs, width = len(batch.node_runs), values.shape[1] // heads
    rows = values.reshape(-1, width)
    vectors = np.ascontiguousarray(attention.reshape(runs, heads, width, 2).transpose(0, 3, 1, 2))
    graph = batch.src.numpy(), batch.neighbours.on_host, batch.node_runs.on_host
    biases = bias.reshape(runs, heads, width)
    by_head, alpha, scores = edge_attention.attend(rows, vectors, biases, graph, slope, relu)
    out = by_head.reshape(values.shape)

    def derivative(grad: ndarray, _: Sequence[bool]) -> Sequence[ndarray]:
        rectified = by_head if relu else by_head[:0]
        of_values, of_vectors, of_bias = edge_attention.attend_backward(
            grad.reshape(rows.shape), rectified, rows, vectors, alpha, scores, graph, slope
        )
        of_attention = of_vectors.transpose(0, 2, 3, 1).reshape(attention.shape)
        return of_values.reshape(values.shape), of_attention, of_bias.reshape(bias.shape)

    return Result(out, derivative, (values, out) if relu else (values,))


def attend_within(
    query: ndarray, key: ndarray, value: ndarray, graphs: Segments, slope: float
) -> Result:
    inputs = query, key, value, graphs.on_host, slope
    return Result(
        graph_attention.attend(*inputs),
        lambda grad, _: graph_attention.attend_backward(grad, *inputs),
        (query, key, value),
    )


def segment_softmax(x: ndarray, segments: Segments) -> Result:
    _check_rows(x, segments.rows)
    counts = segments.on_host
    out = sparse.segment_softmax(x, counts)
    return Result(out, lambda grad, _: [sparse.segment_softmax_backward(grad, out, counts)], (out,))


def segment_max(x: ndarray, segments: Segments) -> Result:
    _check_rows(x, segments.rows)
    counts = segments.on_host
    out, winner = sparse.segment_max(x, counts)
    return Result(out, lambda grad, _: [sparse.segment_max_backward(grad, winner, counts)])


def segment_sum(x: ndarray, segments: Segments) -> Result:
    _check_rows(x, segments.rows)
    counts = segments.on_host
    return Result(sparse.segment_sum(x, counts), lambda grad, _: [sparse.broadcast(grad, counts)])


def segment_moments(x: ndarray, segments: Segments) -> Result:
    _check_rows(x, segments.rows)
    counts = segments.on_host
    rows = moments.moments(x, counts)
    out = rows.reshape(len(counts), -1, x.shape[1])

    def derivative(grad: ndarray, _: Sequence[bool]) -> Sequence[ndarray]:
        return [moments.moments_backward(grad.reshape(rows.shape), x, rows, counts)]

    return Result(out, derivative, (x, out))


def broadcast(x: ndarray, segments: Segments) -> Result:
    _check_rows(x, len(segments))
    counts = segments.on_host
    return Result(sparse.broadcast(x, counts), lambda grad, _: [sparse.segment_sum(grad, counts)])


def tanh_product(left: ndarray, right: ndarray) -> Result:
    flat = left.reshape(1, -1), right.reshape(1, left.size)

    def derivative(grad: ndarray, _: Sequence[bool]) -> Sequence[ndarray]:
        both = dense.tanh_product_backward(grad.reshape(1, -1), *flat)
        return [each.reshape(left.shape) for each in both]

    return Result(dense.tanh_product(*flat).reshape(left.shape), derivative, (left, right))


def dropout(x: ndarray, keys: ndarray, runs: Segments, share: float) -> Result:
    _check_rows(x, runs.rows)
    stream = keys, runs.on_host, share
    return Result(dense.dropout(x, *stream), lambda grad, _: [dense.dropout(grad, *stream)])
