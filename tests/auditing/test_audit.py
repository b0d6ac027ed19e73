import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import torch
from alarm_rates import PLANTED, SOUND, synthetic

import dglsize
from dglsize import InputError
from dglsize.auditing import Audit, cohort
from dglsize.cli import main
from dglsize.data import catalog
from dglsize.nn import SIAReadout
from dglsize.transforms import LocalCloseness

QUICK = {"remedies": [], "epochs": 25, "jobs": 1}


sound = next(iter(SOUND.values()))


@pytest.mark.parametrize("name", SOUND | PLANTED)
def test_the_alarm_sounds_just_where_a_shortcut_was_planted(name):
    verdict = dglsize.audit(synthetic((SOUND | PLANTED)[name]), **QUICK).results["verdict"]
    assert verdict["alarm"] == (name in PLANTED)
    assert verdict["outcome"] == "holds" or (SOUND | PLANTED)[name] is not sound


def test_too_little_data_still_gets_a_page(tmp_path):
    results = dglsize.audit(synthetic(sound, count=15), out=tmp_path).results
    assert (results["verdict"]["outcome"], results["performance"]) == ("too_little_data", None)
    assert "too little data to tell" in (tmp_path / "report.html").read_text()


def test_the_reverse_direction_a_cutoff_and_a_stated_subsample(tmp_path):
    options = {"direction": "large-to-small", "cutoff": 20, "max_graphs": 200, "epochs": 2}
    results = dglsize.audit(synthetic(sound), out=tmp_path, **QUICK | options).results
    for row in results["performance"]["by_size"]:
        assert row["side"] == ("source" if row["min_nodes"] > 20 else "target")
    assert results["data"]["used"] == 200
    assert "random sample of 200" in (tmp_path / "report.html").read_text()


def test_the_reported_half_plays_no_part_in_the_choice():
    audit = Audit(synthetic(sound, 200), **QUICK | {"remedies": ["sia"], "epochs": 1})
    experiment = audit._experiment
    labels = experiment.dataset.labels
    choosing, _ = cohort.halves(labels, experiment.target, seed=0)
    experiment.models["sia"][:] = np.eye(2)[np.where(choosing, labels, 1 - labels)]
    rows, best = experiment.remedies()
    assert (best, rows[1]["selection_auc"], rows[1]["auc"]["value"]) == ("sia", 1, 0)
    assert "does not confirm" in audit.results["remedies"]["advice"]


@pytest.mark.parametrize(
    ("wrong", "expected"),
    [
        ({"none": 20, "robust": 2, "sia": 0}, "sia"),
        ({"none": 20, "robust": 0, "sia": 0}, "robust"),
        ({"none": 0, "robust": 0, "sia": 9}, "none"),
        ({"none": 20, "robust": 5, "sia": -4}, "robust"),  # SIA is better, but on other graphs
    ],
)
def test_robust_is_recommended_unless_the_data_speak_against_it(wrong, expected):
    experiment = Audit(synthetic(sound, 200), **QUICK | {"epochs": 1})._experiment
    labels = experiment.dataset.labels
    choosing = np.flatnonzero(cohort.halves(labels, experiment.target, seed=0)[0])
    for name, count in wrong.items():
        flipped = np.isin(range(len(labels)), choosing[count:] if count < 0 else choosing[:count])
        experiment.models[name] = np.tile(np.eye(2)[labels ^ flipped], (cohort.FOLDS, 1, 1))
    assert experiment.remedies()[1] == expected


def test_the_attention_drawn_is_the_readouts():
    experiment = Audit(
        synthetic(sound, 200), **QUICK | {"remedies": "sia", "epochs": 1}
    )._experiment
    (index, drawn), *_ = experiment.attention()
    graph, readout, weights = LocalCloseness(3)(experiment.dataset[index][0]), SIAReadout(), []
    for record in experiment._sia:
        readout.score.weight.data[:, 0] = torch.tensor(record["attention"])
        weights.append(readout.attention(graph).detach().numpy()[:, 0])
    np.testing.assert_allclose(drawn, np.mean(weights, axis=0), rtol=1e-5)


@pytest.mark.filterwarnings("ignore:.*repeat a training")
def test_the_command_end_to_end_with_awkward_names(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = pd.read_csv(catalog._BUNDLE / "BACE.csv")[::6].rename(columns={"Class": "it's $y"})
    table["it's $y"] = table["it's $y"].map({0: "=1+1", 1: "<script>$a^$"})
    table.assign(CID="<script>alert(1)").to_csv("<script> {x}.csv", index=False)
    options = ["--label-column", "it's $y", "--epochs", "2", "--jobs", "1", "--json"]
    assert main(["audit", "<script> {x}.csv", "--out", "out {x}", *options]) == 0

    results = json.loads(capsys.readouterr().out)
    assert results == json.loads((tmp_path / "out {x}/audit.json").read_text())
    assert set(results["data"]["classes"]) == {"=1+1", "<script>$a^$"}
    page = (tmp_path / "out {x}/report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    assert page.count("image/svg+xml") == len(results["worst"]) + 3

    assert main(["audit", "<script> {x}.csv", "--out", "out {x}", *options[:-1]]) == 0
    assert results["remedies"]["advice"] in capsys.readouterr().out

    assert main(shlex.split(results["remedies"]["command"])[1:]) == 0
    assert main(["predict", "model.npz", "<script> {x}.csv", "--out", "out.csv"]) == 0
    assert set(pd.read_csv("out.csv")["prediction"]) <= {"'=1+1", "<script>$a^$"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cutoff": 500}, "one side empty"),
        ({"direction": "up"}, "small-to-large"),
        ({"remedies": ["x"]}, "sia"),
    ],
)
def test_bad_options_are_refused_before_training(mutag, options, message):
    with pytest.raises(InputError, match=message):
        Audit(mutag, **options)
