"""Apply a saved model to new molecules or graphs, a chunk at a time."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from dglsize.data import Dataset
from dglsize.data.features import ATOMS
from dglsize.data.loading import Data, read_graphs, reading, table_source
from dglsize.errors import InputError
from dglsize.report.text import inert_cell
from dglsize.storage import atomic_write, check_target
from dglsize.studies.ensemble import Ensemble

_ROWS_AT_ONCE = 1000


def predict(model: str | Path, data: Data, *, smiles_column: str | None = None) -> pd.DataFrame:
    """Every row of `data`, in order, with a `prediction`, its `probability` and a `status`.

    With two classes, `probability` is the positive class's. With more, it is the predicted
    class's, and each class has a column too. `status` is "ok", or says why the row was rejected,
    or that it lies outside the training sizes.

    Args:
        model: a file of `dglsize.train(..., save=...)`.
        data: what `dglsize.load` takes. It needs no labels.
        smiles_column: a table's column of SMILES, where it is not evident.
    """
    header, *rows = _rows(Ensemble.load(model), data, smiles_column)
    table = pd.DataFrame(rows, columns=header)
    if isinstance(data, pd.DataFrame):  # keep its index and types
        width = data.shape[1]
        added = table.iloc[:, width:].set_axis(data.index)
        return pd.concat([data.set_axis(header[:width], axis=1), added], axis=1)
    return table


def write_predictions(
    model: str | Path, data: Data, out: Path, smiles_column: str | None = None
) -> Counter[str]:
    """Stream the predictions to a CSV file. Returns how many rows had each kind of status."""
    check_target(out, model, data)
    if out.suffix.lower() in (".xlsx", ".gz", ".sdf", ".tsv"):
        raise InputError(f"Predictions are written as CSV, so {out.name} should end in .csv.")
    rows, statuses = _rows(Ensemble.load(model), data, smiles_column), Counter[str]()
    header = next(rows)
    with atomic_write(out) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(inert_cell, header))
        for row in tqdm(rows, unit="row", delay=2, mininterval=1):
            writer.writerow(map(inert_cell, row))
            statuses[row[-1].partition(":")[0]] += 1
        text.detach()
    return statuses


class _Predictor:
    """Makes the cells that a prediction adds to a row."""

    def __init__(self, ensemble: Ensemble) -> None:
        self.ensemble, self.fallbacks = ensemble, 0
        each = [f"probability_{name}" for name in ensemble.classes if len(ensemble.classes) > 2]
        self.columns = ["prediction", "probability", *each, "status"]

    def header(self, given: Sequence[str]) -> list[str]:
        """An input column that has the name of one of ours is renamed, not lost."""
        titles = list(given)
        for index, title in enumerate(given):
            if title in self.columns:
                while title in titles:
                    title = f"input_{title}"
                titles[index] = title
        return titles + self.columns

    def rejected(self, reason: object) -> list[Any]:
        return [None] * (len(self.columns) - 1) + [f"rejected: {reason}"]

    def cells(self, dataset: Dataset) -> Iterator[list[Any]]:
        graph, new = self.ensemble.featurizer(dataset)
        self.fallbacks += new.sum()
        low, high = self.ensemble.training_sizes
        for size, each in zip(dataset.sizes, self.ensemble.probabilities(graph), strict=True):
            shown = each[1:] if len(each) == 2 else [each.max(), *each]
            outside = f"outside the training sizes: {size} nodes, trained on {low} to {high}"
            status = "ok" if low <= size <= high else outside
            yield [self.ensemble.classes[each.argmax()], *map(float, shown), status]


def _rows(ensemble: Ensemble, data: Data, smiles_column: str | None) -> Iterator[list[Any]]:
    """The header, and then each row."""
    predictor = _Predictor(ensemble)
    if (source := table_source(data)) is None:
        yield from _graph_rows(predictor, data)
    elif ensemble.featurizer.features != ATOMS:
        raise InputError(f"The model takes {ensemble.featurizer.features}, not molecules.")
    else:
        with reading(source):
            yield from _table_rows(predictor, source, smiles_column)
    if predictor.fallbacks:
        warnings.warn(
            f"{predictor.fallbacks} rows have an element or node label that training never saw. "
            "The rarest known one stands in for it.",
            stacklevel=3,
        )


def _graph_rows(predictor: _Predictor, data: Data) -> Iterator[list[Any]]:
    featurizer = predictor.ensemble.featurizer
    dataset = read_graphs(data, featurizer.kind, labelled=False)
    cells = zip(dataset.sizes.tolist(), predictor.cells(dataset), strict=True)
    rows = {
        row: [size, *added] for row, (size, added) in zip(dataset.rows.tolist(), cells, strict=True)
    }
    rows |= {row: [0, *predictor.rejected(reason)] for row, reason in dataset.rejected}
    yield predictor.header(["graph", "nodes"])
    yield from ([row - 1, *rows[row]] for row in sorted(rows))


def _table_rows(
    predictor: _Predictor, source: Path | pd.DataFrame, smiles_column: str | None
) -> Iterator[list[Any]]:
    from dglsize.data.columns import find_smiles  # only SMILES need RDKit
    from dglsize.data.molecules import molecule_batch
    from dglsize.data.rows import open_table
    from dglsize.data.table import smiles_of

    table = open_table(source, smiles_column)
    column, last, rows = find_smiles(table, smiles_column), len(table.header) - 1, iter(table)
    yield predictor.header(table.header)
    while chunk := list(islice(rows, _ROWS_AT_ONCE)):
        valid, added = {}, {}
        for index, row in enumerate(chunk):
            try:
                valid[index] = smiles_of(row, column, table)
            except InputError as error:
                added[index] = predictor.rejected(error)
        if valid:
            graph = molecule_batch(list(valid.values()))
            molecules = Dataset(table.name, graph, np.zeros(len(valid), int), ("",), ATOMS)
            added |= zip(valid, predictor.cells(molecules), strict=True)
        for index, row in enumerate(chunk):
            overflow = [cell for cell in row[last + 1 :] if cell.strip()]
            yield [*row[:last], ",".join([row[last], *overflow]), *added[index]]
