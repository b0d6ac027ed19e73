"""From settings to a tidy table of runs."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from dglsize.data import Dataset, Split, load, read_split
from dglsize.data.duplicates import compound_groups
from dglsize.data.loading import Data
from dglsize.errors import InputError, choose, whole_number
from dglsize.nn.backbones import BACKBONES
from dglsize.studies.cell import Cell
from dglsize.studies.protocol import default_split, protocol_for
from dglsize.studies.robust import run_all
from dglsize.studies.saving import check_saving, save_ensemble
from dglsize.studies.store import Record
from dglsize.studies.strategies import BackboneChoice, Strategy, built_in_strategy
from dglsize.studies.workers import Workers
from dglsize.training.hardware import parse_device
from dglsize.training.metrics import score
from dglsize.training.stopping import Schedule


def train(
    data: Data,
    *,
    backbone: BackboneChoice | Sequence[BackboneChoice] = "gcn",
    strategy: str | Strategy | Sequence[str | Strategy] = "none",
    seeds: int | Sequence[int] = 5,
    split: str | Path | Split | None = None,
    hops: int | None = None,
    sagpool_threshold: float | None = None,
    epochs: int = 200,
    patience: int = 50,
    batch_size: int = 30,
    learning_rate: float = 1e-3,
    device: str = "cpu",
    jobs: int | None = None,
    scheduler: Any = None,
    save: str | Path | None = None,
    all_data: bool = False,
) -> pd.DataFrame:
    """Train on a dataset's small graphs, and score on the small, large and matched tests.

    Returns one row for each backbone, strategy, seed and test. Runs of built-in models are
    stored, and are not trained again.

    Args:
        data: a dataset, or what `dglsize.load` takes.
        backbone: one or several of mlp, gcn, gin, gat, fagcn and gnnml3, or a function from the
            number of input features to your own module, as `dglsize.nn.Classifier` takes it.
        strategy: one or several of none, robust, sagpool, lc, lc_entire_hop, sia, sia_subgraph,
            sia_cycles, size_shift_reg, mean, sum, virtual_node and egp, or your own `Strategy`.
        seeds: a count, or the seeds themselves. They set the weights and the batch order.
        split: a split or its JSON file; by default the split by size with seed 0.
        hops, sagpool_threshold: by default the paper's for its datasets, else 3 and 0.1.
        device: "cpu" or "cuda".
        jobs: worker processes; by default one a core.
        scheduler: a Dask scheduler's address, or a client or cluster, to train on instead.
        save: a file for the seeds' ensemble, which `dglsize.predict` takes.
        all_data: save a model fitted anew on every graph, for the median of the runs' best
            epochs. The scores are still those of the split.
    """
    seed_list, workers = seeds_from(seeds), Workers(jobs, scheduler)
    workers.check(parse_device(device))
    schedule = Schedule(epochs, patience, batch_size, learning_rate)
    dataset = load(data)
    if not isinstance(split, Split):
        split = default_split(dataset) if split is None else read_split(split, dataset)
    for note in (*split.notes, *_leaks(dataset, split)):
        warnings.warn(f"{dataset.name}: {note}", stacklevel=2)
    thresholds = None if sagpool_threshold is None else [sagpool_threshold]
    cells = plan(dataset, split, backbone, strategy, schedule, device, hops, thresholds)
    if save is not None:
        check_saving(cells, Path(save).expanduser(), data)
    elif all_data:
        raise InputError("--all-data fits a model to save, so it needs --save.")
    records = run_all(list(product(cells, seed_list)), workers, weights=bool(save) and not all_data)
    if save is not None:
        save_ensemble(cells[0], records, Path(save).expanduser(), all_data, workers)
    return tidy(records)


def _leaks(dataset: Dataset, split: Split) -> Iterator[str]:
    if dataset.molecules:
        seen = {*split["train"], *split["val"]}
        tested = {graph for test in split.tests for graph in split[test]}
        shared = (group for group in compound_groups(dataset) if not seen.isdisjoint(group))
        if count := sum(len(tested.intersection(group)) for group in shared):
            yield (
                f"{count} test molecules repeat a training or validation compound, as duplicates "
                "or salts. `dglsize audit` leaves such repeats out."
            )


def seeds_from(seeds: int | Sequence[int]) -> list[int]:
    """Seeds, from their count or a list of them.

    >>> seeds_from(3), seeds_from([7])
    ([0, 1, 2], [7])
    """
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        return list(range(whole_number(seeds, "The number of seeds")))
    listed = [whole_number(seed, "A seed", least=0) for seed in seeds]
    if not listed or len(set(listed)) < len(listed):
        raise InputError(f"seeds must list at least one seed, and none twice, not {listed}.")
    return listed


def plan(
    dataset: Dataset,
    split: Split,
    backbones: BackboneChoice | Sequence[BackboneChoice],
    strategies: str | Strategy | Sequence[str | Strategy],
    schedule: Schedule,
    device: str = "cpu",
    hops: int | None = None,
    sagpool_thresholds: Sequence[float] | None = None,
) -> list[Cell]:
    """The cells of every backbone with every strategy, and of SAGPool with every threshold."""
    protocol, hardware = protocol_for(dataset), parse_device(device)
    hops = protocol.hops if hops is None else hops
    remedies: dict[str, Strategy] = {}
    for strategy, threshold in product(
        several(strategies, "strategy"), sagpool_thresholds or [protocol.sagpool_threshold]
    ):
        if not isinstance(strategy, Strategy):
            strategy = built_in_strategy(strategy, hops, threshold)
        remedies[repr(strategy)] = strategy
    models = dict.fromkeys(map(_backbone, several(backbones, "backbone")))
    return [
        Cell(dataset, split, backbone, strategy, schedule, hardware)
        for backbone, strategy in product(models, remedies.values())
    ]


def several(choice: Any, what: str) -> list[Any]:
    choices = list(choice) if isinstance(choice, list | tuple) else [choice]
    if not choices:
        raise InputError(f"Name at least one {what}.")
    return choices


def _backbone(choice: BackboneChoice) -> BackboneChoice:
    if isinstance(choice, nn.Module):
        raise InputError(
            "Each seed needs a fresh backbone: give its class, or a function from the number of "
            "input features to a module."
        )
    return choice if callable(choice) else choose(choice, BACKBONES, "backbone")


def tidy(records: Iterable[Record]) -> pd.DataFrame:
    """One row for each run and test, with its scores, history, settings and versions."""
    rows = []
    for record in records:
        settings = dict(record["settings"])
        classes = settings.pop("classes")
        run = {
            key: settings.pop(key) for key in ("dataset", "split", "backbone", "strategy", "seed")
        }
        if record["history"]["diverged"]:
            name = "{dataset} {backbone}+{strategy}, seed {seed},".format(**run)
            warnings.warn(f"{name} diverged in epoch {record['history']['epochs']}.", stacklevel=2)
        if not record["tests"]:
            rows.append(run | record["history"] | settings | record["versions"])
        for test, predictions in record["tests"].items():
            labels = np.array(predictions["labels"], dtype=np.int64)
            counts = np.bincount(labels, minlength=len(classes)).tolist()
            rows.append(
                run
                | {"test": test}
                | score(labels, np.array(predictions["probabilities"] or np.nan))
                | {"class_counts": dict(zip(classes, counts, strict=True))}
                | record["history"]
                | settings
                | record["versions"]
            )
    return pd.DataFrame(rows)
