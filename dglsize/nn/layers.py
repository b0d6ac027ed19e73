"""One layer of each backbone, as `layer(batch, x, initial)`; `initial` is the first layer's x.

A parameter has its usual shape in a lone model, and one more leading axis in a stack of runs.
It meets the data only through `ops.linear`, which keeps the runs apart.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dglsize.errors import InputError
from dglsize.nn import ops
from dglsize.nn.batch import Batch, like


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

    def forward(self, x: Tensor, runs: np.ndarray, relu: bool = False) -> Tensor:
        weight, bias = self.weight, self.bias
        if weight.dim() == 2:
            return ops.linear(x, weight[None], None if bias is None else bias[None], runs, relu)
        return ops.linear(x, weight, bias, runs, relu)

    def extra_repr(self) -> str:
        return f"{self.weight.shape[-2]}, {self.weight.shape[-1]}, bias={self.bias is not None}"


class MLPLayer(nn.Module):
    """ReLU(x W + b): the edges play no part."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = Linear(inputs, outputs)

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        return self.linear(x, batch.node_runs, relu=True)


class GCNLayer(nn.Module):
    """ReLU(T x W + b), with T = (D + I)^-½ (A + I) (D + I)^-½."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = Linear(inputs, outputs, bound=_glorot_bound(inputs, outputs))

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        x = ops.propagate(x, like(batch.normalized_adjacency, x), batch)
        return self.linear(x, batch.node_runs, relu=True)


class GINLayer(nn.Module):
    """ReLU(((1 + ε) xᵢ + Σⱼ xⱼ) W + b), with a trainable ε that starts from U(0, 1)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = Linear(inputs, outputs)
        self.epsilon = Linear(1, 1, bias=False)
        nn.init.uniform_(self.epsilon.weight, 0, 1)

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        is_loop = like((batch.src == batch.dst)[:, None], x)
        x = ops.propagate(x, 1 + self.epsilon(is_loop, batch.edge_runs), batch)
        return self.linear(x, batch.node_runs, relu=True)


class GATLayer(nn.Module):
    """ReLU(Σⱼ αᵢⱼ xⱼ W + b) for each head, with α = softmaxⱼ LeakyReLU(a·[xⱼW ‖ xᵢW])."""

    head_of: Tensor

    def __init__(self, inputs: int, outputs: int, heads: int) -> None:
        super().__init__()
        self.heads, width = heads, outputs // heads
        self.linear = Linear(inputs, outputs, bound=_glorot_bound(inputs, outputs))
        # Column 0 scores a node as a source, column 1 as a destination.
        self.attention = _uniform(_glorot_bound(heads, width), outputs, 2)
        head_of = torch.eye(heads).repeat_interleave(width, 0)
        self.register_buffer("head_of", head_of.unsqueeze(1), persistent=False)

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        runs, (inputs, outputs) = batch.node_runs, self.linear.weight.shape[-2:]
        # a·(xW) = x·(Wa), and Wa is the cheaper product.
        by_head = (self.attention.unsqueeze(-1) * self.head_of).view(-1, outputs, 2 * self.heads)
        weight = self.linear.weight.view(-1, outputs)
        folded = ops.linear(weight, by_head, None, np.arange(len(runs)) * inputs, False)
        scores = ops.linear(x, folded.view(-1, inputs, 2 * self.heads), None, runs, False)
        scores = ops.endpoint_sum(scores.view(-1, 2, self.heads), batch)
        alpha = ops.segment_softmax(functional.leaky_relu(scores, 0.2), batch.neighbours)
        # The weights α sum to one, so the bias passes through them unchanged.
        values = self.linear(x, runs).view(x.shape[0], self.heads, -1)
        return ops.propagate(values, alpha, batch).relu_()


class FAGCNLayer(nn.Module):
    """ε h⁰ᵢ + Σⱼ tanh(g·[xⱼ ‖ xᵢ]) xⱼ / √(dᵢ dⱼ)."""

    def __init__(self, width: int, epsilon: float) -> None:
        super().__init__()
        self.gate = Linear(width, 2, bias=False)
        self.epsilon = epsilon

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        gate = ops.endpoint_sum(self.gate(x, batch.node_runs).unsqueeze(2), batch).tanh()
        x = ops.propagate(x, gate * like(batch.normalized_adjacency, x), batch)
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

    def forward(self, x: Tensor, runs: np.ndarray) -> Tensor:
        return self.left(x, runs).tanh_() * self.right(x, runs).tanh_()
