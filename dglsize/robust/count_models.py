"""The two models that see a graph as counts of its substructures."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import dgl
import numpy as np
import scipy.sparse as sp

from dglsize.data import Dataset
from dglsize.data.features import ATOMS
from dglsize.robust.kernel import Kernel
from dglsize.robust.substructures import Labelling, substructure_counts
from dglsize.robust.trees import Trees

Counter = Callable[[dgl.DGLGraph, Labelling], sp.csr_array]


class CountModels(NamedTuple):
    labelling: Labelling
    kernel: Kernel
    trees: Trees

    @classmethod
    def fit(
        cls, dataset: Dataset, graphs: np.ndarray, jobs: int | None, count: Counter
    ) -> tuple[CountModels, sp.csr_array]:
        """The models of these graphs, and the counts of all the dataset's."""
        labelling = labelling_of(dataset, graphs)
        counts = count(dataset.graph, labelling)
        problem = counts[graphs], dataset.labels[graphs], len(dataset.classes)
        return cls(labelling, Kernel.fit(*problem), Trees.fit(*problem, jobs)), counts

    @property
    def offsets(self) -> dict[str, np.ndarray]:
        return {"kernel": self.kernel.offset, "trees": self.trees.offset}

    def scores(self, counts: sp.csr_array) -> dict[str, np.ndarray]:
        """Each model's [graphs, classes], before its offset."""
        return {"kernel": self.kernel.scores(counts), "trees": self.trees.scores(counts)}

    def centred_scores(self, graph: dgl.DGLGraph) -> dict[str, np.ndarray]:
        scores = self.scores(substructure_counts(graph, self.labelling))
        return {part: scores[part] + offset for part, offset in self.offsets.items()}

    def arrays(self) -> dict[str, np.ndarray]:
        parts = self._asdict().items()
        return {f"{n}.{field}": a for n, part in parts for field, a in part._asdict().items()}

    @classmethod
    def take_from(cls, arrays: dict[str, np.ndarray]) -> CountModels:
        """The inverse of `arrays`, which removes those that it uses."""

        def fields(name: str, kind: type[Labelling | Kernel | Trees]) -> list[np.ndarray]:
            return [arrays.pop(f"{name}.{field}") for field in kind._fields]

        return cls(
            Labelling(*fields("labelling", Labelling)),
            Kernel(*fields("kernel", Kernel)),
            Trees(*fields("trees", Trees)),
        )


def labelling_of(dataset: Dataset, graphs: np.ndarray) -> Labelling:
    """The labelling that these graphs' nodes give."""
    nodes = np.repeat(np.isin(np.arange(len(dataset)), graphs), dataset.sizes)
    return Labelling.fit(dataset.graph.ndata["feat"].numpy()[nodes], dataset.features == ATOMS)
