"""The one way in: a catalog name or a path gives a dataset."""

from pathlib import Path

from dglsize.data import ogb_raw, tu
from dglsize.data.catalog import CATALOG, read_catalog
from dglsize.data.dataset import Dataset, with_positive_label
from dglsize.data.members import Members
from dglsize.errors import InputError

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def catalog_name(data: str | Path) -> str | None:
    """The catalog's name for `data`, or None for a path that exists."""
    if isinstance(data, str) and data.strip().upper() in CATALOG:
        return data.strip().upper()
    if str(data).strip() and Path(data).expanduser().exists():
        return None
    raise InputError(
        f"{str(data)!r} is neither a file or folder nor one of the catalog: {', '.join(CATALOG)}."
    )


def load(
    data: str | Path,
    *,
    smiles_column: str | None = None,
    label_column: str | None = None,
    positive_label: str | int | None = None,
    node_features: str | None = None,
) -> Dataset:
    """Load a catalog dataset, a TU or OGB folder or zip, or a table of SMILES.

    Args:
        data: a catalog name or a path. Write `./MUTAG` for a folder with a catalog name.
        smiles_column, label_column: a table's columns, where they are not evident.
        positive_label: of two classes, the one to become class 1; by default the later one.
        node_features: for TU data, "labels", "attributes" or "degree"; by default the first
            of these that the dataset has.

    >>> graph, label = load("MUTAG")[0]
    >>> graph.ndata["feat"].shape, label
    (torch.Size([17, 7]), 1)
    """
    name = catalog_name(data)
    path = Path(data).expanduser()
    unpacked_name = path.name.lower().removesuffix(".gz")
    is_table = not name and path.is_file() and unpacked_name.endswith(_TABLE_SUFFIXES)
    if (smiles_column or label_column) and not is_table:
        raise InputError(f"{data} is not a table, so it has no columns to choose.")

    if name:
        dataset = read_catalog(name, node_features)
    else:
        try:
            if is_table:
                from dglsize.data.table import read_table  # only SMILES need RDKit

                dataset = read_table(path, smiles_column, label_column)
            else:
                dataset = _read_graphs(path, node_features)
        except (InputError, OSError) as error:
            raise InputError(f"Cannot read {data}. {error}") from error

    if node_features and dataset.features == ogb_raw.FEATURES:
        raise InputError(f"Only TU datasets have a choice of node features, and {data} is not one.")
    return dataset if positive_label is None else with_positive_label(dataset, positive_label)


def _read_graphs(path: Path, node_features: str | None) -> Dataset:
    if path.is_dir() or path.suffix.lower() == ".zip":
        members = Members(path)
        name = f"{path.resolve().name}/" if path.is_dir() else path.name
        if members.find(tu.INDICATOR) or members.find(tu.EDGES):
            return tu.read_tu(members, name, node_features)
        if members.find(ogb_raw.NODE_COUNTS):
            return ogb_raw.read_ogb(members, name)
    raise InputError(
        f"Expected a table of SMILES ({', '.join(_TABLE_SUFFIXES)}), or a folder or zip in the "
        f"TU format (NAME{tu.INDICATOR}, ...) or OGB's (raw{ogb_raw.NODE_COUNTS}.gz, ...)."
    )
