"""What the training benchmark times: a model, its data and its schedule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import dgl
import numpy as np
import torch
from torch import nn

from dglsize.data import Dataset
from dglsize.data.folds import stratified_folds
from dglsize.nn.backbones import BACKBONES
from dglsize.nn.packed import Packed
from dglsize.studies.protocol import default_split, upsample
from dglsize.studies.rewiring_study import FAIR_SCHEDULE
from dglsize.studies.rewirings import METHODS, RewiredStrategy
from dglsize.studies.strategies import Strategy, built_in_strategy
from dglsize.training.stopping import Schedule
from dglsize.training.trainer import fit

THRESHOLD = 0.1  # SAGPool's, on BBBP


@dataclass(frozen=True, eq=False)
class Workload:
    """`variant` is none, sia or sagpool for the size study, or rewired or fa for the other."""

    name: str
    dataset: Dataset
    backbone: str
    variant: str

    @property
    def rewired(self) -> bool:
        return self.variant in ("rewired", "fa")

    @cached_property
    def strategy(self) -> Strategy:
        if self.rewired:
            method = METHODS["fa" if self.variant == "fa" else "none"]
            return RewiredStrategy(method.name, wiring=method.wiring)
        return built_in_strategy(self.variant, hops=3, sagpool_threshold=THRESHOLD)

    @cached_property
    def graph(self) -> dgl.DGLGraph:
        """All graphs after preprocessing, which no trainer is timed on."""
        return self.strategy.prepared(self.dataset.graph, self.backbone)

    @cached_property
    def packed(self) -> Packed:
        return Packed.of(self.graph)

    @cached_property
    def parts(self) -> tuple[np.ndarray, np.ndarray]:
        """The graphs of a training epoch, and of validation."""
        if self.rewired:
            fold = stratified_folds(self.dataset, 10, seed=0)[0]
            return fold["train"], fold["val"]
        split = default_split(self.dataset)
        return upsample(self.dataset, split["train"]), split["val"]

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of input features and of classes."""
        return self.graph.ndata["feat"].shape[1], len(self.dataset.classes)

    def schedule(self, epochs: int) -> Schedule:
        return replace(
            FAIR_SCHEDULE if self.rewired else Schedule(), epochs=epochs, patience=epochs
        )

    def model(self) -> nn.Module:
        return self.strategy.model(self.backbone, *self.shape)

    def train(self, epochs: int, runs: int, device: torch.device) -> None:
        """With dglsize, as one stack."""
        models = [self.model().to(device) for _ in range(runs)]
        train, val = ([part] * runs for part in self.parts)
        data, labels = self.packed.to(device), self.dataset.labels
        fit(models, range(runs), data, labels, train, val, self.schedule(epochs))


def workloads(molecules: Dataset, proteins: Dataset) -> Sequence[Workload]:
    return [
        *(Workload(name.upper(), molecules, name, "none") for name in BACKBONES),
        Workload("GCN + SIA", molecules, "gcn", "sia"),
        Workload("GCN + SAGPool", molecules, "gcn", "sagpool"),
        Workload("rewiring GAT", proteins, "gat", "rewired"),
        Workload("rewiring GAT +FA", proteins, "gat", "fa"),
    ]
