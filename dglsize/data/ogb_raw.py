"""The reader of the Open Graph Benchmark's raw format.

ogb's own loader asks questions on standard input and caches through pickle, so it is not used.
"""

import numpy as np
import torch

from dglsize.data.dataset import Dataset
from dglsize.data.graphs import offsets, simple_batch
from dglsize.data.labels import encode_labels
from dglsize.data.members import Members
from dglsize.errors import InputError

EDGES = "/edge.csv"
NODE_COUNTS = "/num-node-list.csv"
EDGE_COUNTS = "/num-edge-list.csv"
NODE_FEATURES = "/node-feat.csv"
GRAPH_LABELS = "/graph-label.csv"

FEATURES = "OGB node features"


def read_ogb(members: Members, name: str) -> Dataset:
    """Read an OGB graph-property dataset with one task."""
    sizes = members.numbers(NODE_COUNTS, columns=1)[:, 0]
    edge_counts = members.numbers(EDGE_COUNTS, columns=1)[:, 0]
    edges = members.numbers(EDGES, columns=2)
    features = members.numbers(NODE_FEATURES, whole=False)
    expected = len(sizes), edge_counts.sum(), sizes.sum()
    if (len(edge_counts), len(edges), len(features)) != expected or (edge_counts < 0).any():
        raise InputError("Its lists of node and edge counts do not match its nodes and edges.")

    src, dst = edges.T + np.repeat(offsets(sizes)[:-1], edge_counts)
    graph = simple_batch(sizes, src, dst)
    graph.ndata["feat"] = torch.tensor(features, dtype=torch.float32).contiguous()
    labels, classes = encode_labels(members.numbers(GRAPH_LABELS, columns=1)[:, 0])
    return Dataset(name, graph, labels, classes, FEATURES)
