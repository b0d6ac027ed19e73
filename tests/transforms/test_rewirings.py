import dgl
import networkx as nx
import numpy as np
import pytest
import torch
from samples import graphs, networks
from torch.testing import assert_close

from dglsize import InputError
from dglsize.transforms import SDRF, DropEdge, Expander, FoSR, FullyAdjacent, VirtualNode
from dglsize.transforms.cayley import cayley_graph, group_order
from dglsize.transforms.random_edges import new_edges, random_like
from dglsize.transforms.random_walks import RandomWalks
from dglsize.transforms.rewiring import structures

ADDING = [FullyAdjacent(), VirtualNode(), Expander(), Expander(whole=True), FoSR(), SDRF()]
every_rewiring = pytest.mark.parametrize("rewiring", ADDING, ids=repr)


def network_of(graph, edges=slice(None)):
    network = nx.empty_graph(graph.num_nodes())
    network.add_edges_from(torch.stack(graph.edges(), 1)[edges].tolist())
    return network


@every_rewiring
def test_the_input_survives_and_what_is_new_is_marked(rewiring):
    for graph in graphs():  # a single node, edgeless and disconnected ones among them
        graph, nodes = graph.int(), graph.num_nodes()
        graph.edata["bond"] = 1 + torch.arange(graph.num_edges())
        result = rewiring(graph)
        added = result.edata["added"]
        assert (set(graph.ndata), set(graph.edata)) == ({"feat"}, {"bond"})
        assert result.idtype == torch.int32
        assert_close([ends[~added] for ends in result.edges()], list(graph.edges()))
        assert_close(result.edata["bond"][~added], graph.edata["bond"])
        assert not result.edata["bond"][added].any()
        new = torch.stack(result.edges(), 1)[added].tolist()
        assert sorted(new) == sorted(pair[::-1] for pair in new)
        assert len({tuple(pair) for pair in new if pair[0] != pair[1]}) == len(new)
        assert rewiring.alternate or not any(
            graph.has_edges_between(*p) for p in new if max(p) < nodes
        )
        assert_close(result.ndata["feat"][:nodes], graph.ndata["feat"])
        if result.num_nodes() > nodes:
            assert result.ndata["added"].tolist() == [i >= nodes for i in range(result.num_nodes())]
            assert not result.ndata["feat"][nodes:].any()


@every_rewiring
def test_a_batch_gives_each_graph_its_own_result(rewiring):
    together = dgl.unbatch(rewiring(dgl.batch(graphs() * 2)))
    for result, graph in zip(together, graphs() * 2, strict=True):
        alone = rewiring(graph)
        assert_close(result.edges(), alone.edges())
        assert_close(result.ndata["feat"], alone.ndata["feat"])
        assert_close(dict(result.edata), dict(alone.edata))


@every_rewiring
def test_a_graph_without_nodes_passes(rewiring):
    assert rewiring(dgl.graph(([], []), num_nodes=0)).num_nodes() == 0


def test_marks_add_up_when_rewirings_are_composed():
    graph = graphs()[-1]
    result = dgl.transforms.Compose([FoSR(3), VirtualNode()])(graph)
    assert result.edata["added"].sum() == 2 * (3 + graph.num_nodes())


def test_complete_graphs_and_virtual_nodes():
    for graph, network in zip(graphs(), networks(), strict=True):
        nodes = len(network)
        assert FullyAdjacent()(graph).num_edges() == nodes * (nodes - 1)
        star = nx.star_graph([nodes, *range(nodes)])
        assert nx.utils.edges_equal(
            network_of(VirtualNode()(graph)).edges, nx.compose(network, star).edges
        )


@pytest.mark.parametrize(
    ("rewiring", "nodes", "limit"),
    [(FullyAdjacent(), 5748, "20,000,000"), (FoSR(), 10_001, "10,000"), (SDRF(), 10_001, "10,000")],
)
def test_too_large_a_graph_is_refused(rewiring, nodes, limit):
    with pytest.raises(InputError, match=limit):
        rewiring(dgl.graph(([], []), num_nodes=nodes))


@pytest.mark.parametrize(
    ("n", "order"), list(enumerate([6, 24, 48, 120, 144, 336, 384, 648, 720, 1320], start=2))
)
def test_cayley_graphs_have_the_groups_order_and_four_neighbours(n, order):
    network = nx.Graph(cayley_graph(n).pairs.tolist())
    assert len(network) == group_order(n) == order
    assert {degree for _, degree in network.degree} == {4 if n > 2 else 2}


