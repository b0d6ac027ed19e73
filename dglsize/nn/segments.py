"""Consecutive rows in groups: nodes by graph, edges by destination, anything by run."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


@dataclass(eq=False)
class Segments:
    """Groups of rows, none empty. What decides a shape is a plain number, known to the host.

    Attributes:
        counts: each group's rows, on the device of the data.
        rows: their sum.
        longest: their maximum, or more.
        visible: which rows count, if some are hidden; see `Batch.subgraph`.
    """

    counts: Tensor
    rows: int
    longest: int
    visible: Tensor | None = None

    @classmethod
    def of(cls, counts: np.ndarray) -> Segments:
        return cls(torch.from_numpy(counts), int(counts.sum()), int(counts.max()))

    def __len__(self) -> int:
        return self.counts.shape[0]

    def to(self, device: torch.device) -> Segments:
        return replace(self, counts=self.counts.to(device))

    @cached_property
    def on_host(self) -> np.ndarray:
        """The counts, for the compiled loops."""
        return self.counts.numpy()

    @cached_property
    def bounds(self) -> Tensor:
        """Where each group starts, and where the last one ends."""
        return running_total(self.counts)

    @cached_property
    def owner(self) -> Tensor:
        """Each row's group."""
        return torch.repeat_interleave(self.counts, output_size=self.rows)

    @cached_property
    def position(self) -> Tensor:
        """Each row's place in its group."""
        rows = torch.arange(self.rows, device=self.counts.device)
        return rows - self.bounds.index_select(0, self.owner)

    @cached_property
    def slots(self) -> Tensor:
        """Each row's place if every group is padded to the longest."""
        return self.owner * self.longest + self.position

    @cached_property
    def sizes(self) -> Tensor:
        """Each group's visible rows, as a column to divide by: at least 1."""
        shown = self.counts if self.visible is None else self.count(self.visible).clamp(min=1)
        return shown.unsqueeze(1)

    def count(self, mask: Tensor) -> Tensor:
        """How many rows of each group are in the mask."""
        return running_total(mask).index_select(0, self.bounds).diff()

    def hiding(self, keep: Tensor) -> Segments:
        """The same rows, with those outside the mask hidden."""
        return replace(self, visible=keep if self.visible is None else keep & self.visible)

    def shown(self, x: Tensor, fill: float) -> Tensor:
        """x [rows, D], with `fill` in the hidden rows."""
        return x if self.visible is None else torch.where(self.visible.unsqueeze(1), x, fill)


def running_total(counts: Tensor) -> Tensor:
    """0, and then the cumulative sums."""
    return functional.pad(counts.cumsum(0), (1, 0))
