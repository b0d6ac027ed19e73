"""The rewired networks against `dgl.nn` and `torch.nn` on explicit graphs."""

import dgl
import networkx as nx
import numpy as np
import pytest
import torch
from samples import FEATURES, assert_same_function, graphs, rewired_model_and_data, shaken
from torch.func import functional_call
from torch.nn import functional
from torch.testing import assert_close

from dglsize import nn
from dglsize.data.trees import tree_neighbors_match
from dglsize.nn.batch import Batch
from dglsize.nn.rewired import Rewired, Wiring, _surviving
from dglsize.studies.rewirings import Architecture, RewiredStrategy

pytestmark = pytest.mark.usefixtures("implementation")
every_backbone = pytest.mark.parametrize("backbone", ["gat", "gcn", "gin"])


def affine(linear, x):
    return x @ linear.weight + linear.bias


def with_dgl(layer, graph, x):
    """The layer before its ReLU."""
    (inputs, outputs), linear = layer.linear.weight.shape, layer.linear
    if hasattr(layer, "epsilon"):
        theirs = dgl.nn.GINConv(learn_eps=True)
        return affine(linear, functional_call(theirs, {"eps": layer.epsilon.weight[0]}, (graph, x)))
    theirs, weights = dgl.nn.GraphConv(inputs, outputs), {"weight": linear.weight}
    if hasattr(layer, "attention"):
        theirs = dgl.nn.GATConv(inputs, outputs // layer.heads, layer.heads)
        left, right = layer.attention.T.reshape(2, 1, layer.heads, -1)
        weights = {"fc.weight": linear.weight.T, "attn_l": left, "attn_r": right}
    arguments = dgl.add_self_loop(graph), x
    return functional_call(theirs, weights | {"bias": linear.bias}, arguments).flatten(1)


def complete(graph):
    return dgl.batch(
        [dgl.from_networkx(nx.complete_graph(n)) for n in graph.batch_num_nodes().tolist()]
    )


def explicit_network(model, graph, layer_graphs, x):
    rewired, virtual = model.backbone, model.backbone.virtual_node
    state = virtual and virtual.start
    for index, (layer, edges) in enumerate(zip(rewired.backbone.layers, layer_graphs, strict=True)):
        x = with_dgl(layer, edges, x)
        if index < 3:
            x = x.relu()
        if index < 3 and virtual:
            pooled = dgl.nn.AvgPooling()(graph, x)
            if virtual.queries is not None:
                gate = lambda h, index=index: h @ virtual.queries[index]  # noqa: E731
                pooled = dgl.nn.GlobalAttentionPooling(gate)(graph, x)
            hidden = affine(virtual.expand[index], state + pooled).relu()
            state = affine(virtual.contract[index], hidden).relu()
            x = x + dgl.broadcast_nodes(graph, state)
    own = 1.0 - graph.ndata.get("added", torch.zeros(len(x))).double().unsqueeze(1)
    total = dgl.nn.SumPooling()
    return affine(model.output, total(graph, x * own) / total(graph, own))


@every_backbone
@pytest.mark.parametrize(
    "rewiring", ["none", "fa", "all_fa", "virtual_node", "attention_node", "egp", "cgp", "fosr"]
)
def test_the_reports_network(backbone, rewiring):
    model, graph = rewired_model_and_data(backbone, rewiring)
    model, x = shaken(model).eval(), graph.ndata["feat"].requires_grad_()
    layer_graphs = {"fa": [graph] * 3 + [complete(graph)], "all_fa": [complete(graph)] * 4}
    if "alternate" in graph.edata:
        marked = graph.edata["added"]
        both = [dgl.edge_subgraph(graph, edges, relabel_nodes=False) for edges in (~marked, marked)]
        layer_graphs[rewiring] = both * 2
    theirs = explicit_network(model, graph, layer_graphs.get(rewiring, [graph] * 4), x)
    assert_same_function(model(graph, x), theirs, model, x)


@pytest.mark.parametrize(("width", "heads"), [(12, 3), (40, 20)])
@pytest.mark.parametrize("wiring", [None, "all"])
def test_attention_with_odd_shapes_and_on_a_graph_of_several_blocks(width, heads, wiring):
    graph = dgl.batch([dgl.from_networkx(nx.wheel_graph(n)) for n in (101, 5)])
    gat, x = nn.GAT(FEATURES, width=width, heads=heads, depth=1), torch.randn(106, FEATURES)
    model, x = shaken(Rewired(gat, Wiring(complete=wiring))), x.requires_grad_()
    theirs = with_dgl(gat.layers[0], complete(graph) if wiring else graph, x).relu()
    assert_same_function(model(graph, x), theirs, model, x)


def test_the_transformer():
    model, graph = rewired_model_and_data("transformer", "none", depth=2)
    backbone, x = model.eval().backbone, graph.ndata["feat"].requires_grad_()
    theirs = torch.nn.TransformerEncoderLayer(16, 4, 32, 0.0, norm_first=True, batch_first=True)
    embedded = affine(backbone.embedding, torch.cat([x, graph.ndata["walks"]], 1))
    pooled = []
    for h in embedded.split(graph.batch_num_nodes().tolist()):
        for layer in backbone.layers:
            parts = layer.query, layer.key, layer.value
            weights = {
                "self_attn.in_proj_weight": torch.cat([part.weight.T for part in parts]),
                "self_attn.in_proj_bias": torch.cat([part.bias for part in parts]),
            }
            rest = {
                "self_attn.out_proj": layer.mix,
                "linear1": layer.expand,
                "linear2": layer.contract,
            }
            for name, linear in rest.items():
                weights |= {f"{name}.weight": linear.weight.T, f"{name}.bias": linear.bias}
            h = functional_call(theirs, weights, h[None])[0]
        pooled.append(functional.layer_norm(h, (16,)).mean(0))
    for layer in backbone.layers:  # a softmax ignores it, so its gradient is only rounding
        layer.key.bias.requires_grad_(False)
    ours, theirs = model(graph, x), affine(model.output, torch.stack(pooled))
    leaves = [x, *(parameter for parameter in model.parameters() if parameter.requires_grad)]
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(out.square().sum(), leaves) for out in (ours, theirs)))


