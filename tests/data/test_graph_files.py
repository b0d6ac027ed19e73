import gzip

import dgl
import numpy as np
import pytest
from samples import write_tu, zipped

from dglsize import InputError, load
from dglsize.data import files as data_files


def edge_list(graph):
    return sorted(zip(*(ends.tolist() for ends in graph.edges()), strict=True))


def test_tu_gives_simple_graphs_with_their_isolated_nodes(tmp_path):
    (first, a), (second, b) = dataset = load(write_tu(tmp_path / "toy"))
    assert (first.num_nodes(), edge_list(first)) == (3, [(1, 2), (2, 1)])
    assert (second.num_nodes(), edge_list(second)) == (3, [(0, 1), (1, 0)])
    assert second.ndata["feat"].tolist() == [[1, 0, 0], [0, 0, 1], [1, 0, 0]]
    assert (a, b) == (1, 0)
    assert dataset.describe().items() >= {"edges": 2, "classes": {"-1": 1, "1": 1}}.items()


def test_labels_sort_as_numbers_and_the_positive_one_can_be_chosen(tmp_path):
    folder = write_tu(tmp_path / "toy", graph_labels="10\n9\n")
    assert load(folder).classes == ("9", "10")
    flipped = load(folder, positive_label=9)
    assert (flipped.classes, flipped.labels.tolist()) == (("10", "9"), [0, 1])
    with pytest.raises(InputError, match="has: 9, 10"):
        load(folder, positive_label="active")


def test_the_choice_of_node_features_is_recorded(tmp_path):
    folder = write_tu(tmp_path / "both", node_attributes="0.5, 1\n" * 6)
    labels, attributes = load(folder), load(folder, node_features="attributes")
    assert (labels.features, attributes.features) == ("one-hot node labels", "node attributes")
    assert attributes[0][0].ndata["feat"].tolist() == [[0.5, 1]] * 3
    assert labels.checksum != attributes.checksum

    bare = load(write_tu(tmp_path / "bare", node_labels=None))
    assert bare.features == "1 and log(1 + degree)"
    np.testing.assert_allclose(bare[0][0].ndata["feat"][:, 1], np.log([1, 2, 2]))


def test_a_zip_from_a_mac_with_windows_files_gives_the_same_dataset(tmp_path):
    folder = write_tu(tmp_path / "toy")
    files = {}
    for path in folder.iterdir():
        text = path.read_text().replace(", ", "\t").replace("\n", "\r\n\r\n")
        files[f"a/b/{path.name.upper()}"] = text.encode("utf-8-sig")
        files[f"__MACOSX/a/b/._{path.name}"] = b"\0"
    (tmp_path / "toy.ZIP").write_bytes(zipped(files))
    assert load(tmp_path / "toy.ZIP").checksum == load(folder).checksum


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"A": "1, 9\n"}, "does not exist"),
        ({"A": "0, 1\n"}, "does not exist"),
        ({"A": "1, 2\n3, 4\n"}, "Edge 2 joins two different graphs"),
        ({"A": "1, 2\n3\n"}, "Row 2 of TOY_A.txt"),
        ({"A": "1, 2\n3, 2, 1\n"}, "differ in length"),
        ({"A": None}, "_A.txt"),
        ({"graph_labels": "1\n"}, "1 labels for 2 graphs"),
        ({"graph_indicator": "1\n1\n1\n3\n3\n3\n"}, "1, 2, 3"),
        ({"graph_indicator": ""}, "no graphs"),
        ({"node_labels": "1\n2\n"}, "2 of 6 nodes"),
        ({"node_labels": None, "node_attributes": "0,5;1,5\n" * 6}, "Row 1"),
    ],
)
def test_a_faulty_tu_dataset_is_refused_with_the_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load(write_tu(tmp_path / "toy", **files))


def test_ogb_counts_nodes_within_each_graph(tmp_path):
    files = {
        "edge": "0,1\n1,2\n",
        "num-node-list": "2\n1\n3\n",
        "num-edge-list": "1\n0\n1\n",
        "node-feat": "".join(f"{n},1\n" for n in range(6)),
        "graph-label": "0\n1\n1\n",
    }
    packed = {
        f"toy/raw/{name}.csv.gz": gzip.compress(text.encode()) for name, text in files.items()
    }
    (tmp_path / "toy.zip").write_bytes(zipped(packed))
    dataset = load(tmp_path / "toy.zip")
    assert [edge_list(graph) for graph, _ in dataset] == [[(0, 1), (1, 0)], [], [(1, 2), (2, 1)]]
    assert dataset[-1][0].ndata["feat"][:, 0].tolist() == [3, 4, 5]


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(data_files, "MAX_UNPACKED_BYTES", 1000)
    (tmp_path / "big.zip").write_bytes(zipped({"X_graph_indicator.txt": "1\n" * 1000}))
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        load(tmp_path / "big.zip")


def test_an_archive_writes_nothing(tmp_path):
    files = {
        f"../../{path.name}": path.read_text() for path in write_tu(tmp_path / "toy").iterdir()
    }
    (tmp_path / "toy.zip").write_bytes(zipped(files))
    before = set(tmp_path.parent.rglob("TOY_*"))
    assert len(load(tmp_path / "toy.zip")) == 2
    assert set(tmp_path.parent.rglob("TOY_*")) == before


def test_a_dataset_works_in_dgls_own_loader(mutag):
    graphs, labels = next(iter(dgl.dataloading.GraphDataLoader(mutag, batch_size=200)))
    assert edge_list(graphs) == edge_list(mutag.graph)
    assert labels.tolist() == mutag.labels.tolist()


def test_an_unknown_name_lists_the_catalog():
    with pytest.raises(InputError, match="BBBP, BACE, PROTEINS"):
        load("BBP")
