"""One layer of each backbone, as `layer(batch, x, initial)`; `initial` is the first layer's x.

A parameter has its usual shape in a lone model, and one more leading axis in a stack of runs.
It meets the data only through `ops`, which keeps the runs apart.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from dglsize.errors import InputError
from dglsize.nn import ops
from dglsize.nn.batch import Batch
from dglsize.nn.segments import Segments


def _uniform(bound: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


def _glorot_bound(inputs: int, outputs: int) -> float:
    return math.sqrt(6 / (inputs + outputs))


class Linear(nn.Module):
    """x W + b with each run's own W [inputs, outputs], initialised as `torch.nn.Linear` is.

    Given `bound`, W starts from U(−bound, bound) and b from zero.
    """

    def __init__(
        self, inputs: int, outputs: int, bias: bool = True, bound: float | None = None
    ) -> None:
        super().__init__()
        self.weight = _uniform(bound or inputs**-0.5, inputs, outputs)
        self.bias = _uniform(0 if bound else inputs**-0.5, outputs) if bias else None

    def forward(self, x: Tensor, runs: Segments, relu: bool = False) -> Tensor:
        return ops.linear(x, self.weight, self.bias, runs, relu)

    def extra_repr(self) -> str:
        return f"{self.weight.shape[-2]}, {self.weight.shape[-1]}, bias={self.bias is not None}"


class Dropout(nn.Module):
    """Dropout from each run's own stream. `use` tells apart the places in a model that draw."""

    def __init__(self, share: float, use: int) -> None:
        super().__init__()
        self.share, self.use = share, use

    def forward(self, batch: Batch, x: Tensor, runs: Segments) -> Tensor:
        if not self.training or not self.share:
            return x
        return ops.dropout(x, batch.keys(self.use), runs, self.share)


class Layer(nn.Module):
    """A layer that ends in a ReLU, unless `relu` is switched off."""

    relu = True


class MLPLayer(Layer):
    """ReLU(x W + b): the edges play no part."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = Linear(inputs, outputs)

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        return self.linear(x, batch.node_runs, self.relu)


class GCNLayer(Layer):
    """ReLU(T x W + b), with T = (D + I)^-½ (A + I) (D + I)^-½: on a complete graph, the mean."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = Linear(inputs, outputs, bound=_glorot_bound(inputs, outputs))

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        if batch.complete:
            by_graph = self.linear(ops.segment_mean(x, batch.graphs), batch.graph_runs, self.relu)
            return ops.broadcast(by_graph, batch.graphs)
        x = ops.propagate(x, batch.normalized_adjacency(x.dtype), batch)
        return self.linear(x, batch.node_runs, self.relu)


class GINLayer(Layer):
    """ReLU(((1 + ε) xᵢ + Σⱼ xⱼ) W + b), with a trainable ε that starts from U(0, 1)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = Linear(inputs, outputs)
        self.epsilon = Linear(1, 1, bias=False)
        nn.init.uniform_(self.epsilon.weight, 0, 1)

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        epsilon = self.epsilon.weight.view(-1, 1)
        if batch.complete:
            sums = ops.broadcast(ops.segment_sum(x, batch.graphs), batch.graphs)
            x = sums.addcmul(ops.broadcast(epsilon, batch.node_runs), x)
        else:
            x = ops.propagate(x, 1 + ops.broadcast(epsilon, batch.edge_runs) * batch.is_loop, batch)
        return self.linear(x, batch.node_runs, self.relu)


class GATLayer(Layer):
    """ReLU(Σⱼ αᵢⱼ xⱼ W + b) for each head, with α = softmaxⱼ LeakyReLU(a·[xⱼW ‖ xᵢW])."""

    slope = 0.2

    def __init__(self, inputs: int, outputs: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.linear = Linear(inputs, outputs, bound=_glorot_bound(inputs, outputs))
        # Column 0 scores a node as a source, column 1 as a destination.
        self.attention = _uniform(_glorot_bound(heads, outputs // heads), outputs, 2)

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        runs, bias = batch.node_runs, self.linear.bias
        assert bias is not None
        values = ops.linear(x, self.linear.weight, None, runs, False)
        if not batch.complete:
            return ops.attend_over_edges(
                values, self.attention, bias, batch, self.heads, self.slope, self.relu
            )
        # sⱼ + tᵢ is the product of the query (1, tᵢ) and the key (sⱼ, 1).
        scores = ops.head_scores(values, self.attention, runs, self.heads).transpose(0, 1)
        query = functional.pad(scores[..., 1:], (1, 0), value=1)
        key = functional.pad(scores[..., :1], (0, 1), value=1)
        out = ops.attend_within(query, key, by_head(values, self.heads), batch.graphs, self.slope)
        out = side_by_side(out) + ops.broadcast(bias.view(len(runs), -1), runs)
        return out.relu_() if self.relu else out


def by_head(x: Tensor, heads: int) -> Tensor:
    """[N, heads * D] as [heads, N, D]."""
    return x.unflatten(1, (heads, -1)).transpose(0, 1)


def side_by_side(x: Tensor) -> Tensor:
    """[heads, N, D] as [N, heads * D]."""
    return x.transpose(0, 1).flatten(1)


class FAGCNLayer(nn.Module):
    """ε h⁰ᵢ + Σⱼ tanh(g·[xⱼ ‖ xᵢ]) xⱼ / √(dᵢ dⱼ)."""

    def __init__(self, width: int, epsilon: float) -> None:
        super().__init__()
        self.gate = Linear(width, 2, bias=False)
        self.epsilon = epsilon

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        gate = ops.endpoint_sum(self.gate(x, batch.node_runs), batch).tanh()
        x = ops.propagate(x, gate * batch.normalized_adjacency(x.dtype), batch)
        return x.add(initial, alpha=self.epsilon)


class GNNML3Layer(nn.Module):
    """[ReLU(Σₛ Cₛ x Wₛ + b) ‖ tanh(x Wₐ + bₐ) ⊙ tanh(x W_b + b_b)], with learned supports Cₛ.

    Each entry's vector e of spectral supports becomes ReLU(W₄ [ReLU(W₁e) ‖ tanh(W₂e) ⊙ tanh(W₃e)]).
    """

    def __init__(self, inputs: int, convolved: int, gated: int, supports: int) -> None:
        super().__init__()
        self.edge_plain = Linear(supports, 2 * supports, bias=False)
        self.edge_gated = _TanhProduct(supports, 2 * supports, bias=False)
        self.edge_mix = Linear(4 * supports, supports, bias=False)
        self.convolve = Linear(supports * inputs, convolved, bound=_glorot_bound(inputs, convolved))
        self.gated = _TanhProduct(inputs, gated, bias=True)

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        if "supports" not in batch.edata:
            raise InputError("GNNML3 needs graphs that went through transforms.SpectralSupports.")
        supports, edges = batch.edata["supports"].to(x), batch.edge_runs
        hidden = [self.edge_plain(supports, edges, relu=True), self.edge_gated(supports, edges)]
        supports = self.edge_mix(torch.cat(hidden, 1), edges, relu=True)
        convolved = self.convolve(ops.propagate(x, supports, batch), batch.node_runs, relu=True)
        return torch.cat([convolved, self.gated(x, batch.node_runs)], 1)


class _TanhProduct(nn.Module):
    def __init__(self, inputs: int, outputs: int, bias: bool) -> None:
        super().__init__()
        self.left, self.right = Linear(inputs, outputs, bias), Linear(inputs, outputs, bias)

    def forward(self, x: Tensor, runs: Segments) -> Tensor:
        return ops.tanh_product(self.left(x, runs), self.right(x, runs))
