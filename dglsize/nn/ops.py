"""The primitives that every layer is written in.

Each is defined here with torch's own operators, which run on any device and never make the host
wait. On a CPU, where those spend their time on temporaries of one row an edge, `cpu.kernels`
computes the same function. A parameter may come with or without a leading axis of runs.
"""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec

import torch
from torch import Tensor
from torch.nn import functional

from dglsize.nn import dispatch, noise
from dglsize.nn.batch import Batch
from dglsize.nn.segments import Segments

P = ParamSpec("P")


def _with_cpu_kernel(definition: Callable[P, Tensor]) -> Callable[P, Tensor]:
    @functools.wraps(definition)
    def primitive(x: Tensor, *args: Any) -> Tensor:
        if not dispatch.has_kernel(x):
            return definition(x, *args)  # type: ignore[arg-type, call-arg]
        kernels = dispatch.compiled("kernels")
        return kernels.call(getattr(kernels, definition.__name__), (x, *args))

    return primitive  # type: ignore[return-value]


@_with_cpu_kernel
def linear(x: Tensor, weight: Tensor, bias: Tensor | None, runs: Segments, relu: bool, /) -> Tensor:
    """x W + b, and a ReLU if asked, where each run's rows meet its own W and b.

    Shapes: x [N, in], weight [runs, in, out], bias [runs, out]; result [N, out].
    """
    out = torch.bmm(_padded(x, runs), weight.reshape(len(runs), *weight.shape[-2:]))
    out = out if bias is None else out + bias.reshape(len(runs), 1, -1)
    out = out.flatten(0, 1).index_select(0, runs.slots)
    return out.relu() if relu else out


@_with_cpu_kernel
def propagate(x: Tensor, weights: Tensor, batch: Batch, /) -> Tensor:
    """out[i, h] = Σ weights[e, h] x[j] over the edges e from j to i, with heads side by side.

    Shapes: x [N, D], weights [E, heads]; result [N, heads * D].
    """
    messages = x.index_select(0, batch.src).unsqueeze(1) * weights.unsqueeze(2)
    return segment_sum(messages.flatten(1), batch.neighbours)


@_with_cpu_kernel
def endpoint_sum(x: Tensor, batch: Batch, /) -> Tensor:
    """out[e] = x[j, 0] + x[i, 1] for the edge e from j to i. Shapes: [N, 2] to [E, 1]."""
    return x[:, :1].index_select(0, batch.src) + x[:, 1:].index_select(0, batch.dst)


def head_scores(values: Tensor, attention: Tensor, runs: Segments, heads: int) -> Tensor:
    """[N, heads, 2]: each head's values times the two columns of its rows of `attention`."""
    head_of = torch.eye(heads, dtype=values.dtype, device=values.device)[:, None, :, None]
    by_head = attention.reshape(len(runs), heads, -1, 1, 2) * head_of
    return linear(values, by_head.flatten(3).flatten(1, 2), None, runs, False).view(-1, heads, 2)


@_with_cpu_kernel
def attend_over_edges(
    values: Tensor,
    attention: Tensor,
    bias: Tensor,
    batch: Batch,
    heads: int,
    slope: float,
    relu: bool,
    /,
) -> Tensor:
    """For each head, Σⱼ αᵢⱼ vⱼ + b with α = softmaxⱼ LeakyReLU(a·[vⱼ ‖ vᵢ]), and a ReLU if asked.

    Shapes: values [N, heads * D], attention [runs, heads * D, 2], bias [runs, heads * D].
    """
    as_source, as_target = head_scores(values, attention, batch.node_runs, heads).unbind(2)
    scores = as_source.index_select(0, batch.src) + as_target.index_select(0, batch.dst)
    alpha = segment_softmax(functional.leaky_relu(scores, slope), batch.neighbours)
    messages = values.index_select(0, batch.src).unflatten(1, (heads, -1)) * alpha.unsqueeze(2)
    out = segment_sum(messages.flatten(1), batch.neighbours)
    out = out + broadcast(bias.reshape(len(batch.node_runs), -1), batch.node_runs)
    return out.relu() if relu else out


