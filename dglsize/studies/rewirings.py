"""The rewirings of the second study, as data, and the networks that they are tried on."""

import runpy
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import dgl

from dglsize import transforms
from dglsize.errors import InputError, choose, share, whole_number
from dglsize.nn.backbones import BACKBONES, Backbone
from dglsize.nn.classifier import GraphModel, LinearClassifier
from dglsize.nn.readouts import MeanReadout, RootReadout
from dglsize.nn.rewired import Rewired, Wiring
from dglsize.nn.transformer import Transformer
from dglsize.nn.tree_network import TreeNetwork
from dglsize.studies.strategies import BackboneChoice, GraphFunction, WiredStrategy

RANDOM = "random_"  # and a rewiring's name: its control
REWIRABLE = ("gat", "gcn", "gin")
STRUCTURE_FREE = ("mlp", "transformer")  # they pass no messages along edges, so have none to rewire


@dataclass(frozen=True)
class Method:
    """A rewiring: what it does to the graphs, once, and what it does in the model."""

    name: str
    transform: GraphFunction | None = None
    wiring: Wiring = field(default_factory=Wiring)


METHODS = {
    method.name: method
    for method in (
        Method("none"),
        Method("fa", wiring=Wiring(complete="last")),
        Method("virtual_node", wiring=Wiring(virtual_node="mean")),
        Method("egp", transforms.Expander()),
        Method("all_fa", wiring=Wiring(complete="all")),
        Method("attention_node", wiring=Wiring(virtual_node="attention")),
        Method("cgp", transforms.Expander(whole=True)),
        Method("sdrf", transforms.SDRF()),
        Method("fosr", transforms.FoSR()),
        Method("drop_edge", wiring=Wiring(drop_edge=0.2)),
    )
}
OF_THE_REPORT = tuple(METHODS)[:5]


def method_of(choice: str | GraphFunction) -> Method:
    """A built-in rewiring by name, a function from graph to graph, or one as FILE.py:NAME."""
    if isinstance(choice, str) and ":" in choice:
        file, _, name = choice.strip().rpartition(":")
        if not (path := Path(file).expanduser()).is_file():
            raise InputError(f"The rewiring {choice!r} names no file. Write FILE.py:FUNCTION.")
        if not callable(function := runpy.run_path(str(path)).get(name)):
            raise InputError(f"{path} defines no function {name!r}.")
    elif callable(choice):
        function, name = choice, getattr(choice, "__name__", None) or repr(choice)
    else:
        return METHODS[choose(choice, METHODS, "rewiring")]
    if name.startswith(RANDOM):
        raise InputError(f"Names that start with {RANDOM} are the controls'. Give yours another.")
    if name in METHODS:
        raise InputError(f"{name} is the name of a built-in rewiring. Give yours another.")
    return Method(name, function)


@dataclass(frozen=True)
class Architecture:
    """The report's network by default. With `trees`, that of TreeNeighborsMatch."""

    width: int = 64
    depth: int = 4
    dropout: float = 0.3
    trees: bool = False

    def __post_init__(self) -> None:
        if whole_number(self.width, "width") % 4:
            raise InputError(f"The transformer's four heads cannot share a width of {self.width}.")
        whole_number(self.depth, "depth", least=2)
        object.__setattr__(self, "dropout", share(self.dropout, "dropout"))


@dataclass(frozen=True)
class RewiredStrategy(WiredStrategy):
    """A wiring and an architecture, for graphs that have been through the rewiring's transform.

    The data's checksum then covers that transform, so even a user's own can have its runs stored.
    """

    architecture: Architecture = field(default_factory=Architecture)

    def settings(self) -> dict[str, Any]:
        return {"strategy": self.name, **asdict(self.architecture), **asdict(self.wiring)}

    def backbone_class(self, choice: BackboneChoice) -> Callable[..., Backbone]:
        return Transformer if choice == "transformer" else BACKBONES[str(choice)]

    def model(self, choice: BackboneChoice, in_features: int, classes: int) -> GraphModel:
        shape, make = self.architecture, self.backbone_class(choice)
        options: dict[str, Any] = {"width": shape.width, "depth": shape.depth}
        if choice == "transformer":
            transformer = make(in_features, **options, dropout=shape.dropout)
            return LinearClassifier(transformer, classes, MeanReadout())
        options |= {"heads": 1} if choice == "gat" else {}
        if shape.trees:
            network = TreeNetwork(make(shape.width, **options), classes)
            return LinearClassifier(Rewired(network, self.wiring), classes, RootReadout())
        backbone = make(in_features, **options)
        backbone.layers[-1].relu = False  # type: ignore[assignment]
        rewired = Rewired(backbone, self.wiring, shape.dropout)
        return LinearClassifier(rewired, classes, MeanReadout())


def explicit(method: Method, rewired: dgl.DGLGraph) -> dgl.DGLGraph:
    """The union of the layers' graphs, for graphs that went through the method's transform."""
    if method.wiring.complete:
        return transforms.FullyAdjacent()(rewired)
    return transforms.VirtualNode()(rewired) if method.wiring.virtual_node else rewired
