"""What every transform promises."""

import dgl
import pytest
import torch
from samples import graphs
from torch.testing import assert_close

from dglsize import InputError
from dglsize.transforms import LocalCloseness, SpectralSupports
from dglsize.transforms.cycles import Cycles

every_transform = pytest.mark.parametrize(
    "transform", [LocalCloseness(2), SpectralSupports(3), Cycles()]
)


@every_transform
def test_the_input_is_untouched_and_its_fields_survive(transform):
    graph = graphs()[-1].int()
    graph.edata["bond"] = torch.arange(graph.num_edges())
    result = transform(graph)
    assert (set(graph.ndata), set(graph.edata)) == ({"feat"}, {"bond"})
    assert len(result.ndata) == 2
    assert result.idtype == torch.int32
    assert_close(result.edges(), graph.edges())
    assert_close(result.edata["bond"], graph.edata["bond"])
    assert_close(result.ndata["feat"], graph.ndata["feat"])


@every_transform
def test_a_batch_stays_a_batch_of_the_same_results(transform):
    together = dgl.unbatch(transform(dgl.batch(graphs())))
    for result, graph in zip(together, graphs(), strict=True):
        alone = transform(graph)
        assert_close(dict(result.ndata), dict(alone.ndata))
        assert_close(dict(result.edata), dict(alone.edata))


@every_transform
def test_composes_with_dgl_on_either_side(transform):
    loop = dgl.transforms.AddSelfLoop()
    before, after = (
        dgl.transforms.Compose(pair) for pair in ([loop, transform], [transform, loop])
    )
    assert_close(dict(before(graphs()[-1]).ndata), dict(after(graphs()[-1]).ndata))


@every_transform
def test_a_graph_without_nodes_passes(transform):
    empty = dgl.graph(([], []), num_nodes=0)
    assert [len(field) for field in transform(empty).ndata.values()] == [0]


def test_repr_shows_the_options():
    assert repr(SpectralSupports(3)) == "SpectralSupports(frequencies=3, sharpness=2.0)"


def test_a_graph_too_large_for_a_dense_matrix_is_refused():
    with pytest.raises(InputError, match="limited to 10,000 nodes"):
        SpectralSupports()(dgl.graph(([0], [10_000])))
