from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pytest
import torch

import dglsize
from dglsize.data import size_split
from dglsize.studies.robust import run_all
from dglsize.studies.study import plan
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule

pytestmark = pytest.mark.filterwarnings("ignore:MUTAG")


def records_of(dataset, split, seeds=(0,)):
    cells = plan(dataset, split, "gcn", "robust", Schedule(3))
    return run_all(list(product(cells, seeds)), Workers(1))


def test_it_learns_nothing_from_the_test_graphs(mutag):
    split = size_split(mutag)
    kept = np.concatenate([split["train"], split["val"], split["small_test"][:5]])
    hidden = ~np.isin(np.arange(len(mutag)), kept)
    graph = mutag.graph.local_var()
    nodes = torch.tensor(np.repeat(hidden, mutag.sizes))[:, None]
    graph.ndata["feat"] = torch.where(nodes, torch.randn(len(nodes), 7), graph.ndata["feat"])
    spoiled = replace(mutag, graph=graph, labels=np.where(hidden, 1 - mutag.labels, mutag.labels))
    before, after = (
        np.array(records_of(each, split)[0]["tests"]["small_test"]["probabilities"])
        for each in (mutag, spoiled)
    )
    np.testing.assert_allclose(after[:5], before[:5], atol=1e-7)
    assert np.abs(after[5:] - before[5:]).min() > 1e-6


def test_a_saved_model_predicts_what_its_runs_did(mutag, tmp_path):
    split, file = size_split(mutag), tmp_path / "model.npz"
    dglsize.train(mutag, strategy="robust", seeds=2, epochs=3, split=split, jobs=1, save=file)
    runs = [r["tests"]["large_test"]["probabilities"] for r in records_of(mutag, split, (0, 1))]
    assert runs[0] != runs[1]
    predicted = dglsize.predict(file, "MUTAG")["probability"].to_numpy()[split["large_test"]]
    np.testing.assert_allclose(predicted, np.mean(runs, axis=0)[:, 1], atol=1e-6)


def test_it_carries_a_ring_size_over_to_larger_graphs_of_three_classes():
    """A GCN cannot tell such rings apart. The graphs have no features, and some no edges."""
    rng, pairs = np.random.default_rng(0), [(nx.empty_graph(n), "5") for n in (1, 2)]
    for index in range(240):
        ring, rest = 5 + index % 3, nx.path_graph(int(rng.integers(8, 40)))
        pairs.append((nx.disjoint_union(nx.cycle_graph(ring), rest), str(ring)))
    runs = dglsize.train(pairs, strategy=["none", "robust"], seeds=1, epochs=3, jobs=1)
    accuracy = runs.set_index(["test", "strategy"])["accuracy"]["matched_test"]
    assert accuracy["robust"] > 0.9 > 0.6 > accuracy["none"]


def test_a_diverged_network_leaves_the_scores_undefined(mutag):
    with pytest.warns(UserWarning, match="robust, seed 0, diverged"):
        runs = dglsize.train(mutag, strategy="robust", seeds=1, learning_rate=1e30, jobs=1)
    assert runs["auc"].isna().all()


@pytest.mark.parametrize(
    ("backbone", "strategy", "message"),
    [("gnnml3", "egp", "no spectral supports"), (torch.nn.Identity, "virtual_node", "built-in")],
)
def test_a_rewiring_refuses_a_backbone_that_it_cannot_serve(mutag, backbone, strategy, message):
    with pytest.raises(dglsize.InputError, match=message):
        dglsize.train(mutag, backbone=backbone, strategy=strategy, seeds=1, epochs=1, jobs=1)
