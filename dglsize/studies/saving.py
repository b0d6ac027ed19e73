"""From finished runs to a saved model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median_high
from typing import cast

import numpy as np

from dglsize.data import Split
from dglsize.data.features import Featurizer
from dglsize.errors import InputError
from dglsize.storage import check_target
from dglsize.studies.cell import Cell
from dglsize.studies.ensemble import Ensemble
from dglsize.studies.robust import run_all
from dglsize.studies.store import Record
from dglsize.studies.strategies import BuiltInStrategy
from dglsize.studies.workers import Workers


def check_saving(cells: Sequence[Cell], path: Path, data: object) -> None:
    """Refuse before training what could not be saved after it."""
    if len(cells) > 1:
        raise InputError("A saved model has one backbone and one strategy. Name only one of each.")
    if not cells[0].built_in:
        raise InputError("Only built-in models can be saved, since a model file holds no code.")
    check_target(path, data)


def save_ensemble(
    cell: Cell, records: Sequence[Record], path: Path, all_data: bool, workers: Workers
) -> None:
    """Save the cell's runs, or the same seeds trained anew on every graph."""
    records = _trained(records)
    if all_data:
        epochs = median_high(record["history"]["best_epoch"] for record in records)
        every = np.arange(len(cell.dataset))
        # With nothing held out, the epoch of least training loss is the one kept.
        split = Split("all data", {"train": every, "val": every})
        cell = replace(cell, split=split, schedule=replace(cell.schedule, epochs=epochs))
        runs = [(cell, record["settings"]["seed"]) for record in records]
        records = _trained(run_all(runs, workers, weights=True))
    sizes = cell.dataset.sizes[cell.split["train"]]
    Ensemble(
        cast(str, cell.backbone),
        cast(BuiltInStrategy, cell.strategy),
        cell.dataset.classes,
        Featurizer.of(cell.dataset),
        (int(sizes.min()), int(sizes.max())),
        [record["weights"] for record in records],
        records[0].get("counts"),
    ).save(path)


def _trained(records: Sequence[Record]) -> list[Record]:
    if trained := [record for record in records if record["history"]["best_epoch"]]:
        return trained
    raise InputError("Every run diverged in its first epoch, so there is no model to save.")
