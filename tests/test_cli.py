import json
import os
import subprocess
import sys

import pytest
from samples import write_tu

from dglsize.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_describe(run):
    expected = {"graphs": 188, "edges": 3721, "classes": {"-1": 63, "1": 125}, "rejected": []}
    assert run("describe", "MUTAG").items() >= expected.items()


def test_shift_is_exact_by_default(run):
    rows = run("shift", "MUTAG")
    assert {row["distance"] for row in rows} == {"wasserstein"}
    assert len(rows) == 7
    (row,) = run(
        "shift", "MUTAG", "--statistic", "Degree", "--distance", "bin_heights", "--min-nodes", 20
    )
    assert row["graphs"] < 188
    assert row["relative_percent"] == pytest.approx(100 * (row["different"] / row["similar"] - 1))


def test_train_on_a_split_whose_large_test_has_one_class(run, tmp_path, mutag):
    positive = [index for index in range(100, 188) if mutag.labels[index]]
    parts = {
        "train": range(40),
        "val": range(40, 60),
        "small_test": range(60, 100),
        "large_test": positive,
    }
    (tmp_path / "split.json").write_text(
        json.dumps({name: list(part) for name, part in parts.items()})
    )
    rows = run(
        "train",
        "MUTAG",
        "--strategy",
        "sia",
        "--seeds",
        1,
        "--epochs",
        2,
        "--split",
        tmp_path / "split.json",
    )
    small, large, matched = rows
    assert [row["test"] for row in rows] == ["small_test", "large_test", "matched_test"]
    assert 0 <= small["auc"] <= 1
    assert (small["seed"], small["epochs"], matched["strategy"]) == (0, 2, "sia")
    assert (large["auc"], large["f1"], large["mcc"]) == (None, None, None)
    assert large["class_counts"] == {"-1": 0, "1": len(positive)}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["describe", "MUTAG"], "-1: 63, 1: 125"),
        (["shift", "MUTAG", "--statistic", "degree"], "null_percent"),
        (["train", "MUTAG", "--seeds", "2", "--epochs", "1"], "-1: 8, 1: 5"),
    ],
)
def test_plain_output(capsys, arguments, expected):
    assert main(arguments) == 0
    assert expected in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["describe", "nothing.csv"], "neither a file"),
        (["describe", "MUTAG", "--label-column", "y"], "not a table"),
        (["shift", "MUTAG", "--statistic", "girth"], "degree, eigenvalue"),
        (["train", "toy"], "two classes"),
        (["train", "MUTAG", "--split", "nothing.json"], "nothing.json"),
        (["report", "toy"], "no records"),
        (["reproduce", "--profile", "fast", "--out", "out"], "paper, quick, beyond"),
    ],
)
def test_bad_input_gets_one_line(capsys, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(write_tu(tmp_path / "toy").parent)
    assert main(arguments) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_reproduce_stops_before_any_work_if_data_is_missing(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("DGLSIZE_MIRROR", str(tmp_path))
    assert main(["reproduce", "--out", str(tmp_path / "out")]) == 1
    message = capsys.readouterr().err
    assert all(word in message for word in ("BBBP", "DGLSIZE_MIRROR", "make quick"))
    assert not (tmp_path / "out").exists()


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )


def test_help_imports_neither_torch_nor_dgl():
    result = python(
        "import atexit, sys; from dglsize.cli import main\n"
        "atexit.register(lambda: print({'torch', 'dgl'} & set(sys.modules)))\n"
        "main(['--help'])"
    )
    assert "describe" in result.stdout
    assert result.stdout.endswith("set()\n")


def test_a_first_run_needs_no_network_or_input_and_prints_only_json(tmp_path):
    result = python(
        "import os, sys; from dglsize.cli import main\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo')"
        " and os._exit(9))\n"
        "sys.exit(main(['describe', 'BACE', '--json']))",
        HOME=str(tmp_path),
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout)["graphs"] == 1513
