"""With the same weights, each layer gives the outputs and gradients of an independent one."""

import dgl
import networkx as nx
import pytest
import torch
from samples import FEATURES, assert_same_function, graphs, networks, shaken
from torch.func import functional_call
from torch_geometric.nn import FAConv

from dglsize import nn
from dglsize.nn.batch import Batch
from dglsize.nn.sagpool import SAGPool
from dglsize.transforms import LocalCloseness, SpectralSupports

pytestmark = pytest.mark.usefixtures("implementation")


@pytest.fixture
def graph(implementation):
    graph = dgl.batch(graphs())
    graph.ndata["feat"].requires_grad_()
    return graph


def dense(x):
    """Each graph's adjacency matrix and rows of x."""
    matrices = [torch.tensor(nx.to_numpy_array(network)) for network in networks()]
    return zip(matrices, x.split([len(matrix) for matrix in matrices]), strict=True)


def test_mlp(graph):
    model, x = nn.MLP(FEATURES), graph.ndata["feat"]
    h = x
    for layer in model.layers:
        h = torch.nn.functional.linear(h, layer.linear.weight.T, layer.linear.bias).relu()
    assert_same_function(model(graph, x), h, model, x)


def test_gcn(graph):
    model, x = shaken(nn.GCN(FEATURES)), graph.ndata["feat"]
    h = x
    for layer in model.layers:
        theirs = dgl.nn.GraphConv(h.shape[1], 64, activation=torch.relu)
        weights = {"weight": layer.linear.weight, "bias": layer.linear.bias}
        h = functional_call(theirs, weights, (dgl.add_self_loop(graph), h), strict=True)
    assert_same_function(model(graph, x), h, model, x)


def test_gin(graph):
    model, x = nn.GIN(FEATURES), graph.ndata["feat"]
    h = x
    for layer in model.layers:
        theirs = dgl.nn.GINConv(torch.nn.Linear(h.shape[1], 64), learn_eps=True)
        weights = {
            "apply_func.weight": layer.linear.weight.T,
            "apply_func.bias": layer.linear.bias,
            "eps": layer.epsilon.weight[0],
        }
        h = functional_call(theirs, weights, (graph, h), strict=True).relu()
    assert_same_function(model(graph, x), h, model, x)


def test_gat(graph):
    model, x = shaken(nn.GAT(FEATURES)), graph.ndata["feat"]
    h = x
    for layer in model.layers:
        theirs = dgl.nn.GATConv(h.shape[1], 16, num_heads=8)
        weights = {
            "fc.weight": layer.linear.weight.T,
            "bias": layer.linear.bias,
            "attn_l": layer.attention[:, 0].view(1, 8, 16),
            "attn_r": layer.attention[:, 1].view(1, 8, 16),
        }
        h = functional_call(theirs, weights, (dgl.add_self_loop(graph), h)).flatten(1).relu()
    assert_same_function(model(graph, x), h, model, x)


def test_fagcn(graph):
    model, x = nn.FAGCN(FEATURES), graph.ndata["feat"]
    h = initial = (x @ model.embedding.weight + model.embedding.bias).relu()
    for layer in model.layers:
        source, destination = layer.gate.weight.T.split(1)
        weights = {"att_l.weight": source, "att_r.weight": destination}
        arguments = h, initial, torch.stack(graph.edges())
        h = functional_call(FAConv(64, eps=0.1), weights, arguments, strict=True)
    assert_same_function(model(graph, x), h, model, x)


def dense_gnnml3(model, adjacency, h):
    identity, degree = torch.eye(len(h)), adjacency.sum(1)
    scale = torch.where(degree > 0, degree**-0.5, 0)
    values, vectors = torch.linalg.eigh(identity - scale[:, None] * adjacency * scale)
    centres = torch.linspace(values.min(), values.max(), 5)
    bands = [vectors @ torch.exp(-2 * (values - f) ** 2).diag() @ vectors.T for f in centres]
    e = torch.stack([*bands, identity], dim=2)
    for layer in model.layers:
        pair = layer.edge_gated
        gated = (e @ pair.left.weight).tanh() * (e @ pair.right.weight).tanh()
        mixed = torch.cat([(e @ layer.edge_plain.weight).relu(), gated], 2) @ layer.edge_mix.weight
        supports = mixed.relu() * (adjacency + identity)[:, :, None]
        weights = layer.convolve.weight.view(6, -1, 32)
        convolved = sum(supports[:, :, s] @ h @ weights[s] for s in range(6)) + layer.convolve.bias
        a, b = ((h @ part.weight + part.bias).tanh() for part in layer.gated.children())
        h = torch.cat([convolved.relu(), a * b], 1)
    return h


