"""Splits by size: train on small graphs, test on small and on large ones."""

import hashlib
import json
import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from dglsize.data.dataset import Dataset
from dglsize.data.files import decode
from dglsize.errors import InputError, whole_number

FORMAT_VERSION = 1
TESTS = ("small_test", "large_test", "matched_test")
PARTS = ("train", "val", *TESTS)


@dataclass(frozen=True, eq=False)
class Split:
    """Graph indices by part. Only the large and matched tests may overlap.

    Attributes:
        name: where the split came from.
        parts: the indices of `train`, `val`, `small_test`, `large_test` and `matched_test`.
        notes: where the data did not allow the split as defined.
    """

    name: str
    parts: dict[str, np.ndarray] = field(repr=False)
    notes: tuple[str, ...] = ()

    def __getitem__(self, part: str) -> np.ndarray:
        return self.parts[part]

    @property
    def tests(self) -> list[str]:
        """The names of the parts that are scored."""
        return [part for part in self.parts if part not in ("train", "val")]

    def as_lists(self) -> dict[str, list[int]]:
        """The parts as plain lists."""
        return {part: graphs.tolist() for part, graphs in self.parts.items()}

    @property
    def checksum(self) -> str:
        """A SHA-256 of the indices."""
        return hashlib.sha256(json.dumps(self.as_lists()).encode()).hexdigest()

    def save(self, path: str | Path) -> None:
        """Write the JSON file that `read_split` and `--split` read."""
        Path(path).write_text(json.dumps({"version": FORMAT_VERSION, **self.as_lists()}))


def order_by_size(dataset: Dataset, seed: int) -> np.ndarray:
    """Graph indices from small to large. File order often follows the label, so ties are drawn."""
    return np.lexsort((np.random.default_rng([seed, 0]).random(len(dataset)), dataset.sizes))


def size_split(dataset: Dataset, seed: int = 0, pool_share: float = 0.5) -> Split:
    """The paper's split, and a matched test.

    The pool is the smallest `pool_share` of the graphs. Of each class in it, 70% train, 15% form
    the small test and the rest validate. The large test takes as many of each class's largest
    graphs as the small test has. The matched test is described at `matched_test`.
    """
    whole_number(seed, "The split's seed", least=0)
    if not 0 < pool_share < 1:
        raise InputError(f"pool_share must lie between 0 and 1, not {pool_share}.")
    order = order_by_size(dataset, seed)
    pool, outside = np.split(order, [math.ceil(round(pool_share * len(dataset), 9))])
    rng = np.random.default_rng([seed, 1])
    chosen: dict[str, list[int]] = {part: [] for part in PARTS}
    notes = []
    for label, name in enumerate(dataset.classes):
        small = rng.permutation(pool[dataset.labels[pool] == label])
        train, test = 70 * len(small) // 100, 15 * len(small) // 100
        largest = outside[dataset.labels[outside] == label][::-1][:test]
        chosen["train"].extend(small[:train])
        chosen["small_test"].extend(small[train : train + test])
        chosen["val"].extend(small[train + test :])
        chosen["large_test"].extend(largest)
        if test == 0:
            notes.append(
                f"Class {name} has only {len(small)} small graphs, too few for the small and "
                "large tests."
            )
        elif len(largest) < test:
            notes.append(
                f"The large test is shrunk: class {name} has only {len(largest)} graphs outside "
                f"the pool, where {test} are called for."
            )
    chosen["matched_test"].extend(matched_test(dataset, outside, seed))
    return _checked(f"seed {seed}", chosen, notes, dataset)


def matched_test(dataset: Dataset, candidates: np.ndarray, seed: int) -> np.ndarray:
    """Large graphs among which size says nothing about the class.

    The candidates at or above the dataset's 75th percentile of size fall into bins 10% wide.
    Each bin gives as many graphs of every class as its rarest class has.
    """
    sizes = dataset.sizes
    large = np.sort(candidates[sizes[candidates] >= np.percentile(sizes, 75)])
    large = np.random.default_rng([seed, 2]).permutation(large)
    bins = np.floor(np.log(sizes[large]) / np.log(1.1))
    chosen: list[int] = []
    for size_bin in np.unique(bins):
        graphs = large[bins == size_bin]
        classes = [graphs[dataset.labels[graphs] == c] for c in range(len(dataset.classes))]
        for members in classes:
            chosen.extend(members[: min(map(len, classes))])
    return np.array(chosen, dtype=np.int64)


def read_split(path: str | Path, dataset: Dataset) -> Split:
    """Read a JSON split of `dataset`. If it has no matched test, one is drawn with seed 0."""
    path = Path(path).expanduser()
    try:
        parts = parse_split(decode(path.name, path.read_bytes()), len(dataset))
        if "matched_test" not in parts:
            used = parts["train"] + parts["val"] + parts["small_test"]
            unused = np.setdiff1d(np.arange(len(dataset)), used)
            parts["matched_test"] = matched_test(dataset, unused, seed=0).tolist()
        return _checked(path.name, parts, [], dataset)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot use the split {path}. {error}") from error


def parse_split(text: str, graphs: int) -> dict[str, list[int]]:
    """The index lists of a split file, checked against the number of graphs."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"It is not valid JSON: {error}.") from error
    if not isinstance(document, dict):
        raise InputError(f"It must be a JSON object with the lists {', '.join(PARTS[:4])}.")
    parts = {key.strip().lower(): value for key, value in document.items()}
    if (version := parts.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(f"Its format version is {version!r}; this dglsize reads {FORMAT_VERSION}.")
    if missing := [part for part in PARTS[:4] if part not in parts]:
        raise InputError(f"It lacks the lists {', '.join(missing)}.")
    parts = {part: parts[part] for part in PARTS if part in parts}
    for part, indices in parts.items():
        if not isinstance(indices, list) or any(type(index) is not int for index in indices):
            raise InputError(f"{part} must be a list of whole numbers.")
        if outside := [index for index in indices if not 0 <= index < graphs]:
            raise InputError(f"{part} names graph {outside[0]}, outside 0 to {graphs - 1}.")
        if len(set(indices)) < len(indices):
            raise InputError(f"{part} names a graph twice.")
    return parts


def _checked(name: str, lists: dict[str, list[int]], notes: list[str], dataset: Dataset) -> Split:
    parts = {part: np.sort(np.array(lists[part], dtype=np.int64)) for part in PARTS}
    for index, first in enumerate(PARTS[:3]):
        for second in PARTS[index + 1 :]:
            if len(shared := np.intersect1d(parts[first], parts[second])):
                raise InputError(f"Graph {shared[0]} is in both {first} and {second}.")
    counts = dataset.class_counts(parts["train"])
    if np.count_nonzero(list(counts.values())) < 2 or not len(parts["val"]):
        raise InputError(
            f"Training needs two classes and a validation graph, but the split of {dataset.name} "
            f"has training classes {counts} and {len(parts['val'])} validation graphs."
        )
    notes += [f"{test} is empty, so it has no scores." for test in TESTS if not len(parts[test])]
    return Split(name, parts, tuple(notes))