def test_the_cayley_graph_is_that_of_all_matrices_of_determinant_one():
    matrices = np.indices((4,) * 4).reshape(4, -1).T.reshape(-1, 2, 2)
    group = matrices[np.rint(np.linalg.det(matrices)) % 4 == 1]
    steps = [[1, 1], [0, 1]], [[1, 0], [1, 1]]
    theirs = nx.Graph((m.tobytes(), (m @ step % 4).tobytes()) for m in group for step in steps)
    assert nx.is_isomorphic(nx.Graph(cayley_graph(4).pairs.tolist()), theirs)


def test_every_truncation_is_connected():
    sizes = range(1, 701)
    batch = Expander()(dgl.batch([dgl.graph(([], []), num_nodes=n) for n in sizes]))
    assert [len(part) for part in nx.connected_components(network_of(batch))] == list(sizes)


@pytest.mark.parametrize(("nodes", "order"), [(1, 6), (6, 6), (7, 24), (121, 144)])
def test_cgp_takes_the_smallest_whole_graph(nodes, order):
    assert Expander(whole=True)(dgl.graph(([], []), num_nodes=nodes)).num_nodes() == order


@pytest.mark.parametrize("seed", range(3))
def test_fosr_raises_the_spectral_gap_of_a_barbell(seed):
    barbell = dgl.from_networkx(nx.barbell_graph(8, 4))
    gaps = [
        nx.normalized_laplacian_spectrum(network_of(FoSR(edges, seed)(barbell)))[1]
        for edges in (0, 3, 10)
    ]
    assert gaps[0] < gaps[1] < gaps[2]
    assert gaps[2] > 2 * gaps[0]


def test_fosr_follows_its_definition():
    network = nx.gnm_random_graph(12, 20, seed=3)
    graph = dgl.from_networkx(network)
    x, edges = structures(graph)[0].generator(0).uniform(-1, 1, 12), nx.to_numpy_array(network)
    for step in range(5 + 4):
        if step >= 5:
            degrees = edges.sum(1)
            free = [(u, v) for u in range(12) for v in range(u) if not edges[u, v]]
            u, v = min(free, key=lambda p: np.prod((x / np.sqrt(1 + degrees))[list(p)]))
            edges[u, v] = edges[v, u] = 1
        root = np.sqrt(edges.sum(1))
        x = x - root * (root @ x) / (root @ root)
        x = x + edges / np.outer(root, root) @ x
        x = x / np.linalg.norm(x)
    np.testing.assert_array_equal(nx.to_numpy_array(network_of(FoSR(4)(graph))), edges)


@pytest.mark.parametrize("rewiring", [FoSR(), SDRF()], ids=repr)
def test_a_complete_graph_is_left_alone(rewiring):
    assert rewiring(dgl.from_networkx(nx.complete_graph(6))).num_edges() == 30


def test_sdrf_widens_the_bottleneck():
    barbell = dgl.from_networkx(nx.barbell_graph(6, 0))
    result = SDRF(rounds=1, temperature=1000)(barbell)
    ((u, v),) = network_of(result, result.edata["added"]).edges
    assert u < 6 <= v
    assert len({u, v} & {5, 6}) == 1  # a triangle on the bridge gains more than a 4-cycle


def test_sdrf_removes_only_edges_above_its_bound():
    barbell = dgl.from_networkx(nx.barbell_graph(6, 0))
    counts = [SDRF(3, remove_above=bound)(barbell).num_edges() for bound in (9.0, 0.5)]
    assert counts == [barbell.num_edges() + 6, barbell.num_edges()]


def test_drop_edge_drops_both_directions_and_keeps_the_batch():
    torch.manual_seed(0)
    batch = dgl.batch([dgl.from_networkx(nx.complete_graph(n)) for n in (60, 1, 40)])
    first, second = DropEdge(0.25)(batch), DropEdge(0.25)(batch)
    assert first.num_edges() / batch.num_edges() == pytest.approx(0.75, abs=0.03)
    assert first.has_edges_between(*first.edges()[::-1]).all()
    assert [graph.num_nodes() for graph in dgl.unbatch(first)] == [60, 1, 40]
    assert not second.has_edges_between(*first.edges()).all()


@pytest.mark.parametrize("rewiring", ADDING[2:], ids=repr)
def test_a_random_control_adds_as_much_but_elsewhere(rewiring):
    batch = dgl.batch(graphs())
    rewired = rewiring(batch)
    control = random_like(batch, rewired)
    assert_close(control.batch_num_edges(), rewired.batch_num_edges())
    assert_close(control.batch_num_nodes(), rewired.batch_num_nodes())
    assert new_edges(batch, control).sum() == rewired.edata["added"].sum() // 2
    assert set(control.edata) == set(rewired.edata)
    assert not control.has_edges_between(*rewired.edges()).all()


def test_random_walk_encodings_are_dgls():
    for graph, ours in zip(graphs(), dgl.unbatch(RandomWalks(6)(dgl.batch(graphs()))), strict=True):
        assert_close(ours.ndata["walks"], dgl.random_walk_pe(graph, 6))
