from itertools import combinations

import numpy as np
import ot
import pytest
from scipy.stats import wasserstein_distance

from dglsize.shift import distances
from dglsize.shift.contrast import contrast, standard_error
from dglsize.shift.distances import Samples
from dglsize.shift.statistics import Bins


def random_samples(seed, count=12):
    """Of many sizes, with ties, and with values on and beyond the edges of the bins."""
    rng = np.random.default_rng(seed)
    return [rng.integers(-9, 10, size) / 8 for size in sorted([1, *rng.integers(1, 40, count - 1)])]


def all_pairs(samples):
    return samples.distances(np.arange(len(samples))[:, None], np.arange(len(samples)))


@pytest.mark.parametrize("seed", range(5))
def test_exact_distances_agree_with_pots_general_solver(seed, monkeypatch):
    monkeypatch.setattr(distances, "_CELLS_AT_ONCE", 100)
    arrays = random_samples(seed)
    expected = np.array([[ot.emd2([], [], abs(a[:, None] - b)) for b in arrays] for a in arrays])
    np.testing.assert_allclose(all_pairs(Samples.of(arrays)), expected, atol=1e-12)
    assert Samples.of(arrays).total_distance() == pytest.approx(expected.sum() / 2)


@pytest.mark.parametrize("bins", [Bins(8, -1, 1), Bins(64, -1, 1), Bins(64, -1, 1, density=False)])
def test_bin_heights_is_the_distance_between_lists_of_heights(bins):
    arrays = [np.append(array, 0) for array in random_samples(0)]
    heights = [np.histogram(a, bins.count, (-1, 1), density=bins.density)[0] for a in arrays]
    ours = all_pairs(Samples.of(arrays).under("bin_heights", bins))
    for i, j in combinations(range(len(arrays)), 2):
        assert ours[i, j] == pytest.approx(wasserstein_distance(heights[i], heights[j]))


def test_the_contrast_agrees_with_a_loop_over_scipy():
    arrays = random_samples(0, count=30)
    similar, different = [], []
    for i, array in enumerate(arrays):
        nearest = sorted(range(30), key=lambda j: abs(j - i))[1:]
        similar += [wasserstein_distance(array, arrays[j]) for j in nearest[:20]]
        different += [wasserstein_distance(array, arrays[j]) for j in nearest[20:]]
    far, near = np.mean(different), np.mean(similar)
    assert contrast(Samples.of(arrays)) == pytest.approx((far, near, 100 * (far / near - 1)))


def test_only_the_exact_distance_tells_a_planted_shift_from_its_null():
    rng = np.random.default_rng(0)
    planted = Samples.of([rng.normal(n / 100, 0.1, n) for n in np.repeat(np.arange(10, 60), 6)])
    null = planted.shuffled(rng)
    assert sorted(null.values) == sorted(planted.values)
    assert contrast(planted).relative_percent > 100
    assert abs(contrast(null).relative_percent) < 10
    assert contrast(null.under("bin_heights", Bins(99, -1, 1))).relative_percent > 50


def test_the_standard_error_has_the_size_of_the_spread_between_datasets():
    def dataset(rng):
        sizes = np.sort(rng.integers(10, 30, 200))
        return Samples.of([rng.normal(n / 40, 1, n) for n in sizes])

    datasets = [dataset(np.random.default_rng(seed)) for seed in range(25)]
    spread = np.std([contrast(samples).relative_percent for samples in datasets])
    errors = [standard_error(samples, seed=0) for samples in datasets[:8]]
    assert 0.6 < np.mean(errors) / spread < 1.6


def test_identical_graphs_have_no_relative_difference():
    assert np.isnan(contrast(Samples.of([np.ones(n) for n in range(1, 30)])).relative_percent)
