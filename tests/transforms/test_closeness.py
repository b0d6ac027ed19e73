import dgl
import networkx as nx
import numpy as np
import pytest
from samples import graphs, networks

from dglsize import InputError
from dglsize.transforms import LocalCloseness, closeness


def with_networkx(network, hops, neighbourhood="one_hop", definition="paper"):
    egos = {node: nx.ego_graph(network, node, hops) for node in network}
    own = {node: nx.closeness_centrality(egos[node], node) for node in network}
    for node in network:
        around = [node, *network[node]] if neighbourhood == "one_hop" else egos[node]
        source = own if definition == "paper" else nx.closeness_centrality(egos[node])
        values = [source[other] for other in around]
        yield own[node], max(values), min(values), np.mean(values), np.std(values)


@pytest.mark.parametrize("hops", [1, 2, 3, 30])
@pytest.mark.parametrize(
    "options", [{}, {"neighbourhood": "entire_hop"}, {"definition": "subgraph"}]
)
@pytest.mark.parametrize("block", [40, 2**23])
def test_agrees_with_networkx(hops, options, block, monkeypatch):
    monkeypatch.setattr(closeness, "_BLOCK_PAIRS", block)
    ours = LocalCloseness(hops, **options)(dgl.batch(graphs(hops))).ndata["closeness"]
    theirs = [row for network in networks(hops) for row in with_networkx(network, hops, **options)]
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_directions_repeats_and_self_loops_do_not_count():
    messy = dgl.graph(([0, 0, 2, 2], [1, 1, 1, 2]))
    expected = list(with_networkx(nx.path_graph(3), 2))
    np.testing.assert_allclose(LocalCloseness(2)(messy).ndata["closeness"], expected, atol=1e-6)


@pytest.mark.parametrize("options", [{"hops": 0}, {"hops": 1.5}, {"definition": "other"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        LocalCloseness(**options)
