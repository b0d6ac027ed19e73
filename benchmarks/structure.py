"""The graph statistics beside the usual libraries, and the rewirings on large graphs."""

import argparse
import time
import tracemalloc
from functools import partial

import dgl
import networkx as nx
import numpy as np
import ot
import torch
from scipy import stats
from timing import added_megabytes, in_turns, print_header, print_machine, print_row

import dglsize
from dglsize import transforms
from dglsize.data import Dataset
from dglsize.shift.contrast import samples_by_size
from dglsize.training.hardware import one_thread

_PAIRS_DRAWN, _GRAPHS_DRAWN, _HOPS = 5000, 200, 3


def print_speed(task: str, ours: float, peers: dict[str, float]) -> None:
    theirs = "; ".join(f"{name} {seconds:.0f}" for name, seconds in peers.items())
    print_row([task, f"{ours:.2f}", theirs, f"{min(peers.values()) / ours:.0f}x"])


def wasserstein(dataset: Dataset, rounds: int) -> None:
    """The loops run on a sample of the pairs, and are scaled up to all."""
    samples = samples_by_size(dataset, "eigenvalue", min_nodes=1)
    first, second = np.triu_indices(len(samples), 1)
    drawn = np.random.default_rng(0).choice(len(first), _PAIRS_DRAWN)
    values = np.split(samples.values, np.cumsum(samples.sizes)[:-1])
    pairs = [(values[i], values[j]) for i, j in zip(first[drawn], second[drawn], strict=True)]
    expected = [stats.wasserstein_distance(*pair) for pair in pairs]
    np.testing.assert_allclose(samples.distances(first[drawn], second[drawn]), expected, atol=1e-12)
    seconds = in_turns(
        {
            "ours": lambda: samples.distances(first, second),
            "SciPy": lambda: [stats.wasserstein_distance(*pair) for pair in pairs],
            "POT": lambda: [ot.wasserstein_1d(*pair, require_sort=False) for pair in pairs],
        },
        rounds,
    )
    ours = seconds.pop("ours")
    peers = {name: each * len(first) / len(pairs) for name, each in seconds.items()}
    print_speed(f"Wasserstein, {len(first):,} pairs", ours, peers)


def with_ego_graphs(network: nx.Graph) -> np.ndarray:
    own = np.array([nx.closeness_centrality(nx.ego_graph(network, n, _HOPS), n) for n in network])
    around = (own[[node, *network[node]]] for node in network)
    return np.column_stack([own, [[v.max(), v.min(), v.mean(), v.std()] for v in around]])


def closeness(dataset: Dataset, rounds: int) -> None:
    """NetworkX runs on a sample of the graphs, and is scaled up by the number of nodes."""
    drawn = [dataset[i][0] for i in np.random.default_rng(0).choice(len(dataset), _GRAPHS_DRAWN)]
    networks, transform = (
        [nx.Graph(g.to_networkx()) for g in drawn],
        transforms.LocalCloseness(_HOPS),
    )
    np.testing.assert_allclose(
        transform(drawn[0]).ndata["closeness"], with_ego_graphs(networks[0]), atol=1e-6
    )
    tasks = {
        "ours": lambda: transform(dataset.graph),
        "NetworkX": lambda: [*map(with_ego_graphs, networks)],
    }
    seconds, nodes = in_turns(tasks, rounds), dataset.graph.num_nodes()
    peers = {"NetworkX": seconds["NetworkX"] * nodes / sum(map(len, networks))}
    print_speed(f"local closeness, {nodes:,} nodes", seconds["ours"], peers)


def closeness_memory() -> None:
    print_header("nodes of one square grid", "peak MB of local closeness")
    for side in (100, 316):
        grid = dgl.from_networkx(nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side)))
        tracemalloc.start()
        transforms.LocalCloseness(_HOPS)(grid)
        print_row([f"{side**2:,}", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}"])
        tracemalloc.stop()


def rewirings(dataset: Dataset) -> None:
    print_header(f"rewiring all of {dataset.name}", "seconds", "peak MB added")
    plain = [
        getattr(transforms, name)()
        for name in ("VirtualNode", "DropEdge", "Expander", "FoSR", "SDRF")
    ]
    for rewiring in [*plain, transforms.Expander(whole=True), transforms.FullyAdjacent()]:
        start, name = time.perf_counter(), f"`{rewiring!r}`"
        try:
            getattr(rewiring, "check", len)(dataset.sizes)
            memory = f"{added_megabytes(partial(rewiring, dataset.graph)):.0f}"
        except dglsize.InputError:
            memory = "refused"
        print_row([name, f"{time.perf_counter() - start:.0f}", memory])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="BBBP")
    parser.add_argument("--large", default="DD", help="for the rewirings")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    print_machine(torch.device("cpu"))
    dataset = dglsize.load(options.data)
    with one_thread():
        rewirings(dglsize.load(options.large))
        print_header(dataset.name, "dglsize, seconds", "peers, seconds", "gain")
        wasserstein(dataset, options.rounds)
        closeness(dataset, options.rounds)
        closeness_memory()


if __name__ == "__main__":
    main()
