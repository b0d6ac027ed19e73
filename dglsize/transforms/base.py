"""What the transforms share."""

from collections.abc import Callable

import dgl
import numpy as np
import torch

from dglsize.errors import InputError


class Transform(dgl.transforms.BaseTransform):
    """Options in `__init__`, a graph in `__call__`, and a `repr` that shows the options."""

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({options})"


def applied(function: Callable[[dgl.DGLGraph], dgl.DGLGraph], batch: dgl.DGLGraph) -> dgl.DGLGraph:
    """A transform of a batch. Any but our own goes graph by graph: most of DGL's merge a batch."""
    if isinstance(function, Transform):
        return function(batch)
    graphs = dgl.unbatch(batch)
    for graph in graphs:  # the function may write into its input
        graph.ndata.update({name: values.clone() for name, values in graph.ndata.items()})
    results = [function(graph) for graph in graphs]
    name = getattr(function, "__name__", function)
    any_added = any("added" in getattr(result, "ndata", ()) for result in results)
    for index, result in enumerate(results):
        if not isinstance(result, dgl.DGLGraph) or "feat" not in result.ndata:
            raise InputError(
                f"{name} must return a DGLGraph that keeps ndata['feat'], but for graph "
                f"{index + 1} it returned {' '.join(repr(result).split())[:200]}."
            )
        result.set_batch_num_nodes(torch.tensor([result.num_nodes()], dtype=result.idtype))
        result.set_batch_num_edges(torch.tensor([result.num_edges()], dtype=result.idtype))
        if any_added and "added" not in result.ndata:  # only graphs with new nodes have the mark
            result.ndata["added"] = torch.zeros(result.num_nodes(), dtype=torch.bool)
    try:
        return dgl.batch(results)
    except dgl.DGLError as error:
        raise InputError(f"{name} must give all graphs the same fields. {error}") from error


def writable_copy(graph: dgl.DGLGraph) -> dgl.DGLGraph:
    """A graph with the same structure, batching and fields, to which fields can be added."""
    if not graph.is_homogeneous:
        raise InputError("The graph has several node or edge types; use dgl.to_homogeneous first.")
    return graph.local_var()


def as_field(values: np.ndarray, graph: dgl.DGLGraph) -> torch.Tensor:
    """`values` in torch's default float type, on the graph's device."""
    return torch.tensor(values, dtype=torch.get_default_dtype(), device=graph.device)
