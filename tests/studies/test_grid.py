import json
import shutil
from dataclasses import replace
from pathlib import Path

import dgl
import numpy as np
import pytest
import torch
from pandas.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

import dglsize
from dglsize import InputError, Strategy, train
from dglsize.data import size_split
from dglsize.studies import store
from dglsize.studies.controls import score_controls
from dglsize.studies.job import Job

pytestmark = pytest.mark.filterwarnings("ignore:MUTAG")
SHORT = {"seeds": 2, "epochs": 2, "jobs": 1}


@pytest.fixture
def trained(monkeypatch):
    """The stacks that get trained, by strategy."""
    names, run = [], Job.run

    def counted(job, *args):
        names.append(job.strategy.name)
        return run(job, *args)

    monkeypatch.setattr(Job, "run", counted)
    return names


def assert_same_results(first, second):
    assert_frame_equal(
        first.drop(columns="seconds"), second.drop(columns="seconds"), check_exact=True
    )


def test_the_networks_learn(mutag):
    runs = train(mutag, backbone="gin", seeds=2, epochs=80, jobs=1)
    assert runs.query("test == 'small_test'")["auc"].min() > 0.7
    assert runs["val_loss"].nunique() == 2


def test_the_number_of_workers_changes_nothing(mutag, home):
    grid = {"backbone": ["gcn", "gat"], "strategy": ["none", "sia"], "seeds": 2, "epochs": 5}
    alone = train(mutag, **grid, jobs=1)
    shutil.rmtree(home)
    assert_same_results(train(mutag, **grid, jobs=2), alone)


def test_a_stored_run_holds_what_its_scores_came_from(mutag, home):
    runs = train(mutag, **SHORT | {"seeds": [3]}).set_index("test")
    (path,) = (home / "runs").iterdir()
    record = json.loads(path.read_text())
    assert record["settings"].items() >= {"seed": 3, "data_checksum": mutag.checksum}.items()
    assert record["versions"]["torch"] == torch.__version__
    assert record["split"] == size_split(mutag).as_lists()
    labels = mutag.labels[record["split"]["large_test"]]
    positive = np.array(record["tests"]["large_test"]["probabilities"])[:, 1]
    assert roc_auc_score(labels, positive) == runs.loc["large_test", "auc"]


def test_an_interrupted_grid_resumes(mutag, home, trained, monkeypatch):
    grid = SHORT | {"strategy": ["none", "sia", "lc"]}
    whole = train(mutag, **grid)
    shutil.rmtree(home)

    def interrupted(job, *args, run=Job.run):
        if job.strategy.name == "sia":
            raise KeyboardInterrupt
        return run(job, *args)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Job, "run", interrupted)
        train(mutag, **grid)
    trained.clear()
    assert_same_results(train(mutag, **grid), whole)
    assert trained == ["sia", "lc"]


@pytest.mark.parametrize(
    "damage", [lambda text: text[:500], lambda text: text.replace('"epochs": 2', '"epochs": 1')]
)
def test_a_damaged_run_is_trained_again(mutag, home, trained, damage):
    first = train(mutag, **SHORT)
    path = next((home / "runs").iterdir())
    path.write_text(damage(path.read_text()))
    assert_same_results(train(mutag, **SHORT), first)
    assert len(trained) == 2


def test_no_change_reuses_a_stale_run(mutag, trained, monkeypatch):
    base = SHORT | {"strategy": "sia"}
    train(mutag, **base)
    train(mutag, **base, sagpool_threshold=0.3)  # no setting of SIA's
    assert len(trained) == 1

    changes = [
        {"epochs": 3},
        {"patience": 1},
        {"batch_size": 9},
        {"learning_rate": 0.1},
        {"hops": 2},
    ]
    changes += [{"backbone": "gin"}, {"split": replace(size_split(mutag, 1), name="seed 0")}]
    for change in changes:
        train(mutag, **base | change)
    scaled = mutag.graph.local_var()
    scaled.ndata["feat"] = 2 * scaled.ndata["feat"]
    train(replace(mutag, graph=scaled), **base)
    monkeypatch.setattr(store, "method_checksum", lambda: "other code")
    train(mutag, **base)
    assert len(trained) == 1 + len(changes) + 2


