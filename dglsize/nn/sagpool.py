"""Thresholded self-attention graph pooling (Lee et al.; the threshold is Knyazev et al.'s)."""

import math

import torch
from torch import Tensor, nn

from dglsize.nn import ops
from dglsize.nn.batch import Batch, like
from dglsize.nn.layers import Linear


class SAGPool(nn.Module):
    """Keep the nodes whose attention α exceeds the threshold, with their features scaled by α.

    α is the per-graph softmax of a one-channel GCN, which needs no bias. A graph's best node
    always stays, however large the graph.
    """

    def __init__(self, width: int, threshold: float) -> None:
        super().__init__()
        self.score = Linear(width, 1, bias=False, bound=math.sqrt(6 / (width + 1)))
        self.threshold = threshold

    def forward(self, batch: Batch, x: Tensor, *alike: Tensor) -> tuple[Batch, list[Tensor]]:
        """The induced subgraphs, with x and any further node features cut and scaled alike."""
        scores = self.score(x, batch.node_runs)
        scores = ops.propagate(scores, like(batch.normalized_adjacency, x), batch)
        alpha = ops.segment_softmax(scores, batch.graphs)

        best = ops.segment_max(alpha.detach(), batch.graphs)
        cut = (best - 1e-7).clamp(max=self.threshold).cpu().numpy()[batch.graphs.owner]
        # Written so that NaN stays: a diverged run must not leave its stack an empty graph.
        keep = ~(alpha.detach().cpu().numpy() <= cut)[:, 0]
        kept = torch.from_numpy(keep.nonzero()[0]).to(x.device)
        alpha = alpha.index_select(0, kept)
        return batch.subgraph(keep), [each.index_select(0, kept) * alpha for each in (x, *alike)]

    def extra_repr(self) -> str:
        return f"threshold={self.threshold}"
