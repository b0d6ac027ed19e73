"""The primitives of `ops` on a CPU, each with its derivative."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function
from torch.autograd.function import once_differentiable

from dglsize.errors import InputError
from dglsize.nn import loops
from dglsize.nn.batch import Batch, Segments

Gradients = tuple[Tensor | None, ...]


def _array(x: Tensor) -> np.ndarray:
    return np.ascontiguousarray(x.numpy(force=True))


def _check_rows(x: Tensor, expected: int) -> None:
    # The compiled loops do not check their bounds.
    if x.shape[0] != expected:
        raise InputError(f"Got {len(x)} rows of features where the graph calls for {expected}.")


class Linear(Function):
    """One product a run, on exactly its rows, so that no run feels its stack in its rounding."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, bounds: np.ndarray, relu: bool
    ) -> Tensor:
        _check_rows(x, bounds[-1])
        if x.shape[1:] != weight.shape[1:2] or x.dtype != weight.dtype:
            raise InputError(
                f"The layer takes {weight.shape[1]} features of {weight.dtype} a row, "
                f"not the shape {tuple(x.shape)} of {x.dtype}."
            )
        out = x.new_empty(x.shape[0], weight.shape[2])
        outputs = out.numpy()
        shift = outputs[:0] if bias is None else _array(bias)
        loops.linear(_array(x), _array(weight), shift, bounds, relu, outputs)
        ctx.save_for_backward(x, weight, out if relu else None)
        ctx.bounds, ctx.bias_shape = bounds, None if bias is None else bias.shape
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> Gradients:
        x, weight, rectified = ctx.saved_tensors
        grads = _array(grad)
        unused = grads[:0]
        grad_x = x.new_empty(x.shape) if ctx.needs_input_grad[0] else None
        grad_weight = x.new_empty(weight.shape)
        grad_bias = x.new_empty(ctx.bias_shape) if ctx.needs_input_grad[2] else None
        loops.linear_backward(
            grads,
            _array(x),
            _array(weight),
            unused if rectified is None else _array(rectified),
            ctx.bounds,
            unused if grad_x is None else grad_x.numpy(),
            grad_weight.numpy(),
            unused if grad_bias is None else grad_bias.numpy(),
        )
        return grad_x, grad_weight, grad_bias, None, None


class Propagate(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weights: Tensor, batch: Batch) -> Tensor:
        _check_rows(x, len(batch.neighbours))
        ctx.batch, ctx.width = batch, (0,) * x.shape[-1]
        out = x.new_empty(x.shape[0], weights.shape[1] * x.shape[-1])
        inputs, outputs = _by_head(x, ctx.width), _by_head(out, ctx.width)
        loops.scatter(inputs, _array(weights), batch.src, batch.dst, outputs, ctx.width)
        ctx.save_for_backward(x, weights)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> Gradients:
        (x, weights), width = ctx.saved_tensors, ctx.width
        src, dst, grads = ctx.batch.src, ctx.batch.dst, _by_head(grad, width)
        grad_x = grad_weights = None
        if ctx.needs_input_grad[0]:
            grad_x = x.new_empty(x.shape)
            loops.scatter(grads, _array(weights), dst, src, _by_head(grad_x, width), width)
        if ctx.needs_input_grad[1]:
            grad_weights = weights.new_empty(weights.shape)
            loops.edge_dot(_by_head(x, width), grads, src, dst, grad_weights.numpy(), width)
        return grad_x, grad_weights, None


def _by_head(x: Tensor, width: loops.Width) -> np.ndarray:
    return _array(x).reshape(x.shape[0], -1, len(width))


class EndpointSum(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, batch: Batch) -> Tensor:
        _check_rows(x, len(batch.neighbours))
        out = x.new_empty(len(batch.src), x.shape[2])
        loops.endpoint_sum(_array(x), batch.src, batch.dst, out.numpy())
        ctx.batch, ctx.shape = batch, x.shape
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> Gradients:
        out = grad.new_zeros(ctx.shape)
        loops.endpoint_sum_backward(_array(grad), ctx.batch.src, ctx.batch.dst, out.numpy())
        return out, None


class SegmentSoftmax(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, segments: Segments) -> Tensor:
        _check_rows(x, segments.bounds[-1])
        out = x.new_empty(x.shape)
        loops.subtract_segment_max(_array(x), segments.bounds, out.numpy())
        loops.normalize_segments(out.exp_().numpy(), segments.bounds)
        ctx.save_for_backward(out)
        ctx.bounds = segments.bounds
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> Gradients:
        (softmax,) = ctx.saved_tensors
        out = grad.new_empty(grad.shape)
        loops.segment_softmax_backward(_array(grad), _array(softmax), ctx.bounds, out.numpy())
        return out, None


class SegmentMax(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, segments: Segments) -> Tensor:
        _check_rows(x, segments.bounds[-1])
        out = x.new_empty(len(segments), x.shape[1])
        ctx.winner, ctx.shape = torch.empty(out.shape, dtype=torch.int32), x.shape
        loops.segment_max(_array(x), segments.bounds, out.numpy(), ctx.winner.numpy())
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> Gradients:
        return grad.new_zeros(ctx.shape).scatter_(0, ctx.winner.long(), grad), None


KERNELS: dict[str, type[Function]] = {
    "linear": Linear,
    "propagate": Propagate,
    "endpoint_sum": EndpointSum,
    "segment_softmax": SegmentSoftmax,
    "segment_max": SegmentMax,
}
