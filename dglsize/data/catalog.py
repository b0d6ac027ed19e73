"""The public datasets that load by name."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from dglsize.data import ogb_raw, tu
from dglsize.data.dataset import Dataset, Molecule
from dglsize.data.download import fetch, mirror_of
from dglsize.data.features import ATOMS
from dglsize.data.labels import encode_labels
from dglsize.data.members import Members
from dglsize.errors import InputError

PUBLISHERS = {
    "tu": "https://www.chrsmrrs.com/graphkerneldatasets",
    "ogb": "http://snap.stanford.edu/ogb/data/graphproppred/csv_mol_download",
}
BUNDLED = ("BACE", "MUTAG")
_BUNDLE = Path(__file__).parent / "bundled"
_READ_FILES = {
    "tu": (tu.EDGES, tu.INDICATOR, tu.GRAPH_LABELS, tu.NODE_LABELS, tu.NODE_ATTRIBUTES),
    "ogb": (
        ogb_raw.EDGES,
        ogb_raw.NODE_COUNTS,
        ogb_raw.EDGE_COUNTS,
        ogb_raw.NODE_FEATURES,
        ogb_raw.GRAPH_LABELS,
        ogb_raw.MOLECULES,
    ),
}


@dataclass(frozen=True)
class Entry:
    """A dataset's zip, and the digest of the files in it that are read.

    Where the edge file circulates in more than one order of lines, `edges` is its number of
    undirected edges, which is checked in place of its bytes.
    """

    format: str
    file: str
    sha256: str
    edges: int | None = None

    def digest(self, members: Members) -> str:
        digest = hashlib.sha256()
        for ending in _READ_FILES[self.format]:
            if members.find(ending) and not (self.edges and ending == tu.EDGES):
                digest.update(ending.encode() + hashlib.sha256(members.read(ending)).digest())
        return digest.hexdigest()

    def verify(self, file: BinaryIO) -> None:
        members = Members(file)
        if self.digest(members) != self.sha256 or (
            self.edges and tu.read_tu(members, "").graph.num_edges() != 2 * self.edges
        ):
            raise InputError("Its content differs from the published dataset's checksum.")


CATALOG = {
    "BBBP": Entry(
        "ogb", "bbbp.zip", "863e5def79f5f5acd53687fc444a978eb3cd32f2b20540da4efaf5bc6cfeac2f"
    ),
    "BACE": Entry(
        "ogb", "bace.zip", "6019c0e6fccbcb45617b727618dafbe4d2599f69c0725914d3ad41715ff12d5c"
    ),
    "PROTEINS": Entry(
        "tu", "PROTEINS.zip", "962e0f4012749d7a26f7b53574479e968a2d2729021cdf8732ca806079007282"
    ),
    "MUTAG": Entry(
        "tu", "MUTAG.zip", "86807e524c0bdcd31685193790572cf05993cd1be296270544ae4fe9f084ca3d"
    ),
    "ENZYMES": Entry(
        "tu", "ENZYMES.zip", "a306c5d758666f75a1efea5f6d57458aa8cc56c6074ef64093d011cac10f1e83"
    ),
    "NCI1": Entry(
        "tu", "NCI1.zip", "506562aa78511e4bf8cf821d635bedf8d4772244ac32b7c46a7d42211457f182"
    ),
    "NCI109": Entry(
        "tu", "NCI109.zip", "92daf417db9bd836bb08f42109bfd1e3d42fb7d0eb63e1678c69f76e0c047b53"
    ),
    "DD": Entry(
        "tu",
        "DD.zip",
        "1ba33809ac1e3b7e1c654610e532997694e65af1bd32fdaa713fb129a138e55a",
        edges=843_046,
    ),
    "IMDB-BINARY": Entry(
        "tu", "IMDB-BINARY.zip", "00fd8c748393aa365916da3ec9200ff2c5ae4446e96d16cabf6a3120d333b3e3"
    ),
    "REDDIT-BINARY": Entry(
        "tu",
        "REDDIT-BINARY.zip",
        "05a78cc4d0e4e320d7881a6a6e06f573b7ddfddb909cdcda2045d2de5df04aba",
        edges=995_508,
    ),
}


def locate(name: str) -> Path:
    """A verified local copy of a catalog dataset, downloaded if need be."""
    entry = CATALOG[name]
    relative = f"{entry.format}/{entry.file}"
    mirror = mirror_of(relative)
    if name in BUNDLED and not mirror:
        return _BUNDLE / ("BACE.csv" if name == "BACE" else name)
    try:
        return fetch(relative, mirror or f"{PUBLISHERS[entry.format]}/{entry.file}", entry.verify)
    except InputError as error:
        raise InputError(
            f"{name} is not available. {error} Set DGLSIZE_MIRROR to a folder or URL that holds "
            f"{relative}, or run `make quick`, which needs only the bundled data."
        ) from error


def read_catalog(name: str, node_features: str | None = None) -> Dataset:
    """Read a catalog dataset."""
    path = locate(name)
    if path.suffix == ".csv":
        return _read_bundled_smiles(path, name)
    if CATALOG[name].format == "ogb":
        return ogb_raw.read_ogb(Members(path), name)
    return tu.read_tu(Members(path), name, node_features)


def _read_bundled_smiles(path: Path, name: str) -> Dataset:
    from dglsize.data.molecules import molecule_batch  # only SMILES need RDKit

    # As spelled, not canonicalised, these SMILES give exactly OGB's graphs.
    table = pd.read_csv(path)
    graph = molecule_batch(table["mol"].tolist())
    molecules = tuple(map(Molecule, table["mol"]))
    return Dataset(name, graph, *encode_labels(table["Class"]), ATOMS, molecules=molecules)
