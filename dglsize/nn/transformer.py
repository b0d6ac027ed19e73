"""A graph transformer: it sees the edges only through each node's random-walk encoding."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from dglsize.nn import ops
from dglsize.nn.backbones import Backbone
from dglsize.nn.batch import Batch
from dglsize.nn.layers import Dropout, Linear, by_head, side_by_side
from dglsize.transforms.random_walks import RandomWalks

_STEPS = 16


class Transformer(Backbone):
    """Pre-norm layers. A linear map follows each LayerNorm, which so needs no scale of its own."""

    needs = RandomWalks(_STEPS)

    def __init__(
        self, in_features: int, *, width: int, depth: int, heads: int = 4, dropout: float = 0.0
    ) -> None:
        super().__init__((_Layer(width, heads, dropout, 2 * i) for i in range(depth)), width)
        self.embedding = Linear(in_features + _STEPS, width)

    def embed(self, batch: Batch, features: Tensor) -> Tensor:
        return self.embedding(torch.cat([features, batch.ndata["walks"]], 1), batch.node_runs)

    def pooled(
        self, batch: Batch, features: Tensor, pools: Iterable[nn.Module]
    ) -> tuple[Batch, Tensor]:
        batch, x = super().pooled(batch, features, pools)
        return batch, normalized(x)


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float, use: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.mix = (Linear(width, width) for _ in range(4))
        self.expand, self.contract = Linear(width, 2 * width), Linear(2 * width, width)
        self.after_attention, self.after_mlp = Dropout(dropout, use), Dropout(dropout, use + 1)

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        runs, seen = batch.node_runs, normalized(x)
        parts = self.query, self.key, self.value
        query, key, value = (by_head(part(seen, runs), self.heads) for part in parts)
        attended = ops.attend_within(query * query.shape[2] ** -0.5, key, value, batch.graphs, 1.0)
        x = x + self.after_attention(batch, self.mix(side_by_side(attended), runs), runs)
        hidden = self.expand(normalized(x), runs, relu=True)
        return x + self.after_mlp(batch, self.contract(hidden, runs), runs)


def normalized(x: Tensor) -> Tensor:
    """LayerNorm without a learned scale or shift."""
    return functional.layer_norm(x, x.shape[1:])
