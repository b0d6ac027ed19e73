import dgl
import pytest
import torch
from samples import FEATURES, graphs, model_and_transform
from torch.testing import assert_close

from dglsize import InputError, nn
from dglsize.nn.backbones import BACKBONES
from dglsize.studies.strategies import NETWORK_STRATEGIES
from dglsize.transforms import LocalCloseness

every_backbone = pytest.mark.parametrize("backbone", BACKBONES)


def logits(model, graph):
    return model(graph, graph.ndata["feat"])


@every_backbone
@pytest.mark.parametrize("strategy", [name for name in NETWORK_STRATEGIES if name != "egp"])
def test_outputs_depend_on_neither_node_order_nor_the_batch(backbone, strategy, float64):
    if (backbone, strategy) == ("gnnml3", "size_shift_reg"):
        pytest.skip("its frequencies span the coarse copies too, whose clusters can tie")
    model, transform = model_and_transform(backbone, strategy)
    together = logits(model, transform(dgl.batch(graphs())))
    assert together.isfinite().all()
    assert len(together.unique()) > 1
    for graph, expected in zip(graphs(), together, strict=True):
        order = {"nodes_perm": torch.randperm(graph.num_nodes())}
        shuffled = dgl.reorder_graph(graph, "custom", store_ids=False, permute_config=order)
        assert_close(logits(model, transform(shuffled))[0], expected)


@every_backbone
def test_self_loops_in_the_input_change_nothing(backbone):
    model, transform = model_and_transform(backbone, "sia")
    graph = graphs()[-1]
    looped = dgl.add_self_loop(graph)
    assert_close(logits(model, transform(looped)), logits(model, transform(graph)))


@every_backbone
def test_strategies_share_their_initial_weights(backbone):
    plain = model_and_transform(backbone, "none")[0].state_dict()
    for strategy in set(NETWORK_STRATEGIES) - ({"egp"} if backbone == "gnnml3" else set()):
        weights = model_and_transform(backbone, strategy)[0].state_dict()
        other = {name.replace("backbone.backbone", "backbone"): w for name, w in weights.items()}
        assert_close({name: other[name] for name in plain}, dict(plain))


def test_sia_without_information_is_the_plain_maximum():
    graph = dgl.batch(graphs())
    graph.ndata["closeness"] = torch.zeros(graph.num_nodes(), 5)
    assert_close(nn.SIAReadout()(graph, graph.ndata["feat"]), dgl.max_nodes(graph, "feat"))


def test_sia_weights_are_the_same_on_two_copies_of_a_graph():
    one = graphs()[-1]
    two = dgl.graph(dgl.batch([one, one]).edges(), num_nodes=2 * one.num_nodes())
    readout, closeness = nn.SIAReadout(), LocalCloseness(3)
    assert_close(readout.attention(closeness(two)), readout.attention(closeness(one)).repeat(2, 1))


@pytest.mark.parametrize(
    ("module", "shape", "message"),
    [
        (nn.SIAReadout(), (25, FEATURES), "LocalCloseness"),
        (nn.GNNML3(FEATURES), (25, FEATURES), "SpectralSupports"),
        (nn.GCN(FEATURES), (24, FEATURES), "24 rows"),
        (nn.GCN(FEATURES), (25, 9), "takes 4 features"),
        (nn.MaxReadout(), (26, FEATURES), "26 rows"),
    ],
)
def test_wrong_inputs_are_named(module, shape, message):
    with pytest.raises(InputError, match=message):
        module(graphs()[-1], torch.ones(shape))


def test_the_maximum_takes_infinities_as_they_are_and_shows_a_nan():
    x = torch.tensor([[-torch.inf, 1, 2, -5], [3, torch.inf, torch.nan, -4], [1, 0, 7, -6]])
    assert_close(nn.MaxReadout()(graphs()[2], x), x.amax(0, keepdim=True), equal_nan=True)
