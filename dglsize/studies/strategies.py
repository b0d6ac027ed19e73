"""The remedies for size shift, as data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any

import dgl
from torch import nn

from dglsize.errors import InputError, choose
from dglsize.nn import Classifier, MaxReadout, SIAReadout
from dglsize.nn.backbones import BACKBONES, GNNML3, Backbone
from dglsize.nn.classifier import GraphModel
from dglsize.nn.readouts import MeanReadout, SumReadout
from dglsize.nn.rewired import Rewired, Wiring
from dglsize.nn.size_shift_reg import SizeShiftReadout
from dglsize.transforms import Expander, LocalCloseness
from dglsize.transforms.base import applied
from dglsize.transforms.coarsening import CoarseCopies
from dglsize.transforms.cycles import Cycles

BackboneChoice = str | Callable[[int], nn.Module]
GraphFunction = Callable[[dgl.DGLGraph], dgl.DGLGraph]


@dataclass(frozen=True)
class Strategy:
    """What a remedy changes in a classifier.

    Attributes:
        name: its name in the results.
        transform: applied to each graph once, before training.
        readout: makes a module that maps `(DGLGraph, node embeddings [N, D])` to [graphs, D].
    """

    name: str
    transform: GraphFunction | None = None
    readout: Callable[[], nn.Module] = MaxReadout

    def classifier(self, backbone: nn.Module, classes: int) -> Classifier:
        """A fresh model of this backbone with this strategy."""
        return Classifier(backbone, classes, self.readout)

    def backbone_class(self, choice: BackboneChoice) -> Callable[..., nn.Module]:
        return BACKBONES[choice] if isinstance(choice, str) else choice

    def model(self, choice: BackboneChoice, in_features: int, classes: int) -> GraphModel:
        return self.classifier(self.backbone_class(choice)(in_features), classes)

    def transforms(self, choice: BackboneChoice) -> list[GraphFunction]:
        """The strategy's, and then what the backbone needs."""
        steps = self.transform, getattr(self.backbone_class(choice), "needs", None)
        return [step for step in steps if step is not None]

    def prepared(self, graph: dgl.DGLGraph, choice: BackboneChoice) -> dgl.DGLGraph:
        """A batch of graphs, ready for the model."""
        for transform in self.transforms(choice):
            graph = applied(transform, graph)
        return graph

    def settings(self) -> dict[str, Any]:
        """What a run's record says of the strategy."""
        return {"strategy": self.name, "hops": None, "sagpool_threshold": None}


@dataclass(frozen=True)
class BuiltInStrategy(Strategy):
    """A strategy that its name and these settings describe fully, so its runs can be kept."""

    hops: int | None = None
    sagpool_threshold: float | None = None

    def classifier(self, backbone: nn.Module, classes: int) -> Classifier:
        return Classifier(backbone, classes, self.readout, self.sagpool_threshold)

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"hops": self.hops, "sagpool_threshold": self.sagpool_threshold}


@dataclass(frozen=True)
class WiredStrategy(BuiltInStrategy):
    """A rewiring, which changes what the backbone's layers run on."""

    wiring: Wiring = field(default_factory=Wiring)

    def classifier(self, backbone: nn.Module, classes: int) -> Classifier:
        if not isinstance(backbone, Backbone):
            raise InputError(f"{self.name} acts between layers, so it needs a built-in backbone.")
        if self.transform and isinstance(backbone, GNNML3):
            raise InputError(f"GNNML3 has no spectral supports for the edges of {self.name}.")
        classifier = super().classifier(backbone, classes)
        classifier.backbone = Rewired(backbone, self.wiring)  # last, so that the head stays paired
        return classifier


_ATTENTION: dict[str, tuple[dict[str, str], int]] = {  # LocalCloseness options, columns attended to
    "lc": ({}, 1),
    "lc_entire_hop": ({"neighbourhood": "entire_hop"}, 5),
    "sia": ({}, 5),
    "sia_subgraph": ({"definition": "subgraph"}, 5),
}
PAPER_STRATEGIES = ("none", "sagpool", *_ATTENTION)
ROBUST = "robust"  # no single network, but the ensemble of `studies.robust`
_FURTHER = {
    strategy.name: strategy
    for strategy in (
        BuiltInStrategy("sia_cycles", Cycles(), partial(SIAReadout, 2, "cycles")),
        BuiltInStrategy("size_shift_reg", CoarseCopies(), SizeShiftReadout),
        BuiltInStrategy("mean", readout=MeanReadout),
        BuiltInStrategy("sum", readout=SumReadout),
        WiredStrategy("virtual_node", wiring=Wiring(virtual_node="mean")),
        WiredStrategy("egp", Expander()),
    )
}
NETWORK_STRATEGIES = (*PAPER_STRATEGIES, *_FURTHER)


def built_in_strategy(name: str, hops: int, sagpool_threshold: float) -> BuiltInStrategy:
    """The named strategy, holding only the settings that it uses."""
    name = choose(name, (*NETWORK_STRATEGIES, ROBUST), "strategy")
    if name in _ATTENTION:
        options, columns = _ATTENTION[name]
        closeness = LocalCloseness(hops, **options)
        return BuiltInStrategy(name, closeness, partial(SIAReadout, columns), hops=closeness.hops)
    if name == "sagpool":
        if not isinstance(sagpool_threshold, Real) or not 0 <= sagpool_threshold <= 1:
            raise InputError(f"A SAGPool threshold lies in [0, 1], not {sagpool_threshold!r}.")
        return BuiltInStrategy(name, sagpool_threshold=float(sagpool_threshold))
    return _FURTHER.get(name) or BuiltInStrategy(name)
