"""A dataset in flat arrays, from which batches are cut on its own device."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import dgl
import numpy as np
import torch
from torch import Tensor

from dglsize.data.graphs import offsets
from dglsize.nn import dispatch
from dglsize.nn.batch import Batch, take_rows
from dglsize.nn.segments import Segments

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
        """Each step's batch, with the indices of its graphs. All go to the device in one copy."""
        lengths = np.array([[len(graphs) for graphs in step] for step in steps])
        flat = np.concatenate([graphs for step in steps for graphs in step]).astype(np.int64)
        placed, placed_lengths = (torch.from_numpy(a).to(self.device) for a in (flat, lengths))
        bounds = offsets(lengths.sum(axis=1)).tolist()
        for index, graphs in enumerate(map(slice, bounds, bounds[1:])):
            runs = Segments.of(lengths[index], placed_lengths[index])
            yield self._cut(flat[graphs], placed[graphs], lengths[index], runs), placed[graphs]

    @cached_property
    def _bounds(self) -> tuple[Tensor, Tensor]:
        """Where each graph's nodes and edges start."""
        nodes = self.whole.graphs.bounds
        return nodes, self.whole.neighbours.bounds.index_select(0, nodes)

    def _cut(
        self, chosen: np.ndarray, placed: Tensor, lengths: np.ndarray, runs: Segments
    ) -> Batch:
        whole, counts = self.whole, (self.node_counts[chosen], self.edge_counts[chosen])
        by_run = [np.add.reduceat(each, offsets(lengths)[:-1]) for each in counts]
        if dispatch.has_kernel(placed):
            arrays = (each.numpy() for each in (*self._bounds, whole.src, whole.dst))
            cut = dispatch.compiled("sparse").cut(chosen, *arrays)
            nodes, edges, src, dst = map(torch.from_numpy, cut)
            graphs, node_runs, edge_runs = map(Segments.of, (counts[0], *by_run))
        else:
            firsts = [bounds[placed] for bounds in self._bounds]
            graphs, graph_edges = groups = [
                Segments.of(each, bounds[placed + 1] - first)
                for each, bounds, first in zip(counts, self._bounds, firsts, strict=True)
            ]
            nodes, edges = (
                first[group.owner] + group.position
                for first, group in zip(firsts, groups, strict=True)
            )
            shift = (graphs.bounds[:-1] - firsts[0])[graph_edges.owner]
            src, dst = whole.src[edges] + shift, whole.dst[edges] + shift
            node_runs, edge_runs = (
                Segments.of(each, group.bounds[runs.bounds].diff())
                for each, group in zip(by_run, groups, strict=True)
            )
        degrees = whole.neighbours.counts.index_select(0, nodes)
        return Batch(
            graphs,
            Segments(degrees, edge_runs.rows, whole.neighbours.longest),
            src,
            dst,
            runs,
            node_runs,
            edge_runs,
            take_rows(whole.ndata, nodes),
            take_rows(whole.edata, edges),
            self.alternate._cut(chosen, placed, lengths, runs) if self.alternate else None,
        )
