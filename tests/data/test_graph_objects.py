import dgl
import networkx as nx
import numpy as np
import pytest
import torch
from samples import graphs, networks

from dglsize import InputError, load
from dglsize.data.duplicates import compound_groups

LABELS = [0, 1] * 4


def test_every_way_to_give_graphs_gives_the_same_dataset(tmp_path):
    dgl.save_graphs(
        str(tmp_path / "graphs.bin"), graphs(), {"glabel": torch.tensor(LABELS)[:, None]}
    )
    named = []
    for network, graph in zip(networks(), graphs(), strict=True):
        nx.set_node_attributes(network, dict(enumerate(graph.ndata["feat"].tolist())), "feat")
        named.append(nx.relabel_nodes(network, "node {}".format))
    first, *others = (
        load(graphs(), labels=LABELS),
        load(zip(graphs(), torch.tensor(LABELS), strict=True)),
        load(named, labels=np.array(LABELS)),
        load(tmp_path / "graphs.bin"),
    )
    assert {other.checksum for other in others} == {first.checksum}
    assert first.graph.num_edges() == 2 * sum(network.number_of_edges() for network in networks())
    assert torch.equal(first.graph.ndata["feat"], dgl.batch(graphs()).ndata["feat"])


def test_node_labels_words_as_classes_and_unlabelled_graphs():
    path = nx.path_graph(3, nx.DiGraph)
    nx.set_node_attributes(path, {0: "C", 1: "O", 2: "C"}, "label")
    dataset = load([(path, "yes"), (path, None), (nx.Graph(), "no"), (path, "No")])
    assert dataset.class_counts() == {"No": 1, "yes": 1}
    assert dataset.rejected == ((2, "no label"), (3, "no nodes"))
    assert dataset[0][0].ndata["feat"].tolist() == [[1, 0], [0, 1], [1, 0]]
    assert dataset[0][0].num_edges() == 4


def test_duplicates_are_the_isomorphic_graphs():
    drawn = [nx.gnm_random_graph(6, 5, seed=seed) for seed in range(40)]
    groups = compound_groups(load(drawn, labels=[0] * 40))
    expected = {tuple(j for j in range(40) if nx.is_isomorphic(graph, drawn[j])) for graph in drawn}
    assert set(map(tuple, groups)) == expected


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (graphs(), {}, "no label"),
        (graphs(), {"labels": [0]}, "1 labels for 8 graphs"),
        ([], {}, "empty"),
        (["CCO"], {}, "Item 1"),
        ([(nx.path_graph(2), [0, 1])], {}, "one label"),
        ([graphs()[0], dgl.rand_graph(3, 2)], {"labels": [0, 1]}, "Not every node"),
        ([nx.empty_graph(10_001)], {"labels": [0]}, "limit is 10,000"),
    ],
)
def test_bad_lists_are_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        load(data, **options)


def test_a_pickle_is_not_a_graph_file(tmp_path):
    torch.save({"a": 1}, tmp_path / "graphs.bin")
    with pytest.raises(InputError, match="not a file of dgl"):
        load(tmp_path / "graphs.bin")
