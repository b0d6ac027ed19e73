"""Which column of a table holds the SMILES, and which the labels?"""

from itertools import islice

from dglsize.data.labels import is_measurement, is_missing, label_key
from dglsize.data.limits import MAX_GRAPHS
from dglsize.data.molecules import is_smiles
from dglsize.data.rows import ROWS_TO_INSPECT, SMILES_TITLES, Table
from dglsize.errors import InputError, choose

_LABEL_TITLES = {"label", "class", "target", "y"}
_ID_TITLES = {"", "id", "name", "num", "no", "index", "row", "cid"}
_FEW_VALUES = 10


def find_smiles(table: Table, given: str | None) -> int:
    """The named column; else the one titled "smiles"; else the one that is mostly SMILES."""
    if given is not None:
        return _index(table, given, "SMILES column")
    titles = [title.casefold() for title in table.header]
    if "smiles" in titles:
        return _index(table, "smiles", "SMILES column")
    top = list(islice(table, ROWS_TO_INSPECT))
    candidates = [
        index
        for index in range(len(titles))
        if 2 * sum(is_smiles(row[index].strip()) for row in top) > len(top)
        and any(len(row[index].strip()) > 1 for row in top)  # not a column of Y and N
    ] or [index for index, title in enumerate(titles) if title in SMILES_TITLES]
    return _only(table, candidates, "SMILES", "--smiles-column")


def find_labels(table: Table, given: str | None, smiles: int, numeric: bool) -> int:
    """The named column; else the one with a usual title; else the one with a few values.

    With `numeric`, or if no column has a few values, it is the one that holds measurements.
    """
    if given is not None:
        return _index(table, given, "label column")
    others = [index for index in range(len(table.header)) if index != smiles]
    named = [index for index in others if table.header[index].casefold() in _LABEL_TITLES]
    if len(named) == 1 and not numeric:
        return named[0]

    # A file may be sorted by its label, so all rows count. A few values of each column suffice.
    values: dict[int, set[str]] = {index: set() for index in others}
    rows = 0
    for rows, row in enumerate(islice(table, MAX_GRAPHS), start=1):  # noqa: B007
        for index, seen in values.items():
            if len(seen) < 5 * _FEW_VALUES and not is_missing(row[index]):
                seen.add(row[index])
    distinct = {index: len(set(map(label_key, seen))) for index, seen in values.items()}
    useful = [i for i in others if table.header[i].casefold() not in _ID_TITLES and distinct[i]]
    few = [i for i in useful if 2 <= distinct[i] <= min(_FEW_VALUES, max(2, rows / 2))]
    measured = [i for i in useful if distinct[i] > 2 and is_measurement(values[i])]
    candidates = (measured if numeric else few or measured) or (useful if len(useful) == 1 else [])
    return _only(table, candidates, "labels", "--label-column")


def _index(table: Table, name: str, what: str) -> int:
    title = name if name in table.header else choose(name, filter(None, table.header), what)
    if table.header.count(title) > 1:
        raise InputError(f"Several columns are named {title!r}. Rename all but one.")
    return table.header.index(title)


def _only(table: Table, candidates: list[int], what: str, flag: str) -> int:
    if len(candidates) == 1:
        return candidates[0]
    problem = "Several columns could hold" if candidates else "No column seems to hold"
    titles = [table.header[index] for index in candidates] or table.header
    listed = ", ".join(titles[:20]) + (", ..." if len(titles) > 20 else "")
    raise InputError(f"{problem} the {what}. Name one with {flag}: {listed}.")