def test_gnnml3(graph):
    model, x = shaken(nn.GNNML3(FEATURES)), graph.ndata["feat"]
    theirs = torch.cat([dense_gnnml3(model, *each) for each in dense(x)])
    assert theirs.shape[1] == 32 + 16
    assert_same_function(model(SpectralSupports()(graph), x), theirs, model, x)


def gcn_matrix(adjacency):
    looped = adjacency + torch.eye(len(adjacency))
    return looped / (looped.sum(0) * looped.sum(1, keepdim=True)).sqrt()


def dense_sagpool(pool, adjacency, h):
    alpha = (gcn_matrix(adjacency) @ h @ pool.score.weight).softmax(0)
    keep = alpha[:, 0] > min(pool.threshold, alpha.max().item() - 1e-7)
    return keep, alpha[keep]


@pytest.mark.parametrize("threshold", [0.0, 0.05, 0.1, 0.5])
def test_sagpool_in_fagcn_cuts_the_graph_and_both_features(graph, threshold):
    model, x = nn.Classifier(nn.FAGCN(FEATURES), sagpool_threshold=threshold), graph.ndata["feat"]
    theirs = []
    for adjacency, h in dense(x):
        h = initial = (h @ model.backbone.embedding.weight + model.backbone.embedding.bias).relu()
        for layer, pool in zip(model.backbone.layers, model.pools, strict=True):
            source, destination = (h @ layer.gate.weight).T
            h = 0.1 * initial + ((source + destination[:, None]).tanh() * gcn_matrix(adjacency)) @ h
            keep, alpha = dense_sagpool(pool, adjacency, h)
            adjacency, h, initial = adjacency[keep][:, keep], alpha * h[keep], alpha * initial[keep]
        hidden = (h.amax(0) @ model.hidden.weight + model.hidden.bias).relu()
        theirs.append(hidden @ model.output.weight + model.output.bias)
    assert_same_function(model(graph, x), torch.stack(theirs), model, x)


def test_sagpool_never_empties_a_large_graph():
    graph = dgl.from_networkx(nx.cycle_graph(2000))
    for x in (torch.ones(2000, 3), torch.randn(2000, 3), torch.full((2000, 3), torch.nan)):
        pooled, (features,) = SAGPool(3, threshold=0.5)(Batch.of(graph), x)
        assert len(features) == pooled.graphs.counts[0] >= 1
        assert pooled.graphs.visible is None or pooled.graphs.visible.any()


def test_sia_readout(graph):
    graph = LocalCloseness(2)(graph)
    readout, x = nn.SIAReadout(), graph.ndata["feat"]
    graph.ndata["score"] = graph.ndata["closeness"] @ readout.score.weight
    sizes = dgl.broadcast_nodes(graph, graph.batch_num_nodes()[:, None])
    graph.ndata["weighted"] = dgl.softmax_nodes(graph, "score") * sizes * x
    assert_same_function(readout(graph, x), dgl.max_nodes(graph, "weighted"), readout, x)


def test_messages_follow_the_direction_of_edges():
    graph = dgl.graph(([3, 0, 3, 1], [0, 2, 1, 0]))
    model, x = nn.GIN(FEATURES, depth=1), torch.randn(4, FEATURES, requires_grad=True)
    (layer,) = model.layers
    summed = dgl.ops.copy_u_sum(graph, x) + (1 + layer.epsilon.weight) * x
    theirs = (summed @ layer.linear.weight + layer.linear.bias).relu()
    assert_same_function(model(graph, x), theirs, model, x)
