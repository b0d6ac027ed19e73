import dgl
import networkx as nx
import numpy as np
import pytest
from samples import graphs, networks, to_dgl

from dglsize import InputError
from dglsize.shift import size_shift
from dglsize.shift.contrast import samples_by_size
from dglsize.shift.statistics import STATISTICS
from dglsize.studies.shift_study import check_decomposition, correlate_distances


def with_loops(network):
    looped = network.copy()
    looped.add_edges_from((node, node) for node in network)
    return looped


def laplacian_spectrum(network):
    """NetworkX gives an isolated node the eigenvalue 0, where I − D^-½ A D^-½ gives it 1."""
    values = np.sort(nx.normalized_laplacian_spectrum(network))
    values[: nx.number_of_isolates(network)] = 1
    return values


@pytest.mark.parametrize(
    ("statistic", "reference"),
    [
        ("degree", lambda g: [degree for _, degree in g.degree]),
        ("closeness", lambda g: list(nx.closeness_centrality(g).values())),
        ("closeness_3", lambda g: [nx.closeness_centrality(nx.ego_graph(g, v, 3), v) for v in g]),
        ("eigenvalue", lambda g: 1 - nx.normalized_laplacian_spectrum(with_loops(g))),
        ("laplacian_eigenvalue", laplacian_spectrum),
    ],
)
def test_agrees_with_networkx(statistic, reference):
    ours = STATISTICS[statistic].compute(dgl.batch(graphs()))
    for values, network in zip(ours, networks(), strict=True):
        np.testing.assert_allclose(np.sort(values), np.sort(reference(network)), atol=1e-9)


@pytest.mark.parametrize(
    ("statistic", "looped", "rank"),
    [
        ("eigenvector", 1, 0),
        ("laplacian_eigenvector", 0, 0),
        ("eigenvector_2", 1, 1),
        ("eigenvector_3", 1, 2),
    ],
)
def test_eigenvectors_agree_with_a_solver(statistic, looped, rank):
    network = nx.lollipop_graph(4, 7)
    laplacian = nx.normalized_laplacian_matrix(with_loops(network) if looped else network)
    expected = np.linalg.eigh(laplacian.toarray())[1][:, rank] * np.sqrt(11)
    (ours,) = STATISTICS[statistic].compute(to_dgl(network))
    assert any(np.allclose(np.sort(ours), np.sort(sign * expected)) for sign in (1, -1))


@pytest.mark.parametrize("statistic", STATISTICS)
def test_values_are_finite_and_independent_of_node_order(statistic):
    for graph in graphs():
        order = {"nodes_perm": np.random.default_rng(0).permutation(graph.num_nodes())}
        shuffled = dgl.reorder_graph(graph, "custom", permute_config=order)
        (a,), (b,) = (STATISTICS[statistic].compute(each) for each in (graph, shuffled))
        assert np.isfinite(a).all()
        np.testing.assert_allclose(np.sort(a), np.sort(b), atol=1e-7)


def test_a_repeated_eigenvalue_gives_no_eigenvector():
    assert len(STATISTICS["eigenvector_2"].compute(to_dgl(nx.cycle_graph(8)))[0]) == 0


def test_equation_3_agrees_with_dgl(mutag):
    (row,) = check_decomposition([mutag], seed=0).itertuples()
    assert row.largest_difference < 1e-10 < 0.1 < row.largest_output


def test_the_correlation_agrees_with_scipy(mutag):
    from scipy.stats import pearsonr, wasserstein_distance

    def distances(statistic):
        samples = samples_by_size(mutag, statistic, 22)
        arrays = np.split(samples.values, np.cumsum(samples.sizes)[:-1])
        return [wasserstein_distance(a, b) for i, a in enumerate(arrays) for b in arrays[:i]]

    ours = correlate_distances([mutag], min_nodes=22, seed=0)[0].set_index("distance")
    expected = pearsonr(distances("closeness"), distances("eigenvalue")).statistic
    assert ours.loc["wasserstein", "r"] == pytest.approx(expected)


def test_too_few_graphs_are_refused(mutag):
    with pytest.raises(InputError, match="needs 22 graphs"):
        size_shift(mutag, min_nodes=28)
