"""The reader of the TUDataset format."""

import numpy as np
import torch

from dglsize.data.dataset import Dataset
from dglsize.data.graphs import simple_batch
from dglsize.data.labels import encode_labels
from dglsize.data.members import Members
from dglsize.errors import InputError, choose

EDGES = "_A.txt"
INDICATOR = "_graph_indicator.txt"
GRAPH_LABELS = "_graph_labels.txt"
NODE_LABELS = "_node_labels.txt"
NODE_ATTRIBUTES = "_node_attributes.txt"

MAX_NODE_LABELS = 1000
_FEATURES = {
    "labels": "one-hot node labels",
    "attributes": "node attributes",
    "degree": "1 and log(1 + degree)",
}


def read_tu(members: Members, name: str, node_features: str | None = None) -> Dataset:
    """Read a TU dataset. By default its features are the first of `_FEATURES` that it has."""
    # Only the indicator file knows of isolated nodes, so it gives the sizes.
    owner = members.numbers(INDICATOR, columns=1)[:, 0]
    steps = np.diff(owner, prepend=0)
    if not np.isin(steps, (0, 1)).all() or 0 in owner[:1]:
        raise InputError(f"The {INDICATOR} file must number the graphs 1, 2, 3, ... in order.")
    src, dst = members.numbers(EDGES, columns=2).T - 1
    graph = simple_batch(np.bincount(owner)[1:], src, dst)

    if node_features is not None:
        kind = choose(node_features, _FEATURES, "node features")
    elif members.find(NODE_LABELS):
        kind = "labels"
    else:
        kind = "attributes" if members.find(NODE_ATTRIBUTES) else "degree"

    if kind == "labels":
        features = np.hstack([_one_hot(column) for column in _node_labels(members).T])
    elif kind == "attributes":
        features = members.numbers(NODE_ATTRIBUTES, whole=False)
    else:
        features = np.column_stack([np.ones(len(owner)), np.log1p(graph.in_degrees().numpy())])
    if len(features) != len(owner):
        raise InputError(f"There are node {kind} for {len(features)} of {len(owner)} nodes.")
    graph.ndata["feat"] = torch.tensor(features, dtype=torch.float32).contiguous()

    labels, classes = encode_labels(members.numbers(GRAPH_LABELS, columns=1)[:, 0])
    return Dataset(name, graph, labels, classes, _FEATURES[kind])


def _node_labels(members: Members) -> np.ndarray:
    labels = members.numbers(NODE_LABELS)
    if labels.size == 0:
        raise InputError(f"The {NODE_LABELS} file is empty.")
    return labels


def _one_hot(values: np.ndarray) -> np.ndarray:
    distinct = np.unique(values)
    if len(distinct) > MAX_NODE_LABELS:
        raise InputError(
            f"There are {len(distinct):,} distinct node labels; the limit is {MAX_NODE_LABELS:,}."
        )
    return values[:, None] == distinct
