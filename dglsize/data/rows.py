"""Tables of molecules in any format, as a header and a stream of rows of text."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import clevercsv
import openpyxl
import pandas as pd

from dglsize.data.files import TextFile, open_zip
from dglsize.data.molecules import is_smiles
from dglsize.data.sdf import sdf_records
from dglsize.errors import InputError

Row = list[str]
ROWS_TO_INSPECT = 100
SMILES_TITLES = {"smiles", "mol", "canonical_smiles", "isomeric_smiles"}


@dataclass(frozen=True)
class Table:
    """Iterating gives the data rows, blank ones aside, each at least as long as the header."""

    name: str
    header: Row
    read: Callable[[], Iterable[Row]]

    def __iter__(self) -> Iterator[Row]:
        return (row + [""] * (len(self.header) - len(row)) for row in self.read())


def open_table(source: Path | pd.DataFrame, smiles_column: str | None = None) -> Table:
    """A DataFrame, or a file of delimited text, SMILES lines, SDF or xlsx."""
    if isinstance(source, pd.DataFrame):
        cells = source.astype(object).where(source.notna(), None)
        rows = partial(map, _as_text, cells.to_numpy())
        return Table("DataFrame", [str(title).strip() for title in source.columns], rows)
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    if suffix == ".xlsx":
        return _below_header(source.name, partial(_sheet_rows, source), smiles_column)
    lines = TextFile(source)
    if suffix == ".sdf":
        return _sdf_table(source.name, lines)
    top = list(islice(filter(str.strip, lines), 30))
    if suffix in (".smi", ".txt") and not any(re.search(r"\t|^\S*[,;]", line) for line in top):
        widths = Counter(len(line.split()) for line in top)
        width = max(widths, key=lambda n: (widths[n], -n), default=1)
        width = max(width, min(max(widths, default=1), 2))  # room for a name
        return _below_header(source.name, partial(_words, lines, width), smiles_column)
    if any("\0" in line for line in top):
        raise InputError("It holds NUL characters, so it is not a text table.")
    dialect = clevercsv.Sniffer().sniff("".join(top), delimiters=[",", ";", "\t", "|"])
    separator = (dialect and dialect.delimiter) or ","
    return _below_header(source.name, partial(_delimited, lines, separator), smiles_column)


def _as_text(cells: Iterable[object]) -> Row:
    return ["" if cell is None else str(cell) for cell in cells]


def _delimited(lines: TextFile, separator: str) -> Iterator[Row]:
    # Strict, since a quote left open would swallow the rows after it.
    unpadded = (re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line) for line in lines)
    reader = csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for row in reader:
            yield row
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {start} has a quote that is not closed ({error}).") from error


def _words(lines: TextFile, width: int) -> Iterator[Row]:
    """Words between spaces. Any beyond the usual number belong to the name after the SMILES."""
    for words in map(str.split, lines):
        extra = max(len(words) - width, 0)
        yield [words[0], " ".join(words[1 : 2 + extra]), *words[2 + extra :]] if extra else words


def _sheet_rows(path: Path) -> Iterator[Row]:
    """The rows of the one sheet that holds SMILES."""
    open_zip(path).close()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of styles, which play no part here
        try:
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        except Exception as error:  # openpyxl has no one error for a damaged workbook
            raise InputError(f"It is not a readable workbook ({error}).") from error
    try:
        sheets = []
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write wrong ones
            top = map(_as_text, islice(sheet.values, ROWS_TO_INSPECT))
            if any(map(_holds_molecule, top)):
                sheets.append(sheet)
        if len(sheets) > 1:
            titles = ", ".join(sheet.title for sheet in sheets)
            raise InputError(f"Several sheets hold SMILES ({titles}). Save one by itself.")
        yield from map(_as_text, (sheets or book.worksheets)[0].values)
    finally:
        book.close()


def _sdf_table(name: str, lines: TextFile) -> Table:
    records = sdf_records(lines, structures=False)
    header = list(dict.fromkeys(title for record in records for title in record))
    if not header:
        raise InputError("It holds no molecules.")
    return Table(
        name, header, lambda: ([each.get(key, "") for key in header] for each in sdf_records(lines))
    )


def _holds_molecule(row: Row) -> bool:
    return any(is_smiles(cell.strip()) for cell in row)


def _below_header(name: str, read: Callable[[], Iterable[Row]], smiles_column: str | None) -> Table:
    """Skip blank rows and any title above the header. Without a header, number the columns."""

    def rows(start: int = 0) -> Iterator[Row]:
        return islice((row for row in read() if any(map(str.strip, row))), start, None)

    top = list(islice(rows(), ROWS_TO_INSPECT))
    if not top:
        raise InputError("It is empty.")
    titles = SMILES_TITLES | {(smiles_column or "smiles").strip().casefold()}
    named = [any(cell.strip().casefold() in titles for cell in row) for row in top]
    filled = [sum(bool(cell.strip()) for cell in row) for row in top]
    usual = Counter(filled).most_common(1)[0][0]
    start = named.index(True) if any(named) else [count >= usual for count in filled].index(True)
    if any(named) or not _starts_with_data(top[start:]):
        return Table(name, [cell.strip() for cell in top[start]], partial(rows, start + 1))
    numbered = [f"column_{index + 1}" for index in range(max(map(len, top)))]
    return Table(name, numbered, partial(rows, start))


def _starts_with_data(rows: list[Row]) -> bool:
    """Whether the first row has a SMILES in a column of SMILES. A title such as "N" is one too."""
    return any(
        is_smiles(cell.strip())
        and 2 * sum(_holds_molecule(row[index : index + 1]) for row in rows) > len(rows)
        for index, cell in enumerate(rows[0])
    )
