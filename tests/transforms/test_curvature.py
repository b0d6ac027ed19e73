from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pytest

from dglsize.transforms.curvature import curvatures, with_one_more_edge

RANDOM = [nx.gnp_random_graph(11, p, seed=seed) for p in (0.2, 0.35, 0.6) for seed in range(4)]


def ours(network):
    network = nx.convert_node_labels_to_integers(network)
    return curvatures(nx.to_numpy_array(network, dtype=bool), np.array(network.edges))


def counted(network, i, j):
    """The definition, by listing every triangle and 4-cycle."""
    low, high = sorted([network.degree[i], network.degree[j]])
    if low == 1:
        return 0
    triangles = len(list(nx.common_neighbors(network, i, j)))
    cycles = [
        (k, w)
        for k, w in product(network[i], network[j])
        if len({i, j, k, w}) == 4
        and nx.is_isomorphic(network.subgraph([i, j, k, w]), nx.cycle_graph(4))
    ]
    through = Counter(node for cycle in cycles for node in cycle)
    squares = len(through) / (max(through.values()) * high) if cycles else 0
    return 2 / low + 2 / high - 2 + 2 * triangles / high + triangles / low + squares


@pytest.mark.parametrize("network", RANDOM)
def test_against_a_count_of_cycles(network):
    np.testing.assert_allclose(
        ours(network), [counted(network, *e) for e in network.edges], atol=1e-12
    )


@pytest.mark.parametrize(
    ("network", "expected"),
    [
        (nx.cycle_graph(3), 1.5),
        (nx.cycle_graph(4), 1),
        (nx.cycle_graph(5), 0),
        (nx.cycle_graph(9), 0),
        (nx.grid_2d_graph(6, 6, periodic=True), 0),
        *((nx.complete_graph(n), n / (n - 1)) for n in (4, 7)),
    ],
)
def test_closed_forms(network, expected):
    np.testing.assert_allclose(ours(network), expected, atol=1e-12)


@pytest.mark.parametrize("children", [2, 3, 5])
def test_inner_edges_of_a_tree(children):
    tree = nx.balanced_tree(children, 3)
    inner = [tree.degree[u] == tree.degree[v] == children + 1 for u, v in tree.edges]
    np.testing.assert_allclose(ours(tree)[inner], 4 / (children + 1) - 2)
    assert not ours(tree)[[1 in (tree.degree[u], tree.degree[v]) for u, v in tree.edges]].any()


@pytest.mark.parametrize("network", RANDOM)
def test_the_shortcut_for_one_more_edge_is_the_curvature_after_adding_it(network):
    edges = nx.to_numpy_array(network, dtype=bool)
    for x, y in list(network.edges)[::3]:
        around = product([x, *network[x]], [y, *network[y]])
        expected = {}
        for pair in {frozenset(p) for p in around if p[0] != p[1] and not network.has_edge(*p)}:
            larger = nx.compose(network, nx.Graph([tuple(pair)]))
            position = [set(edge) for edge in larger.edges].index({x, y})
            expected[pair] = ours(larger)[position]
        pairs, values = with_one_more_edge(edges, x, y)
        assert len(pairs) == len(expected)
        assert dict(zip(map(frozenset, pairs.tolist()), values, strict=True)) == pytest.approx(
            expected
        )
