"""The five primitives that every layer is written in.

Each is defined here with torch's own operators, which run on any device. On a CPU, where those
spend their time on temporaries of one row an edge, `kernels` computes the same function.
"""

import functools
from collections.abc import Callable
from typing import ParamSpec

import numpy as np
import torch
from torch import Tensor

from dglsize.data.graphs import ranges
from dglsize.nn.batch import Batch, Segments

P = ParamSpec("P")


def has_kernel(x: Tensor) -> bool:
    """Whether the compiled kernels can take `x`."""
    return x.is_cpu and x.dtype in (torch.float32, torch.float64)


def _with_cpu_kernel(definition: Callable[P, Tensor]) -> Callable[P, Tensor]:
    @functools.cache
    def kernel() -> Callable[..., Tensor]:
        from dglsize.nn import kernels  # a GPU run has no need of Numba

        return kernels.KERNELS[definition.__name__].apply

    @functools.wraps(definition)
    def primitive(*args: P.args, **kwargs: P.kwargs) -> Tensor:
        x = args[0]
        assert isinstance(x, Tensor)
        return (kernel() if has_kernel(x) else definition)(*args, **kwargs)

    return primitive


def _index(array: np.ndarray, x: Tensor) -> Tensor:
    return torch.from_numpy(array).to(x.device)


@_with_cpu_kernel
def linear(
    x: Tensor, weight: Tensor, bias: Tensor | None, runs: np.ndarray, relu: bool, /
) -> Tensor:
    """x W + b, and a ReLU if asked, where rows `runs[r]` to `runs[r + 1]` use run r's W and b.

    Shapes: x [N, in], weight [runs, in, out], bias [runs, out]; result [N, out].
    """
    rows = np.diff(runs)
    real = _index(ranges(np.arange(len(rows)) * rows.max(), rows), x)
    padded = x.new_zeros(len(rows) * rows.max(), x.shape[1]).index_copy(0, real, x)
    out = torch.bmm(padded.view(len(rows), -1, x.shape[1]), weight)
    out = out if bias is None else out + bias.unsqueeze(1)
    out = out.flatten(0, 1).index_select(0, real)
    return out.relu() if relu else out


@_with_cpu_kernel
def propagate(x: Tensor, weights: Tensor, batch: Batch, /) -> Tensor:
    """out[i, h] = Σ weights[e, h] x[j, h] over the edges e from j to i, with heads side by side.

    Shapes: x [N, heads, D], or [N, D] for all heads; weights [E, heads]; result [N, heads * D].
    """
    sources = x.index_select(0, _index(batch.src, x)).view(len(batch.src), -1, x.shape[-1])
    return _segment_sum((sources * weights.unsqueeze(2)).flatten(1), batch.neighbours)


@_with_cpu_kernel
def endpoint_sum(x: Tensor, batch: Batch, /) -> Tensor:
    """out[e] = x[j, 0] + x[i, 1] for the edge e from j to i. Shapes: [N, 2, H] to [E, H]."""
    return x[_index(batch.src, x), 0] + x[_index(batch.dst, x), 1]


@_with_cpu_kernel
def segment_softmax(x: Tensor, segments: Segments, /) -> Tensor:
    """The softmax of each column of x [rows, H] within each segment."""
    owner = _index(segments.owner, x)
    powers = (x - segment_max(x.detach(), segments)[owner]).exp()
    return powers / _segment_sum(powers, segments)[owner]


@_with_cpu_kernel
def segment_max(x: Tensor, segments: Segments, /) -> Tensor:
    """The maximum of each column of x [rows, H] within each segment."""
    owner = _index(segments.owner, x).unsqueeze(1).expand_as(x)
    lowest = x.new_full((len(segments), x.shape[1]), -torch.inf)
    return lowest.scatter_reduce(0, owner, x, "amax")


def _segment_sum(x: Tensor, segments: Segments) -> Tensor:
    return x.new_zeros(len(segments), *x.shape[1:]).index_add(0, _index(segments.owner, x), x)
