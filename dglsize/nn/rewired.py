"""Rewirings that live in the model: complete layers, virtual nodes, edges that take turns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from dglsize.nn import noise, ops
from dglsize.nn.backbones import Backbone
from dglsize.nn.batch import Batch
from dglsize.nn.layers import Dropout, Linear


@dataclass(frozen=True)
class Wiring:
    """What a rewiring changes beyond the edges that the graphs come with.

    Attributes:
        complete: "last" or "all": the layers that run on the complete graph.
        virtual_node: "mean" or "attention": how a virtual node reads its graph.
        drop_edge: the share of the edges that each training step leaves out.
    """

    complete: str | None = None
    virtual_node: str | None = None
    drop_edge: float = 0.0


class Rewired(Backbone):
    """A backbone under a wiring, with dropout after each layer.

    Where the graphs have alternate edges, every second layer runs on those. Nodes marked in
    `ndata["added"]` are left out at the end.
    """

    def __init__(self, backbone: Backbone, wiring: Wiring, dropout: float = 0.0) -> None:
        super().__init__((), backbone.out_features)
        self.backbone, self.wiring, depth = backbone, wiring, len(backbone.layers)
        self.dropouts = nn.ModuleList(Dropout(dropout, use) for use in range(1, depth + 1))
        self.virtual_node = None
        if wiring.virtual_node:
            attention = wiring.virtual_node == "attention"
            uses = range(depth + 1, 2 * depth)
            self.virtual_node = VirtualNode(self.out_features, attention, dropout, uses)

    def pooled(
        self, batch: Batch, features: Tensor, pools: Iterable[nn.Module]
    ) -> tuple[Batch, Tensor]:
        x = initial = self.backbone.embed(batch, features)
        state = None
        layers = zip(self.backbone.layers, self._graphs(batch), self.dropouts, strict=True)
        for index, (layer, graph, dropout) in enumerate(layers):
            if self.virtual_node and index:
                state = self.virtual_node(batch, x, state, index - 1)
                x = x + ops.broadcast(state, batch.graphs)
            x = dropout(batch, layer(graph, x, initial), batch.node_runs)
        if "added" in batch.ndata:
            batch, (x,) = batch.subgraph(~batch.ndata["added"].bool(), x)
        return batch, x

    def _graphs(self, batch: Batch) -> list[Batch]:
        """The graph of each layer."""
        depth, wiring = len(self.backbone.layers), self.wiring
        if wiring.drop_edge and self.training:
            batch = batch.with_edges(_surviving(batch, wiring.drop_edge))
        graphs = [(batch.alternate or batch) if index % 2 else batch for index in range(depth)]
        complete = {None: 0, "last": 1, "all": depth}[wiring.complete]
        return graphs[: depth - complete] + [replace(batch, complete=True)] * complete


def _surviving(batch: Batch, share: float) -> Tensor:
    """DropEdge's mask. It hashes an edge's two ends, so both directions share their fate."""
    runs = batch.edge_runs.owner
    first_node, keys = (
        each.index_select(0, runs) for each in (batch.node_runs.bounds, batch.keys(0))
    )
    low, high = (end(batch.src, batch.dst) - first_node for end in (torch.minimum, torch.maximum))
    draws = noise.scramble(noise.scramble(keys + low) * 256 + high)
    return (draws >= int(share * noise.RANGE)) | (low == high)


class VirtualNode(nn.Module):
    """v ← dropout(MLP(v + the pooled nodes)), with an MLP for each gap between two layers.

    v starts from a learned vector, at first 0. Attention weighs the nodes by softmax(x·w), where w
    too starts from 0, so that it starts as the mean.
    """

    def __init__(self, width: int, attention: bool, dropout: float, uses: range) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.zeros(width))
        self.expand = nn.ModuleList(Linear(width, 2 * width) for _ in uses)
        self.contract = nn.ModuleList(Linear(2 * width, width) for _ in uses)
        self.dropouts = nn.ModuleList(Dropout(dropout, use) for use in uses)
        self.queries = nn.Parameter(torch.zeros(len(uses), width, 1)) if attention else None

    def forward(self, batch: Batch, x: Tensor, state: Tensor | None, gap: int) -> Tensor:
        runs = batch.graph_runs
        if state is None:
            state = ops.broadcast(self.start.view(len(runs), -1), runs)
        if self.queries is None:
            pooled = ops.segment_mean(x, batch.graphs)
        else:
            scores = ops.linear(x, self.queries[..., gap, :, :], None, batch.node_runs, False)
            pooled = ops.segment_sum(ops.segment_softmax(scores, batch.graphs) * x, batch.graphs)
        hidden = self.expand[gap](state + pooled, runs, relu=True)
        return self.dropouts[gap](batch, self.contract[gap](hidden, runs, relu=True), runs)
