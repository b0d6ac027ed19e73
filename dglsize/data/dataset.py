"""A set of labelled graphs."""

import hashlib
import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import dgl
import numpy as np

from dglsize.data.graphs import endpoints, node_counts, offsets, ranges, simple_batch
from dglsize.data.labels import label_key
from dglsize.errors import InputError


class Rejected(NamedTuple):
    """A row of a table that gave no graph. Data rows count from 1, blank ones aside."""

    row: int
    reason: str


class Molecule(NamedTuple):
    """What a graph stands for. Its nodes are the atoms in the order of this SMILES."""

    smiles: str
    name: str = ""


Vocabulary = tuple[tuple[Any, ...], ...]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A sequence of `(DGLGraph, class)`. Graphs are simple and undirected, with `ndata["feat"]`.

    Attributes:
        name: the catalog name, or a file's with its suffix, or a folder's with a slash.
        graph: all graphs as one batch. A transform of it treats the whole dataset in one call.
        labels: each graph's class, from 0.
        classes: each class's label in the source.
        features: what `ndata["feat"]` holds, in words.
        rejected: the rows of the source that were left out.
        molecules: each graph's molecule, if the source has SMILES.
        vocabulary: for one-hot features, the values of each node label, in the columns' order.
    """

    name: str
    graph: dgl.DGLGraph
    labels: np.ndarray
    classes: tuple[str, ...]
    features: str
    rejected: tuple[Rejected, ...] = ()
    molecules: tuple[Molecule, ...] = ()
    vocabulary: Vocabulary = ()

    def __post_init__(self) -> None:
        if len(self.labels) != self.graph.batch_size:
            raise InputError(f"There are {len(self)} labels for {self.graph.batch_size} graphs.")

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[dgl.DGLGraph, int]:
        index = range(len(self))[operator.index(index)]
        nodes, edges = (slice(*bounds[index : index + 2].tolist()) for bounds in self._bounds)
        src, dst = (ends[edges] - nodes.start for ends in self.graph.edges())
        graph = dgl.graph((src, dst), num_nodes=nodes.stop - nodes.start)
        graph.ndata["feat"] = self.graph.ndata["feat"][nodes].clone()
        return graph, int(self.labels[index])

    def __iter__(self) -> Iterator[tuple[dgl.DGLGraph, int]]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, graphs={len(self)}, classes={self.class_counts()})"

    @cached_property
    def _bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return offsets(self.sizes), offsets(self.graph.batch_num_edges().numpy())

    @property
    def sizes(self) -> np.ndarray:
        """Each graph's number of nodes."""
        return node_counts(self.graph)

    @property
    def checksum(self) -> str:
        """A SHA-256 of the graphs, features and classes, whatever file they came from."""
        digest = hashlib.sha256()
        features = self.graph.ndata["feat"].numpy()
        fields = (self.graph.edata, "alternate"), (self.graph.ndata, "added")
        marks = [data[name].numpy() for data, name in fields if name in data]  # of a rewiring
        for array in (self.sizes, *endpoints(self.graph), features, self.labels, *marks):
            digest.update(f"{array.dtype}{array.shape}".encode())
            digest.update(array.tobytes())
        return digest.hexdigest()

    def class_counts(self, graphs: np.ndarray | slice = slice(None)) -> dict[str, int]:
        """How many of the given graphs carry each label."""
        counts = np.bincount(self.labels[graphs], minlength=len(self.classes))
        return dict(zip(self.classes, counts.tolist(), strict=True))

    @property
    def rows(self) -> np.ndarray:
        """Each graph's position in the source, from 1, counting the rejected rows too."""
        every = np.arange(1, len(self) + len(self.rejected) + 1)
        return np.setdiff1d(every, [rejected.row for rejected in self.rejected])

    def describe(self) -> dict[str, Any]:
        """The facts that `dglsize describe` prints."""
        return {
            "name": self.name,
            "graphs": len(self),
            "nodes": self.graph.num_nodes(),
            "edges": self.graph.num_edges() // 2,
            "classes": self.class_counts(),
            "sizes": {
                "min": int(self.sizes.min()),
                "median": float(np.median(self.sizes)),
                "max": int(self.sizes.max()),
            },
            "features": self.features,
            "checksum": self.checksum,
            "rejected": [rejected._asdict() for rejected in self.rejected],
        }


def subset(dataset: Dataset, graphs: np.ndarray) -> Dataset:
    """The given graphs, in ascending order, with only the classes that they have."""
    graphs = np.sort(graphs)
    nodes = ranges(offsets(dataset.sizes)[graphs], dataset.sizes[graphs])
    induced = dgl.node_subgraph(dataset.graph, nodes, store_ids=False)
    graph = simple_batch(dataset.sizes[graphs], *endpoints(induced))
    graph.ndata["feat"] = induced.ndata["feat"]
    present, labels = np.unique(dataset.labels[graphs], return_inverse=True)
    classes = tuple(dataset.classes[label] for label in present)
    molecules = tuple(dataset.molecules[index] for index in graphs) if dataset.molecules else ()
    return replace(
        dataset, graph=graph, labels=labels, classes=classes, molecules=molecules, rejected=()
    )


def with_positive_label(dataset: Dataset, label: object) -> Dataset:
    """A two-class dataset in which `label` is class 1."""
    keys = [label_key(name) for name in dataset.classes]
    if len(keys) != 2 or label_key(label) not in keys:
        raise InputError(
            f"The positive label must be one of exactly two classes, but {label!r} was given "
            f"and {dataset.name} has: {', '.join(dataset.classes)}."
        )
    if label_key(label) == keys[1]:
        return dataset
    return replace(dataset, labels=1 - dataset.labels, classes=dataset.classes[::-1])
