"""From node embeddings to one vector a graph."""

import dgl
from torch import Tensor, nn

from dglsize.errors import InputError
from dglsize.nn import ops
from dglsize.nn.batch import Batch
from dglsize.nn.layers import Linear


class Readout(nn.Module):
    """A readout that takes a `Batch`, and so serves a stack of runs."""


class MaxReadout(Readout):
    """The maximum of each feature over a graph's nodes."""

    def forward(self, graph: dgl.DGLGraph | Batch, features: Tensor) -> Tensor:
        return ops.segment_max(features, Batch.of(graph, features).graphs)


class MeanReadout(Readout):
    """The mean of each feature over a graph's nodes."""

    def forward(self, graph: dgl.DGLGraph | Batch, features: Tensor) -> Tensor:
        return ops.segment_mean(features, Batch.of(graph, features).graphs)


class SumReadout(Readout):
    """The sum of each feature over a graph's nodes."""

    def forward(self, graph: dgl.DGLGraph | Batch, features: Tensor) -> Tensor:
        return ops.segment_sum(features, Batch.of(graph, features).graphs)


class RootReadout(Readout):
    """The features of each graph's first node."""

    def forward(self, graph: dgl.DGLGraph | Batch, features: Tensor) -> Tensor:
        return features.index_select(0, Batch.of(graph, features).graphs.bounds[:-1])


class SIAReadout(Readout):
    """Size-insensitive attention (Eq. 5): maxᵢ kᵢ xᵢ, with k = N softmax(C w).

    It takes the node embeddings [N, D] of any DGL model and returns [graphs, D].

    Args:
        in_features: how many leading columns of C to attend to; 1 gives the paper's "LC".
        key: the node field that holds C. `transforms.LocalCloseness` writes the default.
    """

    def __init__(self, in_features: int = 5, key: str = "closeness") -> None:
        super().__init__()
        self.score = Linear(in_features, 1, bias=False)
        self.in_features, self.key = in_features, key

    def attention(self, graph: dgl.DGLGraph | Batch) -> Tensor:
        """The weights k [N, 1]. They average to 1 in every graph, whatever its size."""
        batch = Batch.of(graph, self.score.weight)
        if self.key not in batch.ndata:
            raise InputError(
                f"SIA needs ndata[{self.key!r}]. Apply transforms.LocalCloseness to the graphs."
            )
        structure = batch.ndata[self.key][:, : self.in_features].to(self.score.weight)
        softmax = ops.segment_softmax(self.score(structure, batch.node_runs), batch.graphs)
        return softmax * ops.broadcast(batch.graphs.sizes.to(softmax.dtype), batch.graphs)

    def forward(self, graph: dgl.DGLGraph | Batch, features: Tensor) -> Tensor:
        batch = Batch.of(graph, features)
        if features.dim() != 2 or len(features) != len(batch.neighbours):
            raise InputError(
                f"SIA takes one row for each of {len(batch.neighbours)} nodes, "
                f"not the shape {tuple(features.shape)}."
            )
        return ops.segment_max(self.attention(batch) * features, batch.graphs)
