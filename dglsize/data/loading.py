"""The one way in: a catalog name, a path or objects in memory give a dataset."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from dglsize.data import graph_objects, ogb_raw, tu
from dglsize.data.catalog import CATALOG, read_catalog
from dglsize.data.dataset import Dataset, with_positive_label
from dglsize.data.features import KINDS
from dglsize.data.members import Members
from dglsize.errors import InputError

Data: TypeAlias = str | Path | Dataset | pd.DataFrame | Iterable[Any]
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".smi", ".sdf", ".xlsx")
_DGL_SUFFIXES = (".bin", ".dgl")


def load(
    data: Data,
    *,
    smiles_column: str | None = None,
    label_column: str | None = None,
    threshold: float | None = None,
    positive_label: str | int | None = None,
    node_features: str | None = None,
    labels: Iterable[Any] | None = None,
) -> Dataset:
    """Load labelled graphs.

    Args:
        data: a catalog name; the path of a table of SMILES, an SD file, a TU or OGB folder or zip,
            or a DGL graph file; a DataFrame; or a list of `(graph, label)` with DGL or NetworkX
            graphs. Write `./MUTAG` for a folder that has a catalog name.
        smiles_column, label_column: a table's columns, where they are not evident.
        threshold: divides a numeric endpoint into the values below it and the rest.
        positive_label: of two classes, the one to become class 1; by default the later one.
        node_features: "labels", "attributes" or "degree", for graphs other than molecules.
        labels: the labels, if `data` is a list of graphs alone.

    >>> graph, label = load("MUTAG")[0]
    >>> graph.ndata["feat"].shape, label
    (torch.Size([17, 7]), 1)
    """
    # Papermill turns a column named 1 into a number.
    smiles_column, label_column = (
        None if c is None else str(c) for c in (smiles_column, label_column)
    )
    if labels is not None and isinstance(data, str | Path | Dataset | pd.DataFrame):
        raise InputError("`labels` goes with a list of graphs; other data brings its own.")
    if (source := table_source(data)) is not None:
        from dglsize.data.rows import open_table  # only SMILES need RDKit
        from dglsize.data.table import read_table

        with reading(source):
            table = open_table(source, smiles_column)
            dataset = read_table(table, smiles_column, label_column, threshold)
    elif smiles_column or label_column:
        raise InputError("This data is not a table, so it has no columns to choose.")
    else:
        dataset = read_graphs(data, node_features, threshold, labels)
    if node_features and KINDS.get(node_features.strip().lower()) != dataset.features:
        raise InputError(f"{dataset.name} has {dataset.features}, and no choice of others.")
    return dataset if positive_label is None else with_positive_label(dataset, positive_label)


def table_source(data: Data) -> Path | pd.DataFrame | None:
    """The data as a table's file or frame, if it is one."""
    if isinstance(data, str | Path):
        path = Path(data).expanduser()
        is_table = path.name.lower().removesuffix(".gz").endswith(_TABLE_SUFFIXES)
        return path if is_table and path.is_file() else None
    return data if isinstance(data, pd.DataFrame) else None


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Name the source in any error about it."""
    try:
        yield
    except (InputError, OSError) as error:
        name = source if isinstance(source, Path) else "the DataFrame"
        raise InputError(f"Cannot read {name}. {error}") from error


def read_graphs(
    data: Data,
    node_features: str | None,
    threshold: float | None = None,
    labels: Iterable[Any] | None = None,
    labelled: bool = True,
) -> Dataset:
    """Any data but a table. Unless `labelled`, its graphs need no labels."""
    options = threshold, node_features, labelled
    if not isinstance(data, str | Path | Dataset):
        if not isinstance(data, Iterable) and not hasattr(data, "__len__"):
            raise InputError(f"Expected a name, a path or a list, not a {type(data).__name__}.")
        return graph_objects.from_graphs("graphs", graph_objects.pair_up(data, labels), *options)
    if not isinstance(data, Dataset):
        path = Path(data).expanduser()
        if path.suffix.lower() in _DGL_SUFFIXES and path.is_file():
            with reading(path):
                pairs = graph_objects.read_dgl_file(path, labelled)
                return graph_objects.from_graphs(path.name, pairs, *options)
    if threshold is not None:
        raise InputError("This data has classes already, so it takes no threshold.")
    if isinstance(data, Dataset):
        return data
    if isinstance(data, str) and data.strip().upper() in CATALOG:
        return read_catalog(data.strip().upper(), node_features)
    if not str(data).strip() or not path.exists():
        raise InputError(
            f"{str(data)!r} is neither a file or folder nor in the catalog: {', '.join(CATALOG)}."
        )
    with reading(path):
        return _read_archive(path, node_features, labelled)


def _read_archive(path: Path, node_features: str | None, labelled: bool) -> Dataset:
    if path.is_dir() or path.suffix.lower() == ".zip":
        members = Members(path)
        name = f"{path.resolve().name}/" if path.is_dir() else path.name
        if members.find(tu.INDICATOR) or members.find(tu.EDGES):
            return tu.read_tu(members, name, node_features, labelled)
        if members.find(ogb_raw.NODE_COUNTS):
            return ogb_raw.read_ogb(members, name, labelled)
    raise InputError(
        f"Expected molecules ({', '.join(_TABLE_SUFFIXES)}), "
        f"DGL graphs ({', '.join(_DGL_SUFFIXES)}), "
        f"or a folder or zip in the TU format (NAME{tu.INDICATOR}, ...) or OGB's "
        f"(raw{ogb_raw.NODE_COUNTS}.gz, ...)."
    )
