"""The workloads in stock PyG: `DataLoader`, and `torch_geometric.nn` wherever it has the layer."""

from collections.abc import Iterable
from typing import Any

import dgl
import torch
import torch_geometric.nn as geometric
from stock import SpectralWeights, StockModel
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.utils import add_self_loops, scatter, softmax, subgraph
from workloads import THRESHOLD, Workload


class SpectralConv(geometric.MessagePassing):
    def __init__(self, inputs: int) -> None:
        super().__init__(aggr="add")
        self.weights = SpectralWeights(inputs)

    def forward(self, x: Tensor, edge_index: Tensor, entries: Tensor) -> Tensor:
        messages = self.propagate(edge_index, x=x, supports=self.weights.supports(entries))
        return self.weights.output(messages, x)

    def message(self, x_j: Tensor, supports: Tensor) -> Tensor:
        return (x_j[:, None] * supports[:, :, None]).flatten(1)


class StockPyG(StockModel):
    def layer(self, inputs: int, outputs: int) -> nn.Module:
        heads = 1 if self.rewired else 8
        return {
            "mlp": lambda: nn.Linear(inputs, outputs),
            "gcn": lambda: geometric.GCNConv(inputs, outputs, add_self_loops=False),
            "gin": lambda: geometric.GINConv(nn.Linear(inputs, outputs), train_eps=True),
            "gat": lambda: geometric.GATConv(inputs, outputs // heads, heads, add_self_loops=False),
            "fagcn": lambda: geometric.FAConv(outputs, eps=0.1, add_self_loops=False),
            "gnnml3": lambda: SpectralConv(inputs),
        }[self.backbone]()

    def scorer(self, width: int) -> nn.Module:
        return geometric.GCNConv(width, 1, bias=False, add_self_loops=False)

    def forward(self, data: Data) -> Tensor:
        edges, owner, graphs = data.edge_index, data.batch, data.num_graphs
        x = initial = self.embedding(data.x).relu() if self.embedding else data.x
        for index, layer in enumerate(self.layers):
            edges = data.complete_index if self.variant == "fa" and index == 3 else edges
            arguments = {"mlp": (), "fagcn": (initial, edges), "gnnml3": (edges, data.edge_attr)}
            x = self.activated(layer(x, *arguments.get(self.backbone, (edges,))), index)
            if self.scorers:
                # PyG's own SAGPooling adds a learned weight, which the paper's does not have.
                alpha = softmax(self.scorers[index](x, edges), owner, num_nodes=graphs)
                cut = (scatter(alpha, owner, 0, graphs, "max") - 1e-7).clamp(max=THRESHOLD)
                keep = (alpha > cut[owner])[:, 0]
                x, owner = (alpha * x)[keep], owner[keep]
                edges, _ = subgraph(keep, edges, relabel_nodes=True)
        if self.attention:
            alpha = softmax(self.attention(data.closeness), owner, num_nodes=graphs)
            x = x * (alpha * data.ptr.diff()[owner, None])
        pool = geometric.global_mean_pool if self.rewired else geometric.global_max_pool
        return self.head(pool(x, owner, graphs))

    @staticmethod
    def samples(workload: Workload) -> list[Any]:
        samples = []
        for graph, label in zip(dgl.unbatch(workload.graph), workload.dataset.labels, strict=True):
            data, nodes = Data(x=graph.ndata["feat"], y=torch.tensor([label])), graph.num_nodes()
            if workload.backbone != "mlp":
                data.edge_index = torch.stack(graph.edges())
            if workload.backbone not in ("mlp", "gin"):
                data.edge_index, _ = add_self_loops(data.edge_index, num_nodes=nodes)
            if "supports" in graph.ndata:
                data.edge_attr = torch.cat([graph.edata["supports"], graph.ndata["supports"]])
            if "closeness" in graph.ndata:
                data.closeness = graph.ndata["closeness"]
            if workload.variant == "fa":
                data.complete_index = torch.ones(nodes, nodes).nonzero().T
            samples.append(data)
        return samples

    @staticmethod
    def batches(samples: list[Any], size: int, shuffle: bool) -> Iterable[tuple[Any, Tensor]]:
        return ((data, data.y) for data in DataLoader(samples, size, shuffle))
