"""Node features: which a dataset gets, and how a saved model gives new graphs the same ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import dgl
import numpy as np
import torch

from dglsize.data.dataset import Dataset, Vocabulary
from dglsize.data.graphs import offsets
from dglsize.errors import InputError, choose

MAX_NODE_LABELS = 1000
ATOMS = "OGB atom features"
KINDS = {
    "labels": "one-hot node labels",
    "attributes": "node attributes",
    "degree": "1 and log(1 + degree)",
}


def with_features(
    graph: dgl.DGLGraph, sources: Mapping[str, Callable[[], np.ndarray]], wanted: str | None
) -> tuple[dgl.DGLGraph, str, Vocabulary]:
    """Set `ndata["feat"]` to the wanted kind: by default the first source, or else the degree.

    Returns the graph, the features in words, and for one-hot labels what their columns mean.
    """
    kind = (
        next(iter(sources), "degree") if wanted is None else choose(wanted, KINDS, "node features")
    )
    vocabulary: Vocabulary = ()
    if kind == "degree":
        degrees = graph.in_degrees().numpy()
        values = np.column_stack([np.ones(len(degrees)), np.log1p(degrees)])
    elif kind not in sources:
        raise InputError(f"It has no node {kind}.")
    elif len(values := sources[kind]()) != graph.num_nodes():
        raise InputError(f"There are node {kind} for {len(values)} of {graph.num_nodes()} nodes.")
    elif kind == "labels":
        vocabulary = tuple(tuple(np.unique(column).tolist()) for column in values.T)
        if (count := sum(map(len, vocabulary))) > MAX_NODE_LABELS:
            raise InputError(f"It has {count:,} node labels; the limit is {MAX_NODE_LABELS:,}.")
        values = _one_hot(list(values.T), vocabulary)
    elif values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise InputError("Its node attributes must all be finite numbers.")
    graph.ndata["feat"] = _as_features(values)
    return graph, KINDS[kind], vocabulary


@dataclass(frozen=True)
class Featurizer:
    """A dataset's node features, to be given to other graphs.

    For each categorical column, `vocabulary` lists the values that the dataset had, and
    `fallbacks` the rarest of them, which stands in for any new value.
    """

    features: str
    width: int
    vocabulary: Vocabulary
    fallbacks: tuple[Any, ...]

    @classmethod
    def of(cls, dataset: Dataset) -> Featurizer:
        columns = [np.unique(column, return_counts=True) for column in _categories(dataset)]
        vocabulary = tuple(tuple(values.tolist()) for values, _ in columns)
        fallbacks = tuple(values[counts.argmin()].item() for values, counts in columns)
        return cls(dataset.features, dataset.graph.ndata["feat"].shape[1], vocabulary, fallbacks)

    @property
    def kind(self) -> str | None:
        """The `node_features` with which to load graphs for this featurizer."""
        return next((kind for kind, words in KINDS.items() if words == self.features), None)

    def __call__(self, dataset: Dataset) -> tuple[dgl.DGLGraph, np.ndarray]:
        """The dataset's graphs with these features, and which of them needed a fallback."""
        graph, columns = dataset.graph.local_var(), _categories(dataset)
        width = self.width if columns else graph.ndata["feat"].shape[1]
        if (dataset.features, len(columns), width) != (
            self.features,
            len(self.vocabulary),
            self.width,
        ):
            raise InputError(
                f"The model takes {self.features} ({self.width} columns), but {dataset.name} has "
                f"{dataset.features} ({graph.ndata['feat'].shape[1]} columns)."
            )
        new = np.zeros(graph.num_nodes(), bool)
        for index, (known, fallback) in enumerate(
            zip(self.vocabulary, self.fallbacks, strict=True)
        ):
            seen = np.isin(columns[index], known)
            columns[index], new = np.where(seen, columns[index], fallback), new | ~seen
        if columns:
            atoms = self.features == ATOMS
            values = np.column_stack(columns) if atoms else _one_hot(columns, self.vocabulary)
            graph.ndata["feat"] = _as_features(values)
        return graph, np.logical_or.reduceat(new, offsets(dataset.sizes)[:-1])


def _categories(dataset: Dataset) -> list[np.ndarray]:
    """The nodes' values of each categorical feature."""
    features = dataset.graph.ndata["feat"].numpy()
    if dataset.features == ATOMS:
        return list(features.T.astype(np.int64))
    blocks = np.split(
        features, np.cumsum([len(known) for known in dataset.vocabulary], dtype=int), axis=1
    )
    return [
        np.array(known)[block.argmax(axis=1)]
        for known, block in zip(dataset.vocabulary, blocks, strict=False)
    ]


def _one_hot(columns: list[np.ndarray], vocabulary: Vocabulary) -> np.ndarray:
    pairs = zip(columns, vocabulary, strict=True)
    return np.hstack([column[:, None] == np.array(known) for column, known in pairs])


def _as_features(values: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(np.array(values, dtype=np.float32, order="C"))
