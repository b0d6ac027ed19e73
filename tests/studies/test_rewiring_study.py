import dgl
import networkx as nx
import numpy as np
import pytest
import torch
from samples import networks, stored
from sklearn.dummy import DummyClassifier

from dglsize import InputError, compare_rewirings
from dglsize.data.dataset import subset
from dglsize.data.folds import plain_folds, stratified_folds
from dglsize.data.trees import tree_neighbors_match
from dglsize.shift.connectivity import connectivity, of_complete_graph
from dglsize.studies.rewiring_measures import measure_variants
from dglsize.studies.rewiring_study import REPORT_SCHEDULE, follow_up, variants_of
from dglsize.studies.rewirings import Architecture
from dglsize.studies.tree_study import fit_trees
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule
from dglsize.transforms import FoSR

SHORT = {"folds": 3, "epochs": 2, "jobs": 1}


@pytest.mark.parametrize("draw", [plain_folds, stratified_folds])
def test_each_graph_is_tested_once_and_never_also_trained_on(draw, mutag):
    folds = draw(mutag, 10, seed=1)
    assert sorted(np.concatenate([fold["test"] for fold in folds])) == list(range(188))
    for fold in folds:
        assert sorted(np.concatenate(list(fold.parts.values()))) == list(range(188))
        assert len(fold["val"]) in ((18, 19) if draw is stratified_folds else (0,))
    positives = [mutag.labels[fold["test"]].sum() for fold in folds]
    assert (np.ptp(positives) <= 1) == (draw is stratified_folds)
    assert draw(mutag, 10, seed=2)[0].checksum != folds[0].checksum


def test_methods_share_their_folds_and_the_majority_is_the_training_sets(mutag, home):
    runs = compare_rewirings(mutag, ["none", "EGP"], backbone=["gin", "mlp"], **SHORT)
    models = runs["backbone"] + " " + runs["strategy"]
    assert list(models.unique()) == ["gin none", "gin egp", "gin random_egp", "mlp none"]
    assert runs.groupby("seed")["split_checksum"].nunique().tolist() == [1, 1, 1]
    assert len(stored(home)) == len(runs) == 12
    fold, labels = stratified_folds(mutag, 3, seed=0)[0], mutag.labels
    dummy = DummyClassifier().fit(fold["train"], labels[fold["train"]])
    assert runs["majority_accuracy"][0] == dummy.score(fold["test"], labels[fold["test"]])


def test_a_rewiring_from_a_file_is_stored_under_the_graphs_that_it_makes(mutag, home, tmp_path):
    def runs_with(node):
        (tmp_path / "my own.py").write_text(
            f"def link(graph):\n    graph.add_edges([0, {node}], [{node}, 0])\n    return graph\n"
        )
        return compare_rewirings(mutag, f"{tmp_path / 'my own.py'}:link", **SHORT)

    before, first = mutag.checksum, runs_with(8)
    assert set(first["strategy"]) == {"link", "random_link"}
    assert runs_with(8).equals(first)
    assert (runs_with(7)["val_loss"] != first["val_loss"])[:3].all()
    assert (len(stored(home)), mutag.checksum) == (12, before)


def test_a_dgl_transform_and_one_with_options_are_rewirings_too(mutag):
    rewirings = [dgl.transforms.KHopGraph(2), FoSR(edges=2), FoSR(edges=3)]
    runs = compare_rewirings(mutag, rewirings, random_controls=False, **SHORT)
    assert runs["strategy"].nunique() == runs["data_checksum"].nunique() == 3


def fosr(graph):
    return graph


def random_walks(graph):
    return graph


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rewirings": "fsor"}, "none, fa, virtual_node"),
        ({"rewirings": "absent.py:link"}, "names no file"),
        ({"rewirings": f"{__file__}:absent"}, "defines no function 'absent'"),
        ({"rewirings": fosr}, "name of a built-in"),
        ({"rewirings": random_walks}, "are the controls"),
        ({"rewirings": ["fa", "FA"]}, "share a name"),
        ({"rewirings": lambda graph: None}, "for graph 1 it returned None"),
        ({"rewirings": lambda graph: dgl.graph(graph.edges())}, r"keeps ndata\['feat'\]"),
        ({"rewirings": "none", "backbone": "fagcn"}, "gat, gcn, gin, mlp, transformer"),
        ({"rewirings": "none", "folds": 2}, "at least 3"),
        ({"rewirings": "none", "folds": 189}, "too few"),
    ],
)
def test_bad_settings_are_refused(mutag, options, message):
    with pytest.raises(InputError, match=message):
        compare_rewirings(mutag, **SHORT | options)


