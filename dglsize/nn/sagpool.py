"""Thresholded self-attention graph pooling (Lee et al.; the threshold is Knyazev et al.'s)."""

import math

from torch import Tensor, nn

from dglsize.nn import ops
from dglsize.nn.batch import Batch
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
        scores = ops.propagate(scores, batch.normalized_adjacency(x.dtype), batch)
        alpha = ops.segment_softmax(scores, batch.graphs)

        cut = (ops.segment_max(alpha.detach(), batch.graphs) - 1e-7).clamp(max=self.threshold)
        # Written so that NaN stays: a diverged run must not leave its stack an empty graph.
        keep = ~(alpha <= ops.broadcast(cut, batch.graphs))[:, 0]
        batch, (alpha, *features) = batch.subgraph(keep, alpha, x, *alike)
        return batch, [each * alpha for each in features]

    def extra_repr(self) -> str:
        return f"threshold={self.threshold}"
