"""A backbone, a readout and a head."""

from collections.abc import Callable

import dgl
from torch import Tensor, nn

from dglsize.errors import InputError, whole_number
from dglsize.nn.backbones import Backbone
from dglsize.nn.batch import Batch
from dglsize.nn.layers import Linear
from dglsize.nn.readouts import MaxReadout, Readout
from dglsize.nn.sagpool import SAGPool
from dglsize.nn.segments import Segments

HEAD_WIDTH = 16


class GraphModel(nn.Module):
    """A backbone, any pools between its layers, a readout, and a head that subclasses define."""

    backbone: nn.Module
    readout: nn.Module
    pools: nn.ModuleList

    def forward(self, graph: dgl.DGLGraph | Batch, features: Tensor) -> Tensor:
        batch = Batch.of(graph, features)
        if isinstance(self.backbone, Backbone):
            batch, x = self.backbone.pooled(batch, features, self.pools)
        else:
            x = self.backbone(batch.to_dgl(), features)
        x = self.readout(batch if isinstance(self.readout, Readout) else batch.to_dgl(), x)
        return self.head(x, batch.graph_runs)

    def head(self, x: Tensor, runs: Segments) -> Tensor:
        raise NotImplementedError


class Classifier(GraphModel):
    """`model(graph, features)` gives logits: [graphs, 1] for two classes, else [graphs, classes].

    Args:
        backbone: one of `dglsize.nn`, or any module that maps `(DGLGraph, features)` to node
            embeddings and states their width as `out_features`. Its graphs have self-loops.
        classes: the number of classes.
        readout: makes the readout. It is called after the head is made, so that under one seed
            all strategies start from the same backbone and head, and can be compared in pairs.
        sagpool_threshold: if given, thresholded SAGPool follows each layer.
    """

    def __init__(
        self,
        backbone: nn.Module,
        classes: int = 2,
        readout: Callable[[], nn.Module] = MaxReadout,
        sagpool_threshold: float | None = None,
    ) -> None:
        super().__init__()
        width = whole_number(getattr(backbone, "out_features", None), "A backbone's out_features")
        self.backbone = backbone
        self.hidden = Linear(width, HEAD_WIDTH)
        self.output = Linear(HEAD_WIDTH, 1 if whole_number(classes, "classes", 2) == 2 else classes)
        self.readout = readout()
        self.pools = nn.ModuleList()
        if sagpool_threshold is not None:
            if not isinstance(backbone, Backbone):
                raise InputError("SAGPool acts between layers, so it needs a built-in backbone.")
            self.pools.extend(SAGPool(width, sagpool_threshold) for _ in backbone.layers)

    def head(self, x: Tensor, runs: Segments) -> Tensor:
        return self.output(self.hidden(x, runs, relu=True), runs)


class LinearClassifier(GraphModel):
    """The model of the rewiring study: its head is one linear map, with a logit for each class."""

    def __init__(self, backbone: Backbone, classes: int, readout: Readout) -> None:
        super().__init__()
        self.backbone, self.readout, self.pools = backbone, readout, nn.ModuleList()
        self.output = Linear(backbone.out_features, classes)

    def head(self, x: Tensor, runs: Segments) -> Tensor:
        return self.output(x, runs)
