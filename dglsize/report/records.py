"""The tables of measurements from which every figure, table and number is derived."""

import json
from functools import cache
from pathlib import Path

import pandas as pd

from dglsize.errors import InputError
from dglsize.report.text import csv_cell, from_csv_cell
from dglsize.storage import atomic_write, shipped

FORMAT_VERSION = 1
_TEXT_COLUMNS = ("dataset", "split", "strategy", "label", "notes", "source", "lower_triangle")


class MissingRecordsError(InputError):
    """A figure or table has nothing to show, because its part of the study was not run."""


class Records:
    """The CSV files in `folder/records`, by name."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder) / "records"
        self._tables: dict[str, pd.DataFrame] = {}
        about = self.folder / "about.json"
        try:
            self._about = json.loads(about.read_text()) if about.exists() else {}
        except ValueError as error:
            raise InputError(f"{about} is damaged: {error}.") from error
        if (version := self._about.get("version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise InputError(f"{about} has format {version}; this dglsize reads {FORMAT_VERSION}.")

    @property
    def sample(self) -> bool:
        """Whether any of the records come from a shortened protocol."""
        return any(self._about.get("sample", {}).values())

    def save(self, name: str, table: pd.DataFrame, sample: bool) -> None:
        """Replace one table."""
        with atomic_write(self.folder / f"{name}.csv") as file:
            table.map(csv_cell).to_csv(file, index=False, float_format="%.8g", lineterminator="\n")
        samples = self._about.get("sample", {}) | {name: sample}
        self._about = {"version": FORMAT_VERSION, "sample": dict(sorted(samples.items()))}
        with atomic_write(self.folder / "about.json") as file:
            file.write(json.dumps(self._about, indent=2).encode() + b"\n")
        self._tables.pop(name, None)

    def __contains__(self, name: str) -> bool:
        return (self.folder / f"{name}.csv").exists()

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self:
            raise MissingRecordsError(f"{self.folder} has no {name}.csv.")
        if name not in self._tables:
            self._tables[name] = pd.read_csv(
                self.folder / f"{name}.csv",
                converters=dict.fromkeys(_TEXT_COLUMNS, from_csv_cell),
                keep_default_na=False,
                na_values=[""],
            )
        return self._tables[name]


@cache
def published(name: str) -> pd.DataFrame:
    """Values as the papers print them."""
    return pd.read_csv(shipped("paper/published") / f"{name}.csv")


def where(table: pd.DataFrame, /, **wanted: object) -> pd.DataFrame:
    """The rows whose columns have the wanted value, or one of a list of values."""
    for column, value in wanted.items():
        table = table[table[column].isin(value if isinstance(value, list | tuple) else [value])]
    return table


def present(table: pd.DataFrame) -> pd.DataFrame:
    """The table, unless it is empty."""
    if table.empty:
        raise MissingRecordsError("The records hold nothing for this part of the study.")
    return table
