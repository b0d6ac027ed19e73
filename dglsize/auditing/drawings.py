"""Molecules and graphs as images for the page."""

import base64

import dgl
import networkx as nx
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from dglsize.auditing.charts import as_image
from dglsize.data import Dataset
from dglsize.report.style import BLUE, GREY

MOST_NODES_DRAWN = 400


def draw(dataset: Dataset, index: int, weights: np.ndarray | None = None) -> str | None:
    """A data URL, or None for a graph too large to read. Weights above 1 are red, below it blue."""
    if dataset.sizes[index] > MOST_NODES_DRAWN:
        return None
    colours = None
    if weights is not None:
        widest = max(weights.max(), 1 / max(weights.min(), 1e-3), 1.001)
        colours = colormaps["coolwarm"](LogNorm(1 / widest, widest, clip=True)(weights))
    molecule = dataset.molecules and _molecule(dataset.molecules[index].smiles, colours)
    return molecule or _network(dataset[index][0], colours)


def _molecule(smiles: str, colours: np.ndarray | None) -> str | None:
    from rdkit import Chem, rdBase  # only SMILES need RDKit
    from rdkit.Chem.Draw import rdMolDraw2D

    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
    by_atom = (
        {}
        if colours is None
        else {atom: tuple(rgba[:3]) for atom, rgba in enumerate(colours.tolist())}
    )
    if molecule is None or len(by_atom) not in (0, molecule.GetNumAtoms()):
        return None
    drawer = rdMolDraw2D.MolDraw2DSVG(340, 240)
    if by_atom:
        drawer.drawOptions().useBWAtomPalette()
    rdMolDraw2D.PrepareAndDrawMolecule(
        drawer,
        molecule,
        highlightAtoms=list(by_atom),
        highlightAtomColors=by_atom,
        highlightBonds=[],
    )
    drawer.FinishDrawing()
    return (
        f"data:image/svg+xml;base64,{base64.b64encode(drawer.GetDrawingText().encode()).decode()}"
    )


def _network(graph: dgl.DGLGraph, colours: np.ndarray | None) -> str:
    network, figure = nx.Graph(dgl.to_networkx(graph)), Figure((3.4, 2.4))
    ax = figure.add_axes((0, 0, 1, 1))
    ax.set_axis_off()
    layout = nx.spring_layout(network, seed=0)
    nx.draw_networkx_edges(network, layout, ax=ax, width=0.4, edge_color=GREY, alpha=0.5)
    nx.draw_networkx_nodes(
        network,
        layout,
        ax=ax,
        node_size=35,
        edgecolors=GREY,
        linewidths=0.3,
        node_color=BLUE if colours is None else colours,
    )
    return as_image(figure)
