"""A dataset in flat arrays, from which batches are cut on its own device."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import dgl
import numpy as np
import torch
from torch import Tensor

from dglsize.data.graphs import offsets
from dglsize.nn import dispatch
from dglsize.nn.batch import Batch, take_rows
from dglsize.nn.segments import Segments, running_total

Step = Sequence[np.ndarray]  # for each run, the graphs of one batch


@dataclass(frozen=True, eq=False)
class Packed:
    """All graphs as one batch. The host keeps their sizes, and so knows every batch's shapes."""

    whole: Batch
    node_counts: np.ndarray
    edge_counts: np.ndarray
    alternate: Packed | None

    @classmethod
    def of(cls, graph: dgl.DGLGraph | Batch) -> Packed:
        whole = Batch.of(graph)
        edge_counts = np.diff(whole.neighbours.bounds[whole.graphs.bounds].numpy())
        alternate = cls.of(whole.alternate) if whole.alternate else None
        return cls(replace(whole, alternate=None), whole.graphs.on_host, edge_counts, alternate)

    @property
    def device(self) -> torch.device:
        return self.whole.src.device

    def to(self, device: torch.device) -> Packed:
        alternate = self.alternate and self.alternate.to(device)
        return replace(self, whole=self.whole.to(device), alternate=alternate)

    def batches(self, steps: Sequence[Step]) -> Iterator[tuple[Batch, Tensor]]:
        """Each step's batch, with the indices of its graphs, which go to the device all at once."""
        lengths = np.array([[len(graphs) for graphs in step] for step in steps])
        flat = np.concatenate([graphs for step in steps for graphs in step]).astype(np.int64)
        bounds = offsets(lengths.sum(axis=1))
        placed, placed_lengths = (torch.from_numpy(a).to(self.device) for a in (flat, lengths))
        order = _Order(
            flat, lengths, bounds, placed.split(np.diff(bounds).tolist()), placed_lengths
        )
        alternates = self.alternate._batches(order) if self.alternate else repeat(None)
        for batch, alternate, graphs in zip(
            self._batches(order), alternates, order.placed, strict=False
        ):
            batch.alternate = alternate
            yield batch, graphs

    @cached_property
    def _bounds(self) -> tuple[Tensor, Tensor]:
        """Where each graph's nodes and edges start."""
        nodes = self.whole.graphs.bounds
        return nodes, self.whole.neighbours.bounds.index_select(0, nodes)

    def _batches(self, order: _Order) -> Iterator[Batch]:
        """All that follows from the graphs' sizes is worked out once, for the whole order."""
        steps, runs = order.lengths.shape
        flat, starts = torch.cat(list(order.placed)), offsets(order.lengths.ravel())[:-1]
        placed_starts = running_total(order.placed_lengths.ravel())
        by_graph, by_run = [], [_by_step(order.lengths, order.placed_lengths)]
        for counts, bounds in zip((self.node_counts, self.edge_counts), self._bounds, strict=True):
            chosen, placed = counts[order.graphs], bounds.diff().index_select(0, flat)
            pieces = placed.split(np.diff(order.bounds).tolist())
            totals, longest = (
                f.reduceat(chosen, order.bounds[:-1]).tolist() for f in (np.add, np.maximum)
            )
            by_graph.append(map(Segments, pieces, totals, longest))
            placed = running_total(placed).index_select(0, placed_starts).diff().view(steps, runs)
            by_run.append(_by_step(np.add.reduceat(chosen, starts).reshape(steps, runs), placed))
        for graphs, nodes, edges, *of_runs in zip(order.placed, *by_graph, *by_run, strict=True):
            yield self._cut(graphs, nodes, edges, of_runs)

    def _cut(self, graphs: Tensor, nodes: Segments, edges: Segments, runs: list[Segments]) -> Batch:
        whole = self.whole
        if dispatch.has_kernel(graphs):
            given = graphs, *self._bounds, whole.neighbours.counts, whole.src, whole.dst
            cut = dispatch.compiled("sparse").cut(*(each.numpy() for each in given))
            node_ids, edge_ids, degrees, src, dst = map(torch.from_numpy, cut)
        else:
            first_node, first_edge = (bounds[graphs] for bounds in self._bounds)
            node_ids = first_node[nodes.owner] + nodes.position
            edge_ids = first_edge[edges.owner] + edges.position
            shift = (nodes.bounds[:-1] - first_node)[edges.owner]
            src, dst = whole.src[edge_ids] + shift, whole.dst[edge_ids] + shift
            degrees = whole.neighbours.counts[node_ids]
        neighbours = Segments(degrees, edges.rows, whole.neighbours.longest)
        data = take_rows(whole.ndata, node_ids), take_rows(whole.edata, edge_ids)
        graph_runs, node_runs, edge_runs = runs
        return Batch(nodes, neighbours, src, dst, graph_runs, node_runs, edge_runs, *data)


class _Order(NamedTuple):
    """The graphs of some steps end to end, their counts [steps, runs], and both on the device."""

    graphs: np.ndarray
    lengths: np.ndarray
    bounds: np.ndarray
    placed: Sequence[Tensor]
    placed_lengths: Tensor


def _by_step(counts: np.ndarray, placed: Tensor) -> Iterator[Segments]:
    return map(Segments, placed, counts.sum(axis=1).tolist(), counts.max(axis=1).tolist())
