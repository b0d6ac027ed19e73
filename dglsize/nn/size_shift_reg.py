"""SizeShiftReg (Buffelli et al.): a graph's node embeddings should survive its coarsening."""

from typing import Any

import dgl
import torch
from torch import Tensor

from dglsize.nn import ops
from dglsize.nn.batch import Batch
from dglsize.nn.readouts import Readout
from dglsize.nn.segments import Segments

WEIGHT = 0.1


class SizeShiftReadout(Readout):
    """The maximum over each original, for graphs that went through `CoarseCopies`.

    In training, it adds `WEIGHT` times each run's mean `discrepancy` to the loss.
    """

    def forward(self, graph: dgl.DGLGraph | Batch, features: Tensor) -> Tensor:
        batch = Batch.of(graph, features)
        sizes = batch.ndata["copy_sizes"].index_select(0, batch.graphs.bounds[:-1])
        parts = Segments(sizes.flatten(), batch.graphs.rows, batch.graphs.longest)
        pooled = ops.segment_max(features, parts).unflatten(0, sizes.shape)[:, 0]
        if not self.training:
            return pooled
        moments = ops.segment_moments(features, parts).unflatten(0, sizes.shape)
        by_run = ops.segment_mean(discrepancy(moments).unsqueeze(1), batch.graph_runs)
        return _WithPenalty.apply(pooled, WEIGHT * by_run)


def discrepancy(moments: Tensor) -> Tensor:
    """Σₖ ‖cₖ(original) − cₖ(copy)‖, averaged over the copies, from [graphs, 1 + copies, k, D]."""
    original, copies = moments.split([1, moments.shape[1] - 1], dim=1)
    return torch.linalg.vector_norm(copies - original, dim=3).sum(2).mean(1)


class _WithPenalty(torch.autograd.Function):
    """x as it is. Whatever is differentiated through it gains the penalties as further terms."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, penalties: Tensor) -> Tensor:
        ctx.ones = torch.ones_like(penalties)
        return x.clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        return grad, ctx.ones
