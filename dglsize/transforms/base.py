"""What the transforms share."""

import dgl
import numpy as np
import torch

from dglsize.errors import InputError


class Transform(dgl.transforms.BaseTransform):
    """Options in `__init__`, a graph in `__call__`, and a `repr` that shows the options."""

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({options})"


def writable_copy(graph: dgl.DGLGraph) -> dgl.DGLGraph:
    """A graph with the same structure, batching and fields, to which fields can be added."""
    if not graph.is_homogeneous:
        raise InputError("The graph has several node or edge types; use dgl.to_homogeneous first.")
    return graph.local_var()


def as_field(values: np.ndarray, graph: dgl.DGLGraph) -> torch.Tensor:
    """`values` in torch's default float type, on the graph's device."""
    return torch.tensor(values, dtype=torch.get_default_dtype(), device=graph.device)
