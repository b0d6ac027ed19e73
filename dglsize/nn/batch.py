"""Graphs as the layers see them: flat arrays, on the device of their features."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import dgl
import numpy as np
import torch
from torch import Tensor

from dglsize.data.graphs import endpoints, node_counts
from dglsize.errors import InputError
from dglsize.nn import dispatch
from dglsize.nn.segments import Segments


@dataclass(eq=False)
class Batch:
    """Graphs with one self-loop a node, and their edges sorted by destination.

    The graphs of stacked runs follow one another; the three `_runs` say which rows are whose.

    Attributes:
        alternate: other edges on the same nodes, for the layers that take turns.
        complete: the layers are to ignore the edges, and join all nodes of each graph.
        noise: for each run, the key of this step's random numbers.
    """

    graphs: Segments
    neighbours: Segments
    src: Tensor
    dst: Tensor
    graph_runs: Segments
    node_runs: Segments
    edge_runs: Segments
    ndata: dict[str, Tensor] = field(default_factory=dict)
    edata: dict[str, Tensor] = field(default_factory=dict)
    alternate: Batch | None = None
    complete: bool = False
    noise: Tensor | None = None

    @classmethod
    def of(cls, graph: dgl.DGLGraph | Batch, like: Tensor | None = None) -> Batch:
        """Pack a DGL graph or batch with its node data, on the device of `like` if given.

        Of the edge data only the spectral supports stay; their diagonal goes to the self-loops.
        Edges marked in `edata["alternate"]` form the alternate graph.
        """
        if isinstance(graph, Batch):
            return graph
        if (sizes := node_counts(graph)).min() < 1:
            raise InputError(f"Graph {sizes.argmin()} of the batch has no nodes.")
        ndata, alternate = dict(graph.ndata), None
        main = np.ones(graph.num_edges(), bool)
        if "alternate" in graph.edata:
            main = ~graph.edata["alternate"].bool().cpu().numpy()
            alternate = cls._of_edges(graph, ~main)[0]
        batch, order = cls._of_edges(graph, main)
        if "supports" in graph.edata and "supports" in ndata:
            entries = torch.cat([graph.edata["supports"], ndata.pop("supports")])
            batch.edata["supports"] = entries[order]
        batch = replace(batch, ndata=ndata, alternate=alternate)
        return batch.to(graph.device if like is None else like.device)

    @classmethod
    def _of_edges(cls, graph: dgl.DGLGraph, chosen: np.ndarray) -> tuple[Batch, Tensor]:
        """The structure of the chosen edges, and their places among all edges and then loops."""
        (src, dst), nodes = endpoints(graph), np.arange(graph.num_nodes())
        kept = np.flatnonzero(np.append(chosen & (src != dst), np.ones(len(nodes), bool)))
        src, dst = np.append(src, nodes), np.append(dst, nodes)
        order = kept[np.argsort(dst[kept], kind="stable")]
        groups = Segments.of(node_counts(graph)), Segments.of(np.bincount(dst[order]))
        one_run = (Segments.of(np.array([n])) for n in (graph.batch_size, len(nodes), len(order)))
        ends = torch.from_numpy(src[order]), torch.from_numpy(dst[order])
        return cls(*groups, *ends, *one_run), torch.from_numpy(order)  # type: ignore[arg-type]

    def to_dgl(self) -> dgl.DGLGraph:
        """The same graphs, self-loops included, for modules written with `dgl.nn`."""
        if self.graphs.visible is not None:
            raise InputError("Off the CPU, a model that drops nodes needs a built-in readout.")
        graph = dgl.graph((self.src, self.dst), num_nodes=self.graphs.rows)
        graph.set_batch_num_nodes(self.graphs.counts)
        graph.set_batch_num_edges(self.neighbours.bounds[self.graphs.bounds].diff())
        graph.ndata.update(self.ndata)
        graph.edata.update(self.edata)
        return graph

    def to(self, device: torch.device) -> Batch:
        """The batch on `device`."""
        moved = {
            name: {key: each.to(device) for key, each in value.items()}
            if isinstance(value, dict)
            else value.to(device)
            for name in self.__dataclass_fields__
            if isinstance(value := getattr(self, name), Tensor | Segments | Batch | dict)
        }
        return replace(self, **moved)  # type: ignore[arg-type]

    def subgraph(self, keep: Tensor, *features: Tensor) -> tuple[Batch, list[Tensor]]:
        """The subgraphs induced by a mask that leaves no graph empty, and the features' rows there.

        The CPU cuts the other nodes out. A GPU only hides them: to learn how many are left, the
        host would have to wait for it.
        """
        edges = keep.index_select(0, self.src) & keep.index_select(0, self.dst)
        batch = replace(self.with_edges(edges), alternate=None)
        if not dispatch.has_kernel(self.src):
            return replace(batch, graphs=self.graphs.hiding(keep)), list(features)
        nodes, renumbered = keep.nonzero()[:, 0], keep.cumsum(0) - 1
        return replace(
            batch,
            graphs=Segments.of(self.graphs.count(keep).numpy()),
            neighbours=Segments.of(batch.neighbours.on_host[nodes.numpy()]),
            src=renumbered.index_select(0, batch.src),
            dst=renumbered.index_select(0, batch.dst),
            node_runs=Segments.of(self.node_runs.count(keep).numpy()),
            ndata=take_rows(self.ndata, nodes),
        ), [each.index_select(0, nodes) for each in features]

    def with_edges(self, keep: Tensor) -> Batch:
        """Only the edges in the mask, which includes the self-loops. See `subgraph`."""
        if not dispatch.has_kernel(self.src):
            return replace(self, neighbours=self.neighbours.hiding(keep))
        edges = keep.nonzero()[:, 0]
        return replace(
            self,
            neighbours=Segments.of(self.neighbours.count(keep).numpy()),
            src=self.src.index_select(0, edges),
            dst=self.dst.index_select(0, edges),
            edge_runs=Segments.of(self.edge_runs.count(keep).numpy()),
            edata=take_rows(self.edata, edges),
        )

    def keys(self, use: int) -> Tensor:
        """Each run's key for one use of random numbers in this step; torch's, if it has none."""
        if self.noise is None:
            return torch.randint(2**32, (len(self.graph_runs),), device=self.src.device)
        return self.noise + use * 0x9E3779B9  # 2³² over the golden ratio keeps the uses far apart

    def normalized_adjacency(self, dtype: torch.dtype) -> Tensor:
        """1 / √(dᵢ dⱼ) for each edge, as a column; degrees count the self-loop."""
        if dtype not in self._normalized:
            weights = torch.empty(len(self.src), 1, dtype=dtype, device=self.src.device)
            if dispatch.has_kernel(weights):
                arrays = self.neighbours.on_host, self.src.numpy(), self.dst.numpy()
                dispatch.compiled("sparse").normalize(*arrays, weights.numpy())
            else:
                scale = self.neighbours.sizes.to(dtype).rsqrt()
                weights = scale.index_select(0, self.src) * scale.index_select(0, self.dst)
            self._normalized[dtype] = weights
        return self._normalized[dtype]

    @cached_property
    def _normalized(self) -> dict[torch.dtype, Tensor]:
        return {}

    @cached_property
    def is_loop(self) -> Tensor:
        """Whether each edge is a self-loop, as a column."""
        return (self.src == self.dst).unsqueeze(1)


def take_rows(data: dict[str, Tensor], index: Tensor) -> dict[str, Tensor]:
    return {name: _rows(values, index) for name, values in data.items()}


def _rows(values: Tensor, index: Tensor) -> Tensor:
    if dispatch.has_kernel(values) and not values.requires_grad:  # NumPy is several times faster
        return torch.from_numpy(values.numpy().take(index.numpy(), axis=0))
    return values.index_select(0, index)
