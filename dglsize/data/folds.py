"""Splits for cross-validation."""

import numpy as np

from dglsize.data.dataset import Dataset
from dglsize.data.splits import Split
from dglsize.errors import InputError, whole_number


def plain_folds(dataset: Dataset, count: int, seed: int) -> list[Split]:
    """Folds drawn without regard to the classes. Each is the test once; nothing validates."""
    order = _shuffled(dataset, count, seed, least=2)
    folds = [order[start::count] for start in range(count)]
    return [_split(index, order, order[:0], test) for index, test in enumerate(folds)]


def stratified_folds(dataset: Dataset, count: int, seed: int) -> list[Split]:
    """Folds with equal shares of each class. Each is the test once, while the next validates."""
    order = _shuffled(dataset, count, seed, least=3)
    order = order[np.argsort(dataset.labels[order], kind="stable")]
    folds = [order[start::count] for start in range(count)]
    return [_split(i, order, folds[(i + 1) % count], test) for i, test in enumerate(folds)]


def _shuffled(dataset: Dataset, count: int, seed: int, least: int) -> np.ndarray:
    if whole_number(count, "The number of folds", least) > len(dataset):
        raise InputError(f"{dataset.name} has {len(dataset)} graphs, too few for {count} folds.")
    if len(dataset.classes) < 2:
        raise InputError(f"{dataset.name} has only one class.")
    seed = whole_number(seed, "The folds' seed", least=0)
    return np.random.default_rng(seed).permutation(len(dataset))


def _split(index: int, every: np.ndarray, val: np.ndarray, test: np.ndarray) -> Split:
    train = np.setdiff1d(every, np.concatenate([val, test]))
    return fold_of(f"fold {index}", train, val, test)


def fold_of(name: str, train: np.ndarray, val: np.ndarray, test: np.ndarray) -> Split:
    """A split with a single test, and each part in ascending order."""
    return Split(name, {"train": np.sort(train), "val": np.sort(val), "test": np.sort(test)})