def test_the_method_checksum_follows_code_but_not_comments(tmp_path):
    def checksum_after(old, new):
        copy = shutil.copytree(Path(dglsize.__file__).parent, tmp_path / new)
        path = copy / "nn/layers.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        return store.method_checksum(copy)

    assert checksum_after("scores a node", "rates a node") == store.method_checksum()
    assert checksum_after("the edges play no part", "no edges") == store.method_checksum()
    assert checksum_after("slope = 0.2", "slope = 0.3") != store.method_checksum()


class Sage(torch.nn.Module):
    out_features = 8

    def __init__(self, in_features):
        super().__init__()
        self.conv = dgl.nn.SAGEConv(in_features, 8, "mean", feat_drop=0.1)
        self.norm = torch.nn.BatchNorm1d(8)

    def forward(self, graph, features):
        return self.norm(self.conv(graph, features)).relu()


def test_users_own_modules_and_strategies_train_and_are_never_reused(mutag, home):
    mean = Strategy("mean", dgl.transforms.AddSelfLoop(), dgl.nn.AvgPooling)
    grid = {"backbone": Sage, "strategy": ["sia", mean], "seeds": 2, "jobs": 1}
    early, late, again = (train(mutag, **grid, epochs=n) for n in (1, 20, 20))
    assert set(late["backbone"] + late["strategy"]) == {"Sagesia", "Sagemean"}
    assert (late["val_loss"] <= early["val_loss"]).all()
    assert late["val_loss"].mean() < early["val_loss"].mean()
    assert_same_results(late, again)
    assert not (home / "runs").exists()


def test_a_users_transform_sees_each_graph_once_for_all_seeds_and_backbones(mutag):
    seen = []
    counted = Strategy("counted", lambda graph: seen.append(graph.num_nodes()) or graph)
    train(mutag, backbone=["gcn", "gin"], strategy=counted, **SHORT)
    assert seen == mutag.sizes.tolist()


def test_a_failing_stack_is_named_and_the_others_are_kept(mutag, home):
    def broken(in_features):
        raise ZeroDivisionError("oops")

    with pytest.raises(RuntimeError, match=r"MUTAG broken\+none.*oops"):
        train(mutag, backbone=[broken, "gcn"], **SHORT)
    assert len(list((home / "runs").iterdir())) == 2


def test_a_diverged_run_is_named_and_has_no_scores(mutag):
    with pytest.warns(UserWarning, match=r"gcn\+none, seed 0, diverged"):
        runs = train(mutag, learning_rate=1e30, **SHORT | {"seeds": 1})
    assert runs["diverged"].all()
    assert runs["accuracy"].isna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backbone": "gnc"}, "mlp, gcn, gin"),
        ({"strategy": "ai"}, "none, sagpool, lc"),
        ({"seeds": 0}, "at least 1"),
        ({"seeds": [1, 1]}, "none twice"),
        ({"epochs": 0}, "epochs"),
        ({"jobs": 0}, "jobs"),
        ({"device": "cuda:99"}, "not available"),
        ({"device": "gpu"}, "cpu, cuda"),
        ({"strategy": "sagpool", "sagpool_threshold": 2}, "threshold"),
    ],
)
def test_bad_settings_are_refused(mutag, options, message):
    with pytest.raises(InputError, match=message):
        train(mutag, **options)


def test_controls(mutag):
    split = size_split(mutag)
    scores = score_controls(mutag, split).set_index(["control", "test"])
    labels, sizes = mutag.labels[split["small_test"]], mutag.sizes[split["small_test"]]
    constant = scores.loc["always_positive", "small_test"]
    assert constant["f1"] == pytest.approx(2 * labels.sum() / (labels.sum() + len(labels)))
    assert (constant["auc"], constant["mcc"]) == (0.5, 0)
    assert scores.loc[("size_only", "small_test"), "auc"] == roc_auc_score(labels, sizes)
