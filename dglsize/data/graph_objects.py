"""Datasets from DGL or NetworkX graphs in memory, and from files of `dgl.save_graphs`."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import dgl
import networkx as nx
import numpy as np

from dglsize.data.dataset import Dataset, Rejected
from dglsize.data.features import with_features
from dglsize.data.graphs import endpoints, offsets, simple_batch
from dglsize.data.labels import LabelReader, encode_labels
from dglsize.data.limits import MAX_GRAPHS, check_limits
from dglsize.errors import InputError

_NODE_FIELDS = {"labels": ("label",), "attributes": ("feat", "x", "attr", "h")}
_LABEL_FIELDS = ("label", "labels", "glabel", "y")


def read_dgl_file(path: Path, labelled: bool) -> list[tuple[dgl.DGLGraph, Any]]:
    """The pairs of graph and label in a file of `dgl.save_graphs`, which holds no pickle."""
    try:
        graphs, fields = dgl.load_graphs(str(path))
    except dgl.DGLError as error:
        raise InputError("It is not a file of dgl.save_graphs, or it is cut off.") from error
    keys = [key for key in fields if key in _LABEL_FIELDS] or list(fields)
    if labelled and len(keys) != 1:
        raise InputError(f"It needs one tensor of graph labels, but has: {list(fields)}.")
    return pair_up(graphs, fields[keys[0]] if labelled else None)


def pair_up(items: Iterable[Any], labels: Iterable[Any] | None) -> list[tuple[Any, Any]]:
    """Pairs of graph and label, from such pairs, or from graphs with or without `labels`."""
    items = list(islice(items, MAX_GRAPHS + 1))
    check_limits(len(items))
    if labels is not None:
        labels = list(labels)
        if len(labels) != len(items):
            raise InputError(f"There are {len(labels)} labels for {len(items)} graphs.")
        items = list(zip(items, labels, strict=True))
    pairs = [item if isinstance(item, tuple | list) else (item, None) for item in items]
    for number, pair in enumerate(pairs, start=1):
        if len(pair) != 2 or not isinstance(pair[0], dgl.DGLGraph | nx.Graph):
            raise InputError(f"Item {number} is no DGL or NetworkX graph, nor one with its label.")
    return [(graph, _scalar(label)) for graph, label in pairs]


def from_graphs(
    name: str,
    pairs: Sequence[tuple[Any, Any]],
    threshold: float | None,
    node_features: str | None,
    labelled: bool = True,
) -> Dataset:
    """Graphs without a label or without nodes are reported and left out."""
    reader = LabelReader((label for _, label in pairs if labelled), threshold, "The list of labels")
    graphs, labels, rejected = [], [], []
    for number, (graph, label) in enumerate(pairs, start=1):
        try:
            if not graph.number_of_nodes():
                raise InputError("no nodes")
            labels.append(reader(label) if labelled else "0")
            graphs.append(graph)
        except InputError as error:
            rejected.append(Rejected(number, str(error)))
    if not graphs:
        cause = f"Graph 1: {rejected[0].reason}." if rejected else "The list is empty."
        raise InputError(f"No graph can be used. {cause}")

    sizes = np.array([graph.number_of_nodes() for graph in graphs])
    check_limits(len(sizes), sizes.max())
    edges = [_edges(graph) + start for graph, start in zip(graphs, offsets(sizes), strict=False)]
    available = {kind: keys for kind, keys in _NODE_FIELDS.items() if _field(graphs[0], keys)}
    # Unlike a TU dataset's attributes, a graph's "feat" is meant as its model's input.
    sources = {
        kind: lambda k=keys: _node_values(graphs, k) for kind, keys in reversed(available.items())
    }
    graph, features, vocabulary = with_features(
        simple_batch(sizes, *np.hstack(edges)), sources, node_features
    )
    return Dataset(name, graph, *encode_labels(labels), features, tuple(rejected), (), vocabulary)


def _scalar(label: Any) -> Any:
    if np.size(label.numpy() if hasattr(label, "numpy") else label) != 1:
        raise InputError(f"A graph has one label, not {label!r}.")
    return label.item() if hasattr(label, "item") else label


def _edges(graph: Any) -> np.ndarray:
    if isinstance(graph, nx.Graph):
        index = {node: position for position, node in enumerate(graph)}
        return np.array([(index[u], index[v]) for u, v in graph.edges()], np.int64).reshape(-1, 2).T
    if not graph.is_homogeneous or graph.batch_size > 1:
        raise InputError("Each DGL graph must be a single one, with one type of node and of edge.")
    return np.stack(endpoints(graph))


def _field(graph: Any, keys: Sequence[str]) -> str | None:
    fields = next(iter(graph.nodes.values())) if isinstance(graph, nx.Graph) else graph.ndata
    return next((key for key in keys if key in fields), None)


def _node_values(graphs: Sequence[Any], keys: Sequence[str]) -> np.ndarray:
    key, blocks = _field(graphs[0], keys), []
    try:
        for graph in graphs:
            if isinstance(graph, nx.Graph):
                values = np.array([np.asarray(data[key]) for data in graph.nodes.values()])
            else:
                values = graph.ndata[key].numpy(force=True)
            blocks.append(values.reshape(len(values), -1))
        return np.vstack(blocks)
    except (KeyError, ValueError) as error:
        raise InputError(f"Not every node has a field {key!r} of the same length.") from error
