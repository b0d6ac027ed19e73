"""The reader of the Open Graph Benchmark's raw format.

ogb's own loader asks questions on standard input and caches through pickle, so it is not used.
"""

import csv
import io

import numpy as np

from dglsize.data.dataset import Dataset, Molecule
from dglsize.data.features import ATOMS, with_features
from dglsize.data.files import decode
from dglsize.data.graphs import offsets, simple_batch
from dglsize.data.labels import encode_labels
from dglsize.data.limits import check_limits
from dglsize.data.members import Members
from dglsize.errors import InputError

EDGES = "/edge.csv"
NODE_COUNTS = "/num-node-list.csv"
EDGE_COUNTS = "/num-edge-list.csv"
NODE_FEATURES = "/node-feat.csv"
GRAPH_LABELS = "/graph-label.csv"
MOLECULES = "/mapping/mol.csv"


def read_ogb(members: Members, name: str, labelled: bool = True) -> Dataset:
    """Read an OGB graph-property dataset with one task."""
    sizes = members.numbers(NODE_COUNTS, columns=1)[:, 0]
    check_limits(len(sizes), sizes.max(initial=0))
    edge_counts = members.numbers(EDGE_COUNTS, columns=1)[:, 0]
    edges = members.numbers(EDGES, columns=2)
    features = members.numbers(NODE_FEATURES, whole=False)
    expected = len(sizes), edge_counts.sum(), sizes.sum()
    if (len(edge_counts), len(edges), len(features)) != expected or (edge_counts < 0).any():
        raise InputError("Its lists of node and edge counts do not match its nodes and edges.")

    src, dst = edges.T + np.repeat(offsets(sizes)[:-1], edge_counts)
    graph, kind, _ = with_features(
        simple_batch(sizes, src, dst), {"attributes": lambda: features}, None
    )
    if features.shape[1] == 9 and (features % 1 == 0).all():
        kind = ATOMS
    labels = members.numbers(GRAPH_LABELS, columns=1)[:, 0] if labelled else [0] * len(sizes)
    return Dataset(
        name, graph, *encode_labels(labels), kind, molecules=_molecules(members, len(sizes))
    )


def _molecules(members: Members, graphs: int) -> tuple[Molecule, ...]:
    """The SMILES that OGB's molecule datasets list beside their graphs."""
    if not members.find(MOLECULES):
        return ()
    text = decode(MOLECULES, members.read(MOLECULES))
    smiles = [row.get("smiles") or "" for row in csv.DictReader(io.StringIO(text))]
    usable = len(smiles) == graphs and all(smiles)
    return tuple(map(Molecule, smiles)) if usable else ()
