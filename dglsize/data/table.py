"""The reader of delimited tables of SMILES and labels."""

import csv
import io
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path

from dglsize.data import ogb_raw
from dglsize.data.dataset import Dataset, Rejected
from dglsize.data.labels import encode_labels, label_key
from dglsize.data.members import decode, read_bytes
from dglsize.data.molecules import canonical_smiles, molecule_batch
from dglsize.errors import InputError, choose

MAX_CLASSES = 100
_SMILES_NAMES = {"smiles", "mol", "canonical_smiles", "isomeric_smiles"}
_LABEL_NAMES = {"label", "class", "target", "y"}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "-", "?"}
_ROWS_TO_INSPECT = 100


def read_table(
    path: Path, smiles_column: str | None = None, label_column: str | None = None
) -> Dataset:
    """Read a table. Rows without a valid SMILES or a label are reported, and shift no others."""
    text = decode(path.name, read_bytes(path.name, partial(io.FileIO, path)))
    header, rows = _header_and_rows(text, smiles_column)
    columns = {
        title: [row[index] if index < len(row) else "" for row in rows]
        for index, title in enumerate(header)
        if title
    }
    smiles_column = _smiles_column(columns, smiles_column)
    label_column = _label_column(columns, label_column, smiles_column)
    for title in (smiles_column, label_column):
        if header.count(title) > 1:
            raise InputError(f"Several columns are named {title!r}. Rename all but one.")

    molecules, labels, rejected = [], [], []
    cells = zip(rows, columns[smiles_column], columns[label_column], strict=True)
    for number, (row, smiles, label) in enumerate(cells, start=1):
        try:
            if any(row[len(header) :]):
                raise InputError("more cells than the header has; is a separator unquoted?")
            if label.casefold() in _MISSING:
                raise InputError("no label")
            molecules.append(canonical_smiles(smiles))
            labels.append(label)
        except InputError as error:
            rejected.append(Rejected(number, str(error)))
    if not molecules:
        raise InputError(f"No row can be used. Row 1: {rejected[0].reason}.")
    graph = molecule_batch(molecules)
    return Dataset(path.name, graph, *encode_labels(labels), ogb_raw.FEATURES, tuple(rejected))


def _header_and_rows(text: str, smiles_column: str | None) -> tuple[list[str], list[list[str]]]:
    """Split by the separator that sets the most SMILES apart, and skip any title rows."""

    def split(separator: str, limit: int | None = None) -> list[list[str]]:
        lines = io.StringIO(text, newline=None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in reader)
        try:
            return list(islice(filter(any, rows), limit))
        except csv.Error as error:
            raise InputError(f"Line {reader.line_num}: {error}. Is a quote left open?") from error

    def smiles_rows(separator: str) -> int:
        return sum(len(row) > 1 and any(map(_is_smiles, row)) for row in split(separator, 30))

    rows = split(max(",\t;|", key=smiles_rows))
    if len(rows) < 2:
        raise InputError("It needs a header row and at least one row of data.")
    names = {smiles_column.strip().casefold()} if smiles_column else _SMILES_NAMES
    top = rows[:_ROWS_TO_INSPECT]
    named = [any(cell.casefold() in names for cell in row) for row in top]
    filled = [sum(map(bool, row)) for row in top]
    usual = Counter(filled).most_common(1)[0][0]
    start = named.index(True) if any(named) else [n >= usual for n in filled].index(True)
    if not any(named) and any(len(cell) > 2 and _is_smiles(cell) for cell in rows[start]):
        raise InputError("It has no header row. Add one, such as: smiles,label")
    if start + 1 == len(rows):
        raise InputError("It has no rows below its header.")
    if any("\n" in cell and cell.count("\n") > 20 for cell in rows[-1]):
        raise InputError(f"Row {len(rows) - start - 1} opens a quote that is never closed.")
    return rows[start], rows[start + 1 :]


def _is_smiles(cell: str) -> bool:
    try:
        return bool(canonical_smiles(cell))
    except InputError:
        return False


def _smiles_column(columns: dict[str, list[str]], given: str | None) -> str:
    if given is not None:
        return choose(given, columns, "SMILES column")
    candidates = [title for title in columns if title.casefold() == "smiles"] or [
        title
        for title, cells in columns.items()
        if 2 * sum(map(_is_smiles, cells[:_ROWS_TO_INSPECT])) > len(cells[:_ROWS_TO_INSPECT])
    ]
    return _only(candidates, list(columns), "SMILES", "--smiles-column")


def _label_column(columns: dict[str, list[str]], given: str | None, smiles_column: str) -> str:
    values = {
        title: {label_key(cell) for cell in set(cells) if cell.casefold() not in _MISSING}
        for title, cells in columns.items()
        if title != smiles_column
    }
    rows = len(columns[smiles_column])
    if given is not None:
        title = choose(given, values, "label column")
    else:
        named = [title for title in values if title.casefold() in _LABEL_NAMES]
        few = [title for title in values if 2 <= len(values[title]) <= min(10, max(2, rows / 2))]
        alone = list(values) if len(values) == 1 else []
        title = _only(named or few or alone, list(values), "label", "--label-column")
    fractions = sum(not is_word and float(value) % 1 != 0 for is_word, value in values[title])
    if len(values[title]) > MAX_CLASSES or fractions > 2:
        raise InputError(
            f"Column {title!r} holds {len(values[title]):,} different values, which look like "
            f"measurements or names. Labels must be classes, at most {MAX_CLASSES} of them."
        )
    return title


def _only(candidates: list[str], titles: list[str], what: str, flag: str) -> str:
    if len(candidates) == 1:
        return candidates[0]
    problem = "Several columns could hold" if candidates else "No column seems to hold"
    listed = ", ".join((candidates or titles)[:20]) or "(it has no other column)"
    raise InputError(f"{problem} the {what}. Name one with {flag}: {listed}.")
