"""The reader of the TUDataset format."""

import warnings
from functools import partial

import numpy as np

from dglsize.data.dataset import Dataset
from dglsize.data.features import with_features
from dglsize.data.graphs import simple_batch
from dglsize.data.labels import encode_labels
from dglsize.data.limits import check_limits
from dglsize.data.members import Members
from dglsize.errors import InputError

EDGES = "_A.txt"
INDICATOR = "_graph_indicator.txt"
GRAPH_LABELS = "_graph_labels.txt"
NODE_LABELS = "_node_labels.txt"
NODE_ATTRIBUTES = "_node_attributes.txt"


def read_tu(
    members: Members, name: str, node_features: str | None = None, labelled: bool = True
) -> Dataset:
    """Read a TU dataset. By default its features are its node labels, if it has any."""
    # Only the indicator file knows of isolated nodes, so it gives the sizes.
    owner = members.numbers(INDICATOR, columns=1)[:, 0]
    steps = np.diff(owner, prepend=0)
    if not np.isin(steps, (0, 1)).all() or 0 in owner[:1]:
        raise InputError(f"The {INDICATOR} file must number the graphs 1, 2, 3, ... in order.")
    sizes = np.bincount(owner)[1:]
    check_limits(len(sizes), sizes.max(initial=0))
    graph = simple_batch(sizes, *members.numbers(EDGES, columns=2).T - 1)
    if not graph.num_edges():
        warnings.warn(f"{name} has no edges. Is its {EDGES} file complete?", stacklevel=2)
    sources = {
        kind: partial(members.numbers, ending, whole=kind == "labels")
        for kind, ending in {"labels": NODE_LABELS, "attributes": NODE_ATTRIBUTES}.items()
        if members.find(ending)
    }
    graph, features, vocabulary = with_features(graph, sources, node_features)
    labels = members.numbers(GRAPH_LABELS, columns=1)[:, 0] if labelled else [0] * len(sizes)
    return Dataset(name, graph, *encode_labels(labels), features, vocabulary=vocabulary)
