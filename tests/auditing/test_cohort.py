import numpy as np

from dglsize.auditing import cohort


def test_no_fold_tests_what_it_saw_and_the_random_split_trains_on_as_many():
    rng = np.random.default_rng(0)
    labels, is_source = rng.choice(3, 400, p=[0.1, 0.3, 0.6]), rng.random(400) < 0.5
    folds = cohort.size_folds(labels, is_source, seed=0)
    random = cohort.random_folds(labels, folds[0], seed=0)
    for fold in folds + random:
        assert sorted(np.concatenate(list(fold.parts.values()))) == list(range(400))
        assert (np.bincount(labels[fold["train"]]) == np.bincount(labels[folds[0]["train"]])).all()
    assert all(is_source[fold[part]].all() for fold in folds for part in ("train", "val"))
    assert not any(is_source[fold["train"]].all() for fold in random)
    tested = np.bincount(np.concatenate([fold["test"] for fold in folds]), minlength=400)
    assert (set(tested[is_source]) - {0}, set(tested[~is_source])) == ({1}, {5})

    choosing, reporting = cohort.halves(labels, ~is_source, seed=0)
    assert ((choosing ^ reporting) == ~is_source).all()
    assert abs(np.bincount(labels[choosing]) - np.bincount(labels[reporting])).max() <= 1
