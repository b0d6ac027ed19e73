"""`dglsize shift` against values computed independently, where a file of them is at hand."""

import os

import pandas as pd
import pytest

from dglsize.shift import size_shift

REFERENCE = os.environ.get("DGLSIZE_TEST_REFERENCE")


@pytest.mark.skipif(not REFERENCE, reason="needs DGLSIZE_TEST_REFERENCE")
@pytest.mark.parametrize("dataset", ["BBBP", "BACE", "PROTEINS"])
def test_shift_agrees_with_the_reference(dataset, mirror):
    ours = size_shift(dataset, distance=["wasserstein", "bin_heights"], null_draws=1)
    ours = ours.set_index(["statistic", "distance"])
    reference = pd.read_csv(REFERENCE).query("dataset == @dataset")
    assert len(reference) == 13
    for expected in reference.itertuples():
        row = ours.loc[expected.statistic, expected.distance]
        exact = expected.distance == "wasserstein"
        assert row.graphs == expected.graphs
        assert [row.different, row.similar] == pytest.approx(
            [expected.different, expected.similar], **({"abs": 1e-5} if exact else {"rel": 0.03})
        )
        assert row.relative_percent == pytest.approx(
            expected.relative_percent, **({"abs": 0.01} if exact else {"rel": 0.03})
        )
