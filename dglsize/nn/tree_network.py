"""The network for TreeNeighborsMatch, around the layers of any backbone."""

import math

from torch import Tensor, nn

from dglsize.nn.backbones import Backbone
from dglsize.nn.batch import Batch
from dglsize.nn.layers import Linear
from dglsize.nn.transformer import normalized


class TreeNetwork(Backbone):
    """Summed embeddings of each node's key and value, then layers with residuals and LayerNorm.

    The features are a key and a value, each a number up to `leaves`, where 0 stands for none.
    """

    def __init__(self, backbone: Backbone, leaves: int) -> None:
        super().__init__(map(_Residual, backbone.layers), backbone.out_features)
        self.symbols = leaves + 1
        # With unit variance, as in `torch.nn.Embedding`.
        self.embedding = Linear(2 * self.symbols, self.out_features, False, math.sqrt(3))

    def embed(self, batch: Batch, features: Tensor) -> Tensor:
        two_hot = features.new_zeros(len(features), 2, self.symbols)
        two_hot.scatter_(2, features.long().unsqueeze(2), 1)
        return self.embedding(two_hot.flatten(1), batch.node_runs)


class _Residual(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, batch: Batch, x: Tensor, initial: Tensor) -> Tensor:
        return normalized(x + self.layer(batch, x, initial))
