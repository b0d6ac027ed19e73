"""From a table of SMILES and labels to a dataset."""

from itertools import islice

from dglsize.data.columns import find_labels, find_smiles
from dglsize.data.dataset import Dataset, Molecule, Rejected
from dglsize.data.features import ATOMS
from dglsize.data.labels import LabelReader, encode_labels
from dglsize.data.limits import MAX_GRAPHS, check_limits
from dglsize.data.molecules import canonical_smiles, molecule_batch
from dglsize.data.rows import Row, Table
from dglsize.errors import InputError

_NAME_TITLES = ("name", "id", "cid", "compound", "compound_id", "title")


def read_table(
    table: Table, smiles_column: str | None, label_column: str | None, threshold: float | None
) -> Dataset:
    """Rows without a valid SMILES or a label are reported, and shift no others."""
    check_limits(count := sum(1 for _ in islice(table, MAX_GRAPHS + 1)))
    if not count:
        raise InputError("It has no rows below its header.")
    smiles = find_smiles(table, smiles_column)
    label = find_labels(table, label_column, smiles, numeric=threshold is not None)
    reader = LabelReader(
        (row[label] for row in table), threshold, f"Column {table.header[label]!r}"
    )
    titles = [title.casefold() for title in table.header]
    name = next((titles.index(title) for title in _NAME_TITLES if title in titles), None)

    molecules, labels, rejected = [], [], []
    for number, row in enumerate(table, start=1):
        try:
            structure, value = smiles_of(row, smiles, table), reader(row[label])
        except InputError as error:
            rejected.append(Rejected(number, str(error)))
            continue
        molecules.append(Molecule(structure, "" if name is None else row[name].strip()))
        labels.append(value)
    if not molecules:
        raise InputError(f"No row can be used. Row 1: {rejected[0].reason}.")
    graph = molecule_batch([molecule.smiles for molecule in molecules])
    return Dataset(
        table.name, graph, *encode_labels(labels), ATOMS, tuple(rejected), tuple(molecules)
    )


def smiles_of(row: Row, column: int, table: Table) -> str:
    """A row's canonical SMILES. If it has none, the error says why."""
    if any(map(str.strip, row[len(table.header) :])):
        raise InputError("more cells than the header has; is a separator unquoted?")
    return canonical_smiles(row[column].strip())
