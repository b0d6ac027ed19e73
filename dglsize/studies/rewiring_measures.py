"""What each rewiring does to the graphs."""

from collections.abc import Sequence

import dgl
import networkx as nx
import numpy as np
import pandas as pd

from dglsize.data import Dataset
from dglsize.shift.connectivity import MEASURES, connectivity, of_complete_graph
from dglsize.studies.rewiring_study import Rewirings, Variant
from dglsize.studies.rewirings import explicit, method_of
from dglsize.studies.study import several
from dglsize.transforms.base import applied
from dglsize.transforms.random_edges import new_edges
from dglsize.transforms.rewiring import structures


def measure_variants(variants: Sequence[Variant]) -> pd.DataFrame:
    """For each variant, means over the graphs of the union of its layers' edges."""
    known: dict[tuple[int, int, bytes], tuple[float, float, float]] = {}
    rows = []
    for variant in variants:
        original, sizes = variant.original.graph, variant.original.sizes.tolist()
        if variant.method.wiring.complete:  # without storing the edges
            values = list(map(of_complete_graph, sizes))
            added = (sum(n * (n - 1) for n in sizes) - original.num_edges()) / 2 / len(sizes)
        else:
            union, values = explicit(variant.method, variant.dataset.graph), []
            for structure, own in zip(structures(union), sizes, strict=True):
                if (key := (structure.nodes, own, structure.pairs.tobytes())) not in known:
                    known[key] = connectivity(structure.matrix(), own)
                values.append(known[key])
            added = new_edges(original, union).mean()
        rows.append(
            {"dataset": variant.original.name, "strategy": variant.method.name}
            | pd.DataFrame(values, columns=MEASURES).mean().to_dict()
            | {"edges_added": added, "seconds": round(variant.seconds, 3)}
        )
    return pd.DataFrame(rows)


def draw_example(dataset: Dataset, rewirings: Rewirings) -> pd.DataFrame:
    """The edges of a graph of median size under each rewiring, with places for their ends."""
    index = int(np.argsort(dataset.sizes, kind="stable")[len(dataset) // 2])
    graph, _ = dataset[index]
    places = nx.kamada_kawai_layout(_network(graph))
    rows = []
    for method in map(method_of, several(rewirings, "rewiring")):
        union = explicit(method, applied(method.transform, graph) if method.transform else graph)
        extra = range(graph.num_nodes(), union.num_nodes())
        around = {n: 1.25 * np.array([np.cos(2.4 * n), np.sin(2.4 * n)]) for n in extra}
        for u, v in _network(union).edges:
            ends = np.concatenate([(places | around)[node] for node in (u, v)]).round(4)
            rows.append(
                {"dataset": dataset.name, "graph": index, "strategy": method.name}
                | {"added": v in extra or not graph.has_edges_between(u, v)}
                | dict(zip(("x0", "y0", "x1", "y1"), ends, strict=True))
            )
    return pd.DataFrame(
        rows, columns=["dataset", "graph", "strategy", "added", "x0", "y0", "x1", "y1"]
    )


def _network(graph: dgl.DGLGraph) -> nx.Graph:
    ((nodes, pairs),) = structures(graph)
    network = nx.empty_graph(nodes)
    network.add_edges_from(pairs.tolist())
    return network
