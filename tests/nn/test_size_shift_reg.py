import dgl
import networkx as nx
import numpy as np
import pytest
import torch
from samples import graphs, model_and_transform, networks, to_dgl
from scipy import stats
from sklearn.cluster import spectral_clustering
from sklearn.metrics import adjusted_rand_score
from torch.testing import assert_close

from dglsize import InputError
from dglsize.nn import ops
from dglsize.nn.segments import Segments
from dglsize.transforms.coarsening import CoarseCopies, spectral_clusters
from dglsize.transforms.rewiring import structures


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(4))
def test_clusters_are_scikit_learns(seed):
    network = nx.gnm_random_graph(30, 120, seed=seed)
    clusterings = spectral_clusters(structures(to_dgl(network))[0])
    for count, ours in zip((24, 27), clusterings, strict=True):
        edges = nx.to_numpy_array(network)
        theirs = spectral_clustering(edges, n_clusters=count, assign_labels="cluster_qr")
        assert adjusted_rand_score(ours, theirs) == 1


def test_copies_are_networkxs_quotient_graphs_with_mean_features():
    together = dgl.unbatch(CoarseCopies()(dgl.batch(graphs())))
    for network, graph, result in zip(networks(), graphs(), together, strict=True):
        parts, features = [], []
        for clusters in [np.arange(len(network)), *spectral_clusters(structures(graph)[0])]:
            blocks = [np.flatnonzero(clusters == c).tolist() for c in range(clusters.max() + 1)]
            parts.append(nx.quotient_graph(network, list(map(set, blocks)), relabel=True))
            features += [graph.ndata["feat"][block].mean(0) for block in blocks]
        expected = nx.disjoint_union_all(parts).to_directed()
        assert sorted(torch.stack(result.edges(), 1).tolist()) == sorted(map(list, expected.edges))
        assert_close(result.ndata["feat"], torch.stack(features))
        assert result.ndata["copy_sizes"].unique(dim=0).tolist() == [list(map(len, parts))]


def test_a_graph_past_the_limit_is_refused():
    with pytest.raises(InputError, match="2,000 nodes"):
        CoarseCopies()(to_dgl(nx.path_graph(2001)))


def test_moments_are_scipys(implementation):
    x, counts = torch.randn(12, 19, requires_grad=True), np.array([1, 4, 7])
    ours = ops.segment_moments(x, Segments.of(counts))
    for result, rows in zip(ours.detach(), x.detach().split(counts.tolist()), strict=True):
        assert_close(result[0], rows.mean(0))
        assert_close(result[1:], torch.tensor(stats.moment(rows.numpy(), [2, 3, 4, 5])))
    assert torch.autograd.gradcheck(lambda x: ops.segment_moments(x, Segments.of(counts)), x)


def test_the_gradient_is_that_of_the_regularized_loss(implementation):
    model, transform = model_and_transform("gcn", "size_shift_reg")
    plain, originals = model_and_transform("gcn", "none")[0], dgl.batch(graphs()[3:])
    graph = transform(originals)
    logits = model(graph, graph.ndata["feat"])
    logits.sum().backward()

    def moments(x):
        return torch.stack([x.mean(0), *(((x - x.mean(0)) ** k).mean(0) for k in range(2, 6))])

    penalties = []
    for each in dgl.unbatch(graph):
        embeddings = plain.backbone(each, each.ndata["feat"])
        original, *copies = map(moments, embeddings.split(each.ndata["copy_sizes"][0].tolist()))
        penalties += [(original - copy).norm(dim=1).sum() for copy in copies]
    expected = plain(originals, originals.ndata["feat"])
    (expected.sum() + 0.1 * torch.stack(penalties).mean()).backward()
    assert_close(logits, expected)
    assert_close([p.grad for p in model.parameters()], [p.grad for p in plain.parameters()])