@_with_cpu_kernel
def attend_within(
    query: Tensor, key: Tensor, value: Tensor, graphs: Segments, slope: float, /
) -> Tensor:
    """For each head, Σⱼ softmaxⱼ(LeakyReLU(qᵢ·kⱼ)) vⱼ over all nodes j of i's graph.

    Shapes: query and key [heads, N, K], value and result [heads, N, D].
    """
    queries, keys, values = (
        _padded(each.transpose(0, 1), graphs).transpose(1, 2) for each in (query, key, value)
    )
    scores = functional.leaky_relu(queries @ keys.transpose(2, 3), slope)
    padding = torch.arange(graphs.longest, device=value.device) >= graphs.counts.view(-1, 1, 1, 1)
    out = scores.masked_fill(padding, -torch.inf).softmax(3) @ values
    return out.transpose(0, 1).flatten(1, 2).index_select(1, graphs.slots)


@_with_cpu_kernel
def segment_softmax(x: Tensor, segments: Segments, /) -> Tensor:
    """The softmax of each column of x [rows, H] within each segment."""
    x = segments.shown(x, torch.finfo(x.dtype).min)
    powers = (x - broadcast(segment_max(x.detach(), segments), segments)).exp()
    # The sum is at least 1, but where a whole segment is hidden.
    return powers / broadcast(segment_sum(powers, segments).clamp(min=0.5), segments)


@_with_cpu_kernel
def segment_max(x: Tensor, segments: Segments, /) -> Tensor:
    """The maximum of each column of x [rows, H] within each segment."""
    x = segments.shown(x, torch.finfo(x.dtype).min)
    lowest = x.new_full((len(segments), x.shape[1]), -torch.inf)
    return lowest.scatter_reduce(0, segments.owner.unsqueeze(1).expand_as(x), x, "amax")


@_with_cpu_kernel
def segment_sum(x: Tensor, segments: Segments, /) -> Tensor:
    """The sum of each column of x [rows, H] within each segment."""
    return x.new_zeros(len(segments), x.shape[1]).index_add(0, segments.owner, segments.shown(x, 0))


def segment_mean(x: Tensor, segments: Segments) -> Tensor:
    """The mean of each column of x [rows, H] within each segment."""
    return segment_sum(x, segments) / segments.sizes


@_with_cpu_kernel
def segment_moments(x: Tensor, segments: Segments, /) -> Tensor:
    """[segments, 5, H]: each column's mean, and its central moments of orders 2 to 5."""
    mean = segment_mean(x, segments)
    centred = x - broadcast(mean, segments)
    return torch.stack([mean, *(segment_mean(centred**k, segments) for k in range(2, 6))], 1)


@_with_cpu_kernel
def broadcast(x: Tensor, segments: Segments, /) -> Tensor:
    """Each segment's row of x [segments, H], once for each of its rows."""
    return x.index_select(0, segments.owner)


@_with_cpu_kernel
def tanh_product(left: Tensor, right: Tensor, /) -> Tensor:
    """tanh(left) ⊙ tanh(right)"""
    return left.tanh() * right.tanh()


@_with_cpu_kernel
def dropout(x: Tensor, keys: Tensor, runs: Segments, share: float, /) -> Tensor:
    """Set a share of x [N, D] to zero and scale up the rest, with one key of `noise` a run."""
    first = keys.index_select(0, runs.owner) + runs.position * x.shape[1]
    draws = noise.scramble(first.unsqueeze(1) + torch.arange(x.shape[1], device=x.device))
    return x * ((draws >= int(share * noise.RANGE)).to(x.dtype) / (1 - share))


def _padded(x: Tensor, segments: Segments) -> Tensor:
    """x [rows, ...] as [segments, longest, ...], filled up with zeros."""
    empty = x.new_zeros(len(segments) * segments.longest, *x.shape[1:])
    return empty.index_copy(0, segments.slots, x).unflatten(0, (len(segments), -1))
