"""The paper's six backbones: `backbone(graph, features)` gives an embedding for each node.

They add self-loops themselves. Their defaults are the settings of the size-generalization study.
"""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import ClassVar

import dgl
from torch import Tensor, nn

from dglsize.errors import InputError, whole_number
from dglsize.nn import layers
from dglsize.nn.batch import Batch
from dglsize.transforms import SpectralSupports
from dglsize.transforms.base import Transform


class Backbone(nn.Module):
    """Layers of one output width, `out_features`. Its graphs must have been through `needs`."""

    needs: ClassVar[Transform | None] = None

    def __init__(self, layers: Iterable[nn.Module], out_features: int) -> None:
        super().__init__()
        self.layers, self.out_features = nn.ModuleList(layers), out_features

    def forward(self, graph: dgl.DGLGraph | Batch, features: Tensor) -> Tensor:
        return self.pooled(Batch.of(graph, features), features, ())[1]

    def embed(self, batch: Batch, features: Tensor) -> Tensor:
        """The first layer's input."""
        return features

    def pooled(
        self, batch: Batch, features: Tensor, pools: Iterable[nn.Module]
    ) -> tuple[Batch, Tensor]:
        """Run each layer and then its pool, if any. Returns what is left, and its embeddings."""
        x = initial = self.embed(batch, features)
        for layer, pool in zip_longest(self.layers, pools):
            x = layer(batch, x, initial)
            if pool is not None:
                batch, (x, initial) = pool(batch, x, initial)
        return batch, x


def input_widths(in_features: int, width: int, depth: int) -> list[int]:
    """The input width of each layer."""
    return [in_features] + [width] * (whole_number(depth, "depth") - 1)


class MLP(Backbone):
    """A perceptron applied to each node alone."""

    def __init__(self, in_features: int, *, width: int = 64, depth: int = 3) -> None:
        widths = input_widths(in_features, width, depth)
        super().__init__((layers.MLPLayer(inputs, width) for inputs in widths), width)


class GCN(Backbone):
    """The graph convolutional network of Kipf and Welling."""

    def __init__(self, in_features: int, *, width: int = 64, depth: int = 3) -> None:
        widths = input_widths(in_features, width, depth)
        super().__init__((layers.GCNLayer(inputs, width) for inputs in widths), width)


class GIN(Backbone):
    """The graph isomorphism network of Xu et al., with one linear map a layer."""

    def __init__(self, in_features: int, *, width: int = 64, depth: int = 3) -> None:
        widths = input_widths(in_features, width, depth)
        super().__init__((layers.GINLayer(inputs, width) for inputs in widths), width)


class GAT(Backbone):
    """The graph attention network of Veličković et al. The heads share `width` equally."""

    def __init__(
        self, in_features: int, *, width: int = 128, depth: int = 3, heads: int = 8
    ) -> None:
        if width % whole_number(heads, "heads"):
            raise InputError(f"A width of {width} cannot be shared by {heads} heads.")
        widths = input_widths(in_features, width, depth)
        super().__init__((layers.GATLayer(inputs, width, heads) for inputs in widths), width)


class FAGCN(Backbone):
    """The frequency-adaptive network of Bo et al."""

    def __init__(
        self, in_features: int, *, width: int = 64, depth: int = 3, epsilon: float = 0.1
    ) -> None:
        widths = input_widths(width, width, depth)
        super().__init__((layers.FAGCNLayer(inputs, epsilon) for inputs in widths), width)
        self.embedding = layers.Linear(in_features, width)

    def embed(self, batch: Batch, features: Tensor) -> Tensor:
        return self.embedding(features, batch.node_runs, relu=True)


class GNNML3(Backbone):
    """The spectral network of Balcilar et al., for graphs that went through `SpectralSupports`.

    A third of `width` holds the element-wise product, the rest the convolution.
    """

    needs = SpectralSupports()

    def __init__(
        self, in_features: int, *, width: int = 48, depth: int = 3, frequencies: int = 5
    ) -> None:
        widths, gated = input_widths(in_features, width, depth), width // 3
        shape = width - gated, gated, frequencies + 1
        super().__init__((layers.GNNML3Layer(inputs, *shape) for inputs in widths), width)


BACKBONES: dict[str, Callable[..., Backbone]] = {
    backbone.__name__.lower(): backbone for backbone in (MLP, GCN, GIN, GAT, FAGCN, GNNML3)
}