def test_the_follow_up_keeps_its_batches(mutag):
    options = {"folds": 2, "fold_seed": 0, "device": "cpu", "workers": Workers(1)}
    schedule = Schedule(2, 5, 32, stop_on=REPORT_SCHEDULE.stop_on)
    runs = follow_up(
        [("MUTAG", "fa")], [mutag], architecture=Architecture(), schedule=schedule, **options
    )
    assert (set(runs["strategy"]), set(runs["reshuffle"]), len(runs)) == ({"fa"}, {False}, 2)


@pytest.mark.parametrize("network", [n for n in networks() if n.edges])
def test_connectivity_is_that_of_networkx(network):
    parts = [network.subgraph(part) for part in nx.connected_components(network) if len(part) > 1]
    expected = (
        min(nx.normalized_laplacian_spectrum(part)[1] for part in parts),
        max(map(nx.diameter, parts)),
        sum(map(nx.effective_graph_resistance, parts)),
    )
    assert connectivity(nx.to_numpy_array(network), len(network)) == pytest.approx(expected)


def test_connectivity_in_closed_form():
    assert of_complete_graph(7) == pytest.approx(connectivity(1 - np.eye(7), 7))
    star = nx.to_numpy_array(nx.star_graph([4, 0, 1, 2, 3]), nodelist=range(5))
    assert connectivity(star, own=4) == pytest.approx((1, 2, 6 * 2))
    assert np.isnan([*connectivity(np.zeros((3, 3)), 3), *of_complete_graph(1)]).all()


def test_measures_of_the_rewirings(mutag):
    few = subset(mutag, np.arange(12))
    variants = variants_of(few, ["none", "fa", "virtual_node", "fosr", "drop_edge"], controls=True)
    table = measure_variants(variants).set_index("strategy")
    missing = np.mean(few.sizes * (few.sizes - 1) / 2) - few.graph.num_edges() / 24
    assert table["edges_added"].tolist() == pytest.approx([0, missing, few.sizes.mean(), 10, 10, 0])
    assert table["diameter"][["fa", "virtual_node"]].tolist() == [1, 2]
    assert table["spectral_gap"]["fosr"] > table["spectral_gap"]["none"]


@pytest.mark.parametrize(("depth", "count"), [(1, 4), (2, 96), (3, 8000), (4, 16_000)])
def test_a_trees_label_is_the_value_of_the_leaf_with_the_roots_key(depth, count):
    trees = tree_neighbors_match(depth)
    features = trees.graph.ndata["feat"].view(count, -1, 2)
    leaves = features[:, -(2**depth) :]
    assert (
        leaves[leaves[..., 0] == features[:, :1, 0]][:, 1] - 1
    ).tolist() == trees.labels.tolist()
    assert len(torch.unique(features, dim=0)) == count
    assert not features[:, 1 : -(2**depth)].any()
    expected = nx.balanced_tree(2, depth, create_using=nx.DiGraph).reverse()
    assert set(nx.DiGraph(trees[-1][0].to_networkx()).edges) == set(expected.edges)


def test_deep_trees_come_in_smaller_numbers_or_are_refused():
    assert len(tree_neighbors_match(7, trees=10)) == 128
    for depth in (9, 500):
        with pytest.raises(InputError, match="limit of 20,000,000 nodes"):
            tree_neighbors_match(depth)


def test_shallow_trees_are_learned_and_the_run_stops_there():
    options = {"trees": 99, "steps": 500, "learning_rate": 0.01, "seeds": 1, "device": "cpu"}
    runs = fit_trees([1], ["gat"], ["none", "egp"], **options, workers=Workers(1))
    assert runs["train_accuracy"].tolist() == [1, 1]
    assert (runs["epochs"] == runs["best_epoch"]).all()
