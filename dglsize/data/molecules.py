"""From SMILES to graphs with OGB's nine atom features."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import dgl
import numpy as np
import torch
from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from dglsize.data.graphs import offsets, simple_batch
from dglsize.errors import InputError

MAX_SMILES_LENGTH = 5000


def canonical_smiles(smiles: str) -> str:
    """One spelling for each molecule, since the chirality feature depends on the atoms' order.

    >>> canonical_smiles("OCC") == canonical_smiles("[H]C(C)O")
    True
    """
    if not smiles:
        raise InputError("no SMILES")
    if len(smiles) > MAX_SMILES_LENGTH:
        raise InputError(f"SMILES longer than the limit of {MAX_SMILES_LENGTH:,} characters")
    options = Chem.SmilesParserParams()
    options.parseName = False  # else "CC O" would be read as ethane, named O
    with rdBase.BlockLogs():
        # RDKit stops reading, without complaint, at a character outside ASCII.
        molecule = Chem.MolFromSmiles(smiles, options) if smiles.isascii() else None
        if molecule is not None:
            for atom in molecule.GetAtoms() if ":" in smiles else ():
                atom.SetAtomMapNum(0)
            return Chem.MolToSmiles(molecule)
        unchecked = Chem.MolFromSmiles(smiles, sanitize=False)
        problems = Chem.DetectChemistryProblems(unchecked) if unchecked else ()
    raise InputError(f"invalid SMILES: {problems[0].Message() if problems else 'syntax error'}")


def is_smiles(text: str) -> bool:
    try:
        return bool(canonical_smiles(text))
    except InputError:
        return False


def parent_smiles(smiles: str) -> str:
    """The compound without its counter-ions or charges: its largest fragment, neutralised.

    >>> parent_smiles("[Na+].CC(=O)[O-]")
    'CC(=O)O'
    """
    with rdBase.BlockLogs():
        if (molecule := Chem.MolFromSmiles(smiles)) is None:
            return smiles
        if "." in smiles:
            molecule = rdMolStandardize.LargestFragmentChooser().choose(molecule)
        if "+" in smiles or "-]" in smiles:
            molecule = rdMolStandardize.Uncharger().uncharge(molecule)
        return Chem.MolToSmiles(molecule)


def molecule_batch(smiles: Sequence[str]) -> dgl.DGLGraph:
    """The graphs of valid SMILES as one batch, with the atoms in the order written."""
    with rdBase.BlockLogs():
        molecules = [_smiles2graph()(text) for text in smiles]
    sizes = np.array([molecule["num_nodes"] for molecule in molecules])
    starts = zip(molecules, offsets(sizes), strict=False)
    src, dst = np.hstack([molecule["edge_index"] + start for molecule, start in starts])
    graph = simple_batch(sizes, src, dst)
    features = np.vstack([molecule["node_feat"] for molecule in molecules])
    graph.ndata["feat"] = torch.tensor(features, dtype=torch.float32)
    return graph


@cache
def _smiles2graph() -> Callable[[str], dict[str, Any]]:
    # At import, ogb asks PyPI for its latest version, unless `outdated` cannot be imported.
    hide = "outdated" not in sys.modules
    if hide:
        sys.modules["outdated"] = None  # type: ignore[assignment]
    try:
        from ogb.utils.mol import smiles2graph
    finally:
        if hide:
            del sys.modules["outdated"]
    return smiles2graph
