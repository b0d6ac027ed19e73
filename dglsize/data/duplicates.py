"""Which graphs of a dataset are the same compound, or the same graph?"""

from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from dglsize.data.dataset import Dataset
from dglsize.data.graphs import adjacency, offsets

_REFINEMENTS = 8


def compound_groups(dataset: Dataset) -> list[list[int]]:
    """Graph indices by compound: molecules by their parent, other graphs by a structural hash."""
    if not dataset.molecules:
        return _groups(_graph_hashes(dataset).tolist())
    from dglsize.data.molecules import parent_smiles  # only SMILES need RDKit

    return _groups(parent_smiles(molecule.smiles) for molecule in dataset.molecules)


def conflicting(dataset: Dataset, groups: list[list[int]]) -> list[list[int]]:
    """The groups whose labels disagree."""
    return [group for group in groups if len(set(dataset.labels[group])) > 1]


def count_duplicates(dataset: Dataset, groups: list[list[int]]) -> dict[str, int]:
    """How often the dataset repeats or contradicts itself."""
    counts = {
        "duplicates": len(dataset) - len(groups),
        "conflicting_labels": len(conflicting(dataset, groups)),
    }
    if smiles := [molecule.smiles for molecule in dataset.molecules]:
        counts["salts"] = sum("." in each for each in smiles)
        counts["salts_with_parent"] = sum(
            len({"." in smiles[index] for index in group}) == 2 for group in groups
        )
    return counts


def representatives(dataset: Dataset, groups: list[list[int]]) -> np.ndarray:
    """One graph a group: the smallest with the group's majority label. A tie gives none."""
    chosen, sizes = [], dataset.sizes
    for group in groups:
        votes = np.bincount(dataset.labels[group])
        if np.count_nonzero(votes == votes.max()) == 1:
            agreeing = (index for index in group if dataset.labels[index] == votes.argmax())
            chosen.append(min(agreeing, key=sizes.__getitem__))
    return np.sort(np.array(chosen, dtype=np.int64))


def _groups(keys: Iterable[Hashable]) -> list[list[int]]:
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    return list(groups.values())


def _graph_hashes(dataset: Dataset) -> np.ndarray:
    """A Weisfeiler-Lehman hash: equal for graphs that message passing cannot tell apart."""
    rng = np.random.default_rng(0)

    def scrambled(values: np.ndarray) -> np.ndarray:
        distinct, index = np.unique(values, return_inverse=True)
        return rng.integers(2**64, size=len(distinct), dtype=np.uint64)[index]

    edges = adjacency(dataset.graph).astype(np.uint64)
    colours = np.zeros(dataset.graph.num_nodes(), np.uint64)
    for column in dataset.graph.ndata["feat"].numpy().T:
        colours += scrambled(column)
    for _ in range(_REFINEMENTS):  # the sums wrap around, which suits a hash
        colours = scrambled(colours) + edges @ scrambled(colours)
    return np.add.reduceat(scrambled(colours), offsets(dataset.sizes)[:-1])
