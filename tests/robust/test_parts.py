from collections import Counter
from itertools import combinations

import dgl
import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch
from samples import networks
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.utils.class_weight import compute_sample_weight

from dglsize.data.molecules import molecule_batch
from dglsize.robust import kernel
from dglsize.robust.blend import centring
from dglsize.robust.count_models import labelling_of
from dglsize.robust.node_features import categorical, categorical_width
from dglsize.robust.substructures import (
    BLOCK,
    Labelling,
    in_columns,
    substructure_counts,
    subtree_counts,
)
from dglsize.robust.trees import Trees


def coloured(seed):
    """The sample graphs with one of three colours a node, for NetworkX and as a batch."""
    rng, graphs = np.random.default_rng(seed), networks(seed)
    for network in graphs:
        nx.set_node_attributes(network, {n: int(rng.integers(3)) for n in network}, "colour")
    batch = dgl.batch([dgl.from_networkx(network, ["colour"]) for network in graphs])
    batch.ndata["feat"] = torch.eye(3)[batch.ndata["colour"]]
    return graphs, batch, Labelling.fit(batch.ndata["feat"].numpy(), atoms=False)


def assert_same_counts(counts, block, tallies):
    """But for the order of the columns."""
    counts = in_columns(counts, np.unique(counts.indices[counts.indices // BLOCK == block]))
    expected = [[tally[key] for tally in tallies] for key in set().union(*tallies)]
    assert sorted(counts.toarray().T.tolist()) == sorted(expected)


@pytest.mark.filterwarnings("ignore:The hashes")
@pytest.mark.parametrize("seed", range(3))
def test_subtrees_are_networkxs(seed):
    graphs, batch, labelling = coloured(seed)
    options = {"node_attr": "colour", "iterations": 2, "include_initial_labels": True}
    hashes = [nx.weisfeiler_lehman_subgraph_hashes(each, **options).values() for each in graphs]
    for depth in range(3):
        tallies = [Counter(node[depth] for node in each) for each in hashes]
        assert_same_counts(subtree_counts(batch, labelling), depth, tallies)
        assert_same_counts(substructure_counts(batch, labelling), depth, tallies)


@pytest.mark.parametrize("seed", range(3))
def test_pairs_are_networkxs(seed):
    graphs, batch, labelling = coloured(seed)
    tallies = []
    for network in graphs:
        on_cycle = {node for cycle in nx.cycle_basis(network) for node in cycle}
        label = {n: (colour, n in on_cycle) for n, colour in network.nodes(data="colour")}
        near = dict(nx.all_pairs_shortest_path_length(network, 4))
        pairs = [(u, v) for u, v in combinations(network, 2) if v in near[u]]
        tallies.append(Counter((*sorted([label[u], label[v]]), near[u][v]) for u, v in pairs))
    assert_same_counts(substructure_counts(batch, labelling), 7, tallies)


def test_a_profile_depends_on_neither_node_order_nor_the_number_of_copies():
    _, batch, labelling = coloured(0)
    for graph in dgl.unbatch(batch):
        order = {"nodes_perm": torch.randperm(graph.num_nodes())}
        shuffled = dgl.reorder_graph(graph, "custom", store_ids=False, permute_config=order)
        both = dgl.batch([graph, shuffled], edata=None)
        twice = dgl.graph(both.edges(), num_nodes=both.num_nodes())
        twice.ndata["feat"] = both.ndata["feat"]
        one, two = (kernel.profiles(substructure_counts(g, labelling)) for g in (graph, twice))
        assert one.indices.tolist() == two.indices.tolist()
        np.testing.assert_allclose(one.data, two.data)


def test_continuous_features_are_binned_and_make_no_label():
    _, batch, plain = coloured(0)
    expected = substructure_counts(batch, plain)
    values = torch.linspace(0, 1, batch.num_nodes())[:, None]
    batch.ndata["feat"] = torch.cat([batch.ndata["feat"], values], 1)
    counts = substructure_counts(batch, Labelling.fit(batch.ndata["feat"].numpy(), atoms=False))
    binned = counts.indices >= expected.shape[1]
    assert counts.indices[~binned].tolist() == expected.indices.tolist()
    totals = np.bincount(counts.indices[binned] % BLOCK, counts.data[binned])
    assert (len(totals), totals.sum()) == (8, batch.num_nodes())
    assert np.ptp(totals) <= 1


@pytest.fixture(scope="module")
def problem(mutag):
    graphs = np.arange(0, len(mutag), 3)
    counts = substructure_counts(mutag.graph, labelling_of(mutag, graphs))
    return counts, graphs, mutag.labels[graphs]


def test_the_kernel_model_is_scikit_learns_and_so_are_its_left_out_scores(problem):
    counts, graphs, labels = problem
    dense = in_columns(counts, np.unique(counts.indices)).toarray()
    blocks = np.unique(counts.indices) // BLOCK
    parts = [dense[:, blocks == block] for block in range(8)]
    roots = np.hstack([np.sqrt(part / part.sum(1, keepdims=True) / 8) for part in parts])
    products = roots @ roots[graphs].T
    gram, weights = products / (2 - products) + 10, compute_sample_weight("balanced", labels)

    def fitted(kept):
        ridge = KernelRidge(alpha=0.5, kernel="precomputed")
        ridge.fit(gram[graphs[kept]][:, kept], np.eye(2)[labels[kept]], weights[kept])
        return ridge.predict(gram[:, kept])

    model, every = kernel.Kernel.fit(counts[graphs], labels, 2), np.arange(len(graphs))
    np.testing.assert_allclose(model.scores(counts), fitted(every), atol=1e-9)
    left_out = np.array([fitted(np.delete(every, i))[graphs[i]] for i in every])
    np.testing.assert_allclose(model.offset, centring(left_out, labels), atol=1e-9)


def test_a_sample_for_the_kernel_keeps_a_rare_class_whole():
    labels = np.arange(1000) % 50 == 0
    assert np.bincount(labels[kernel._at_most(100, labels)]).tolist() == [80, 20]


def test_the_trees_as_arrays_predict_as_scikit_learn_does(problem):
    counts, graphs, labels = problem
    columns, labels = np.unique(counts[graphs].indices), 2 * labels  # class 1 is absent
    forest = ExtraTreesClassifier(30, bootstrap=True, random_state=1)
    forest.fit(in_columns(counts[graphs], columns), labels)
    trees = Trees.of(forest, columns, offset=np.zeros(3))
    ours = trees.scores(sp.vstack([counts, counts], format="csr"))
    theirs = np.tile(forest.predict_proba(in_columns(counts, columns)), (2, 1))
    np.testing.assert_allclose(ours, np.insert(theirs, 1, 0, axis=1))


@pytest.mark.parametrize("counts", [(900, 100), (700, 100, 200)])
def test_centring_lets_all_classes_win_equally_often(counts):
    labels = np.repeat(range(len(counts)), counts)
    scores = np.random.default_rng(0).normal(0.3 * np.eye(len(counts))[labels], 0.2)
    scores[:, 0] += 0.4
    calls = (scores + centring(scores, labels)).argmax(axis=1)
    shares = np.bincount(calls, compute_sample_weight("balanced", labels)) / len(labels)
    np.testing.assert_allclose(shares, 1 / len(counts), atol=0.02)


def test_centring_leaves_separate_classes_apart():
    labels = np.array([0, 0, 0, 1])
    assert np.abs(centring(np.eye(2)[labels], labels)).max() < 1e-9


def test_atoms_become_categories():
    features = categorical(molecule_batch(["c1ccccc1Cl", "[U]"]), atoms=True).ndata["feat"]
    assert features.shape == (8, categorical_width(9, atoms=True))
    assert features.unique().tolist() == [0, 1]
    assert features[:, :12].argmax(1)[:7].tolist() == [1] * 6 + [9]  # carbon, and chlorine
    assert features[:, -8:].argmax(1).tolist() == [4] * 6 + [0, 0]  # a ring of six, and none


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_trees_are_centred_when_a_class_is_too_rare_to_be_out_of_the_bag():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], [580, 20])

    def draw():
        return sp.csr_array(rng.poisson(2 + 0.4 * labels[:, None], (len(labels), 12)))

    trees = Trees.fit(draw(), labels, 2, jobs=1)
    calls = [(trees.scores(draw()) + trees.offset).argmax(axis=1) for _ in range(5)]
    share = np.average(np.mean(calls, axis=0), weights=compute_sample_weight("balanced", labels))
    assert share == pytest.approx(0.5, abs=0.15)
