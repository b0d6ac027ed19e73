"""The size-generalization protocol: what the paper sets per dataset, and our defaults elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dglsize.data import Dataset, Split, size_split


@dataclass(frozen=True)
class Protocol:
    """The settings that depend on the dataset.

    Attributes:
        hops: the h of SIA's local closeness.
        sagpool_threshold: the attention that a node needs to stay.
        pool_share: the share of the graphs that count as small.
        upsampling: how often each label's training graphs appear in an epoch. None brings every
            class to the size of the largest.
    """

    hops: int = 3
    sagpool_threshold: float = 0.1
    pool_share: float = 0.5
    upsampling: Mapping[str, float] | None = None


PAPER = {
    "BBBP": Protocol(hops=3, sagpool_threshold=0.1, upsampling={"0": 6}),
    "BACE": Protocol(hops=3, sagpool_threshold=0.05, upsampling={"1": 2}),
    # The paper's text says 50%, but its Table 5 adds up to 45%. Its class 0 has the label 1.
    "PROTEINS": Protocol(hops=2, sagpool_threshold=0.5, pool_share=0.45, upsampling={"1": 5 / 3}),
}
BENCHMARK = (*PAPER, "NCI1", "NCI109")  # the datasets of the controlled study


def protocol_for(dataset: Dataset) -> Protocol:
    """The paper's settings for its own datasets, else the defaults."""
    return PAPER.get(dataset.name, Protocol())


def default_split(dataset: Dataset, seed: int = 0) -> Split:
    """The split by size, with the dataset's share of small graphs."""
    return size_split(dataset, seed, protocol_for(dataset).pool_share)


def upsample(dataset: Dataset, train: np.ndarray) -> np.ndarray:
    """The graphs of one epoch. For a fractional factor, a fixed draw appears once more."""
    factors, counts = protocol_for(dataset).upsampling, dataset.class_counts(train)
    rng = np.random.default_rng(0)
    epoch = []
    for label, (name, count) in enumerate(counts.items()):
        target = max(counts.values()) if factors is None else round(count * factors.get(name, 1))
        if count:
            epoch.append(np.resize(rng.permutation(train[dataset.labels[train] == label]), target))
    return np.sort(np.concatenate(epoch))