@pytest.mark.parametrize("backbone", ["gat", "gin"])
def test_the_tree_network_reads_at_the_root(backbone):
    graph = tree_neighbors_match(2, trees=8).graph
    strategy = RewiredStrategy("none", architecture=Architecture(32, 3, 0, trees=True))
    model, features = shaken(strategy.model(backbone, 2, 4)), graph.ndata["feat"].double()
    network, (keys, values) = model.backbone.backbone, features.long().T
    x = network.embedding.weight[keys] + network.embedding.weight[5 + values]
    for residual in network.layers:
        x = functional.layer_norm(x + with_dgl(residual.layer, graph, x).relu(), (32,))
    assert_close(model(graph, features), affine(model.output, x[::7]))


def test_dropout_drops_its_share_independently_and_keeps_the_mean():
    batch = Batch.of(dgl.from_networkx(nx.empty_graph(2000)))
    model = Rewired(nn.MLP(1, depth=2), Wiring(), 0.3)
    x, masks = torch.ones(2000, 64, requires_grad=True), []
    for key, dropout in [(1, 0), (1, 1), (2**31, 0)]:
        batch.noise = torch.tensor([key])
        out = model.dropouts[dropout](batch, x, batch.node_runs)
        assert_close(torch.autograd.grad(out.sum(), x)[0], out)
        assert (out == 0).double().mean().item() == pytest.approx(0.3, abs=0.005)
        assert out.mean().item() == pytest.approx(1, abs=0.01)
        masks += [out.detach().ravel().numpy(), out.detach().ravel().roll(1).numpy()]
    assert np.abs(np.corrcoef(masks) - np.eye(6)).max() < 0.015
    assert model.eval().dropouts[0](batch, x, batch.node_runs) is x


@every_backbone
def test_drop_edge_trains_on_a_symmetric_subgraph_and_evaluates_on_all(backbone):
    model, graph = rewired_model_and_data(backbone, "drop_edge", dropout=0)
    batch, x = Batch.of(graph), graph.ndata["feat"].requires_grad_()
    batch.noise = torch.tensor([7])
    kept = _surviving(batch, 0.2) & ~batch.is_loop[:, 0]
    thinned = dgl.graph((batch.src[kept], batch.dst[kept]), num_nodes=len(x))
    assert thinned.has_edges_between(*thinned.edges()[::-1]).all()
    assert 0.7 < thinned.num_edges() / graph.num_edges() < 0.9
    shaken(model)
    assert_same_function(
        model(batch, x), explicit_network(model, graph, [thinned] * 4, x), model, x
    )
    assert_close(model.eval()(batch, x), explicit_network(model, graph, [graph] * 4, x))


def test_a_wiring_that_changes_nothing_is_the_backbone():
    graph, gcn = dgl.batch(graphs()), nn.GCN(FEATURES)
    x = graph.ndata["feat"]
    assert_close(Rewired(gcn, Wiring())(graph, x), gcn(graph, x))
