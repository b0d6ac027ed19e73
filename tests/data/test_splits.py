import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from dglsize import InputError, load
from dglsize.data import catalog, read_split, size_split
from dglsize.data.published_splits import published_split
from dglsize.data.splits import PARTS, TESTS
from dglsize.report.records import published, where
from dglsize.studies.protocol import PAPER, default_split, upsample

VALID = {"train": [0, 1, 2, 3], "val": [4, 5], "small_test": [6], "large_test": [7]}


@pytest.mark.parametrize("name", catalog.CATALOG)
def test_no_training_or_validation_graph_is_tested(name, request):
    if name not in catalog.BUNDLED:
        request.getfixturevalue("mirror")
    dataset = load(name)
    for seed in range(3):
        split = default_split(dataset, seed)
        seen = {*upsample(dataset, split["train"]), *split["val"]}
        pool = [*seen, *split["small_test"]]
        assert all(len(split[test]) and seen.isdisjoint(split[test]) for test in TESTS)
        for test in ("large_test", "matched_test"):
            assert set(pool).isdisjoint(split[test])
            assert dataset.sizes[split[test]].min() >= dataset.sizes[pool].max()


def test_the_split_follows_the_recipe():
    bace = load("BACE")
    split = size_split(bace)
    counts = {part: np.bincount(bace.labels[split[part]]) for part in PARTS}
    pool = counts["train"] + counts["val"] + counts["small_test"]
    assert pool.sum() == 757
    assert counts["train"].tolist() == np.floor(0.7 * pool).tolist()
    assert counts["large_test"].tolist() == np.floor(0.15 * pool).tolist()
    assert counts["large_test"].tolist() == counts["small_test"].tolist()
    for label in (0, 1):
        largest = np.sort(bace.sizes[bace.labels == label])[-counts["large_test"][label] :]
        chosen = split["large_test"][bace.labels[split["large_test"]] == label]
        assert sorted(bace.sizes[chosen]) == list(largest)

    matched = split["matched_test"]
    assert counts["matched_test"].tolist() == [130, 130]
    assert roc_auc_score(bace.labels[matched], bace.sizes[matched]) == pytest.approx(0.5, abs=0.02)
    assert np.bincount(bace.labels[upsample(bace, split["train"])]).tolist() == [
        *counts["train"] * [1, 2]
    ]


def test_the_seed_alone_decides(mutag):
    checksums = [size_split(mutag, seed).checksum for seed in (0, 0, 1)]
    assert checksums[0] == checksums[1] != checksums[2]


def test_a_class_that_runs_short_is_reported(mutag):
    (note,) = size_split(mutag).notes
    assert "shrunk: class -1" in note


def test_other_datasets_are_upsampled_to_their_largest_class(mutag):
    train = size_split(mutag)["train"]
    epoch = upsample(mutag, train)
    assert set(epoch) == set(train)
    assert set(mutag.class_counts(epoch).values()) == {max(mutag.class_counts(train).values())}


@pytest.mark.parametrize("name", PAPER)
def test_published_splits_have_the_counts_of_table_5(name, mirror):
    dataset = load(name)
    split = published_split(dataset)
    for part in PARTS[:4]:
        expected = where(published("class_counts"), dataset=name, part=part)["graphs"]
        assert list(dataset.class_counts(split[part]).values()) == list(expected)


def test_a_saved_split_reads_back(mutag, tmp_path):
    split = size_split(mutag, seed=4)
    split.save(tmp_path / "split.json")
    assert read_split(tmp_path / "split.json", mutag).as_lists() == split.as_lists()


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (VALID | {"large_test": [3]}, "3 is in both train and large_test"),
        (VALID | {"matched_test": [4]}, "4 is in both val and matched_test"),
        (VALID | {"val": [188]}, "188, outside 0 to 187"),
        (VALID | {"val": [-1]}, "outside"),
        (VALID | {"val": [4.5]}, "whole numbers"),
        (VALID | {"val": [4, 4]}, "twice"),
        (VALID | {"val": []}, "0 validation graphs"),
        (VALID | {"train": [0]}, "two classes"),
        (VALID | {"version": 2}, "version is 2"),
        ({"train": [0]}, "lacks the lists val"),
        ([0, 1], "JSON object"),
    ],
)
def test_a_faulty_split_is_refused_with_the_cause(mutag, tmp_path, document, message):
    (tmp_path / "split.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        read_split(tmp_path / "split.json", mutag)
