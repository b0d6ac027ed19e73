"""The workloads in stock DGL: `GraphDataLoader`, and `dgl.nn` wherever it has the layer."""

from collections.abc import Iterable
from typing import Any

import dgl
import torch
from dgl.dataloading import GraphDataLoader
from stock import SpectralWeights, StockModel
from torch import Tensor, nn
from workloads import THRESHOLD, Workload


class FAConv(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(width, 2, bias=False)

    def forward(self, graph: dgl.DGLGraph, x: Tensor) -> Tensor:
        scale, (source, target) = (
            graph.in_degrees().to(x)[:, None] ** -0.5,
            self.gate(x).split(1, 1),
        )
        gate = dgl.ops.u_add_v(graph, source, target).tanh()
        return dgl.ops.u_mul_e_sum(graph, x * scale, gate) * scale


class SpectralConv(SpectralWeights):
    def forward(self, graph: dgl.DGLGraph, x: Tensor) -> Tensor:
        supports = self.supports(graph.edata["supports"])
        return self.output(dgl.ops.u_mul_e_sum(graph, x[:, None], supports[:, :, None]), x)


class StockDGL(StockModel):
    def layer(self, inputs: int, outputs: int) -> nn.Module:
        heads = 1 if self.rewired else 8
        return {
            "mlp": lambda: nn.Linear(inputs, outputs),
            "gcn": lambda: dgl.nn.GraphConv(inputs, outputs),
            "gin": lambda: dgl.nn.GINConv(nn.Linear(inputs, outputs), learn_eps=True),
            "gat": lambda: dgl.nn.GATConv(inputs, outputs // heads, heads),
            "fagcn": lambda: FAConv(outputs),
            "gnnml3": lambda: SpectralConv(inputs),
        }[self.backbone]()

    def scorer(self, width: int) -> nn.Module:
        return dgl.nn.GraphConv(width, 1, bias=False)

    def forward(self, graphs: "Graphs") -> Tensor:
        graph, x = graphs[0], graphs[0].ndata["feat"]
        x = initial = self.embedding(x).relu() if self.embedding else x
        for index, layer in enumerate(self.layers):
            edges = graphs[-1] if index == 3 else graph
            x = layer(x) if self.backbone == "mlp" else layer(edges, x).flatten(1)
            x = self.activated(x + 0.1 * initial if self.embedding else x, index)
            if self.scorers:
                graph, x = sagpool(graph, x, self.scorers[index](graph, x))
        if self.attention:
            graph.ndata["score"] = self.attention(graph.ndata["closeness"])
            sizes = dgl.broadcast_nodes(graph, graph.batch_num_nodes()[:, None])
            x = x * dgl.softmax_nodes(graph, "score") * sizes
        graph.ndata["x"] = x
        return self.head(dgl.readout_nodes(graph, "x", op="mean" if self.rewired else "max"))

    @staticmethod
    def samples(workload: Workload) -> list[Any]:
        samples = []
        for graph, label in zip(dgl.unbatch(workload.graph), workload.dataset.labels, strict=True):
            nodes = graph.num_nodes()
            graphs = [graph if workload.backbone in ("mlp", "gin") else dgl.add_self_loop(graph)]
            if "supports" in graph.ndata:
                graphs[0].edata["supports"][-nodes:] = graphs[0].ndata.pop("supports")
            if workload.variant == "fa":
                graphs.append(dgl.graph(torch.ones(nodes, nodes).nonzero(as_tuple=True)))
            samples.append((*graphs, int(label)))
        return samples

    @staticmethod
    def batches(samples: list[Any], size: int, shuffle: bool) -> Iterable[tuple[Any, Tensor]]:
        for *graphs, labels in GraphDataLoader(samples, batch_size=size, shuffle=shuffle):
            yield Graphs(graphs), labels


class Graphs(list[dgl.DGLGraph]):
    """A batch, and for +FA its complete graphs."""

    def to(self, device: torch.device) -> "Graphs":
        return Graphs(graph.to(device) for graph in self)


def sagpool(graph: dgl.DGLGraph, x: Tensor, scores: Tensor) -> tuple[dgl.DGLGraph, Tensor]:
    graph.ndata["score"] = scores
    graph.ndata["alpha"] = alpha = dgl.softmax_nodes(graph, "score")
    cut = (dgl.max_nodes(graph, "alpha") - 1e-7).clamp(max=THRESHOLD)
    keep = (alpha > dgl.broadcast_nodes(graph, cut))[:, 0]
    owner = torch.repeat_interleave(graph.batch_num_nodes())
    pooled = dgl.node_subgraph(graph, keep, store_ids=False)
    pooled.set_batch_num_nodes(owner[keep].bincount())
    return pooled, (alpha * x)[keep]
