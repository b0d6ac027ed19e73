"""Graphs packed into CSR arrays, from which batches are cut by index arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import dgl
import numpy as np
import torch
from torch import Tensor

from dglsize.data.graphs import endpoints, node_counts, offsets, ranges
from dglsize.errors import InputError


@dataclass(eq=False)
class Segments:
    """Consecutive rows in groups: nodes by graph, or edges by destination. None is empty."""

    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def bounds(self) -> np.ndarray:
        return offsets(self.counts)

    @cached_property
    def owner(self) -> np.ndarray:
        """Each row's group."""
        return np.repeat(np.arange(len(self)), self.counts)


@dataclass(eq=False)
class Batch:
    """Graphs with one self-loop a node, and their edges sorted by destination.

    The structure stays on the host, where it decides shapes; the data may be on any device.
    The graphs of stacked runs follow one another, and `graph_runs` says where each run's start.
    """

    graphs: Segments
    neighbours: Segments
    src: np.ndarray
    graph_runs: np.ndarray
    ndata: dict[str, Tensor] = field(default_factory=dict)
    edata: dict[str, Tensor] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: dgl.DGLGraph | Batch) -> Batch:
        """Pack a DGL graph or batch, with its node data.

        Of the edge data only the spectral supports stay; their diagonal goes to the self-loops.
        """
        if isinstance(graph, Batch):
            return graph
        sizes = node_counts(graph)
        if sizes.min() < 1:
            raise InputError(f"Graph {sizes.argmin()} of the batch has no nodes.")
        src, dst = endpoints(graph)
        nodes = np.arange(graph.num_nodes())
        kept = np.flatnonzero(np.append(src != dst, np.ones(len(nodes), bool)))
        src, dst = np.append(src, nodes), np.append(dst, nodes)
        order = kept[np.argsort(dst[kept], kind="stable")]
        ndata, edata = dict(graph.ndata), {}
        if "supports" in graph.edata and "supports" in ndata:
            entries = torch.cat([graph.edata["supports"], ndata.pop("supports")])
            edata["supports"] = _rows(entries, order)
        degrees = Segments(np.bincount(dst[order]))
        return cls(Segments(sizes), degrees, src[order], np.array([0, len(sizes)]), ndata, edata)

    def to_dgl(self) -> dgl.DGLGraph:
        """The same graphs, self-loops included, for modules written with `dgl.nn`."""
        pair = torch.from_numpy(self.src), torch.from_numpy(self.dst)
        graph = dgl.graph(pair, num_nodes=len(self.neighbours))
        graph.set_batch_num_nodes(torch.from_numpy(self.graphs.counts))
        graph.set_batch_num_edges(torch.from_numpy(np.diff(self._edge_bounds)))
        graph = graph.to(next(iter(self.ndata.values())).device) if self.ndata else graph
        graph.ndata.update(self.ndata)
        graph.edata.update(self.edata)
        return graph

    def to(self, device: torch.device) -> Batch:
        """The batch with its node and edge data on `device`."""
        ndata = {name: values.to(device) for name, values in self.ndata.items()}
        edata = {name: values.to(device) for name, values in self.edata.items()}
        return replace(self, ndata=ndata, edata=edata)

    def select(self, graphs_by_run: Sequence[np.ndarray]) -> Batch:
        """The given graphs of each run, as one batch."""
        chosen = np.concatenate(graphs_by_run)
        graphs = Segments(self.graphs.counts[chosen])
        first_node, first_edge = self.graphs.bounds[chosen], self._edge_bounds[chosen]
        edge_counts = self._edge_bounds[chosen + 1] - first_edge
        nodes, edges = ranges(first_node, graphs.counts), ranges(first_edge, edge_counts)
        return Batch(
            graphs,
            Segments(self.neighbours.counts[nodes]),
            self.src[edges] + np.repeat(graphs.bounds[:-1] - first_node, edge_counts),
            offsets(np.array([len(run) for run in graphs_by_run])),
            *self._data(nodes, edges),
        )

    def subgraph(self, keep: np.ndarray) -> Batch:
        """The subgraphs induced by a mask over the nodes, which must leave no graph empty."""
        nodes, edges = np.flatnonzero(keep), np.flatnonzero(keep[self.src] & keep[self.dst])
        renumbered = np.cumsum(keep) - 1
        return Batch(
            Segments(np.bincount(self.graphs.owner[nodes])),
            Segments(np.bincount(renumbered[self.dst[edges]])),
            renumbered[self.src[edges]],
            self.graph_runs,
            *self._data(nodes, edges),
        )

    def _data(
        self, nodes: np.ndarray, edges: np.ndarray
    ) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        return (
            {name: _rows(values, nodes) for name, values in self.ndata.items()},
            {name: _rows(values, edges) for name, values in self.edata.items()},
        )

    @property
    def dst(self) -> np.ndarray:
        return self.neighbours.owner

    @cached_property
    def _edge_bounds(self) -> np.ndarray:
        return self.neighbours.bounds[self.graphs.bounds]

    @cached_property
    def node_runs(self) -> np.ndarray:
        """Where each run's nodes start."""
        return self.graphs.bounds[self.graph_runs]

    @cached_property
    def edge_runs(self) -> np.ndarray:
        """Where each run's edges start."""
        return self.neighbours.bounds[self.node_runs]

    @cached_property
    def normalized_adjacency(self) -> np.ndarray:
        """1 / √(dᵢ dⱼ) for each edge, as a column; degrees count the self-loop."""
        scale = 1 / np.sqrt(self.neighbours.counts)
        return (scale[self.src] * scale[self.dst])[:, None]


def like(array: np.ndarray, other: Tensor) -> Tensor:
    """A host array with the type and device of `other`."""
    return torch.from_numpy(array).to(other)


def _rows(values: Tensor, index: np.ndarray) -> Tensor:
    return values.index_select(0, torch.from_numpy(index).to(values.device))
