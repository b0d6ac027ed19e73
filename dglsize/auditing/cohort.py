"""The graphs that an audit trains and tests on, and their folds."""

from dataclasses import dataclass

import numpy as np

from dglsize.data import Dataset, Split
from dglsize.data.dataset import subset
from dglsize.data.folds import fold_of
from dglsize.errors import InputError

FOLDS = 5
LEAST_PER_CLASS = 10


@dataclass(frozen=True, eq=False)
class Cohort:
    """Distinct graphs on two sides of a size cut-off. Models train on the source side.

    Attributes:
        dataset: the graphs, or None if fewer than two classes have enough on both sides.
        origin: each graph's index in the user's dataset.
        is_source: each graph's side.
        notes: what was left out, in words.
    """

    dataset: Dataset | None
    origin: np.ndarray
    is_source: np.ndarray
    notes: list[str]


def median_cutoff(sizes: np.ndarray) -> int:
    """The largest size of the small graphs that comes closest to halving the dataset."""
    distinct, counts = np.unique(sizes, return_counts=True)
    return int(distinct[np.argmin(abs(np.cumsum(counts) - len(sizes) / 2))])


def draw_cohort(
    dataset: Dataset, distinct: np.ndarray, is_source: np.ndarray, max_graphs: int, seed: int
) -> Cohort:
    """Of the `distinct` graphs, the classes with enough on both sides, thinned to `max_graphs`."""
    rng, notes = np.random.default_rng([seed, 0]), []
    cells: list[np.ndarray] = []
    for label, name in enumerate(dataset.classes):
        members = distinct[dataset.labels[distinct] == label]
        sides = members[is_source[members]], members[~is_source[members]]
        if min(map(len, sides)) >= LEAST_PER_CLASS:
            cells += sides
        else:
            notes.append(
                f"Class {name} has {len(sides[0]):,} distinct examples to train on and "
                f"{len(sides[1]):,} to test on. It takes {LEAST_PER_CLASS} of each, so it is "
                "left out."
            )
    if len(cells) < 4:
        return Cohort(None, distinct, is_source[distinct], notes)

    counts = np.array([len(cell) for cell in cells])
    if max_graphs < LEAST_PER_CLASS * len(cells):
        raise InputError(f"max_graphs must be at least {LEAST_PER_CLASS * len(cells)} here.")
    # One ceiling for every class and side, so that the rare ones are kept whole.
    ceilings = np.arange(1, min(counts.max(), max_graphs) + 1)
    ceiling = ceilings[np.minimum(counts, ceilings[:, None]).sum(axis=1) <= max_graphs][-1]
    origin = np.sort(np.concatenate([rng.permutation(cell)[:ceiling] for cell in cells]))
    if len(origin) < counts.sum():
        notes.append(
            f"To keep the audit quick, it uses a random sample of {len(origin):,} of the "
            f"{counts.sum():,} distinct examples: at most {ceiling:,} of each class on each side "
            "of the cut-off. Raise --max-graphs to use more."
        )
    return Cohort(subset(dataset, origin), origin, is_source[origin], notes)


def size_folds(labels: np.ndarray, is_source: np.ndarray, seed: int) -> list[Split]:
    """Each fold tests on its fifth of the source side and on the whole other side.

    A tenth of the source side validates, and the rest trains. All folds have the same class counts.
    """
    rng = np.random.default_rng([seed, 1])
    classes = [
        rng.permutation(np.flatnonzero(is_source & (labels == c))) for c in np.unique(labels)
    ]
    folds = []
    for fold in range(FOLDS):
        pieces = [
            np.split(
                np.roll(members, -fold * (len(members) // FOLDS)),
                np.cumsum([len(members) // FOLDS, len(members) // 10]),
            )
            for members in classes
        ]
        test, val, train = map(np.concatenate, zip(*pieces, strict=True))
        test = np.concatenate([test, np.flatnonzero(~is_source)])
        folds.append(fold_of(f"audit fold {fold}", train, val, test))
    return folds


def random_folds(labels: np.ndarray, like: Split, seed: int) -> list[Split]:
    """Splits that ignore size, with as many training graphs of each class as `like` has."""
    rng, folds = np.random.default_rng([seed, 2]), []
    counts = np.column_stack([np.bincount(labels[like[part]]) for part in ("train", "val")])
    for fold in range(FOLDS):
        pieces = [
            np.split(rng.permutation(np.flatnonzero(labels == label)), np.cumsum(count))
            for label, count in enumerate(counts)
        ]
        folds.append(
            fold_of(f"audit random {fold}", *map(np.concatenate, zip(*pieces, strict=True)))
        )
    return folds


def halves(labels: np.ndarray, chosen: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Two masks that share the chosen graphs of each class equally, at random."""
    shuffled = np.random.default_rng([seed, 3]).permutation(np.flatnonzero(chosen))
    first = np.zeros(len(labels), bool)
    first[shuffled[np.argsort(labels[shuffled], kind="stable")][::2]] = True
    return first, chosen & ~first
