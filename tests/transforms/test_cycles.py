import networkx as nx
import pytest
from samples import networks, to_dgl

from dglsize.transforms.cycles import Cycles


@pytest.mark.parametrize("seed", range(5))
def test_lengths_are_the_shortest_of_networkxs_cycles(seed):
    for network in [*networks(seed), nx.petersen_graph(), nx.barbell_graph(3, 2)]:
        cycles = list(nx.simple_cycles(network))
        lengths = [min((len(c) for c in cycles if node in c), default=0) for node in network]
        expected = [[float(length > 0), length] for length in lengths]
        assert Cycles()(to_dgl(network)).ndata["cycles"].tolist() == expected


def test_a_cycle_through_every_node_has_no_limit():
    assert Cycles()(to_dgl(nx.cycle_graph(301))).ndata["cycles"][:, 1].unique().tolist() == [301]
