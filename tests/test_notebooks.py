import json
import re
import shutil

import jupytext
import nbformat
import pandas as pd
import pytest

from dglsize import InputError, reproduce
from dglsize.data import catalog
from dglsize.runner import run_notebook
from dglsize.storage import shipped


@pytest.mark.parametrize("script", sorted(shipped("notebooks").glob("*.py")), ids=lambda p: p.stem)
def test_each_notebook_equals_its_script_and_holds_no_output(script):
    cells = nbformat.read(script.with_suffix(".ipynb"), as_version=4).cells
    assert [cell.source for cell in cells] == [cell.source for cell in jupytext.read(script).cells]
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    assert [i for i, cell in enumerate(code) if "parameters" in cell.metadata.get("tags", [])] == [
        0
    ]


def test_all_notebooks_on_a_sample(tmp_path, monkeypatch):
    """Also: an awkward name, lists given as text, and a default kernel that cannot start."""
    folder = shutil.copytree(catalog._BUNDLE / "MUTAG", tmp_path / "=$a_{<b>$")
    kernel = tmp_path / "jupyter/kernels/python3/kernel.json"
    kernel.parent.mkdir(parents=True)
    kernel.write_text(
        json.dumps({"argv": ["false"], "display_name": "other", "language": "python"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    smaller = {
        "seeds": "[1, 2]",
        "epochs": 2,
        "backbones": "gcn,gnnml3",
        "sagpool_thresholds": "0.1,0.5",
    }
    own = tmp_path / "own.py"
    own.write_text("def reverse(graph):\n    return graph.reverse()\n")
    rewiring = {"backbones": "gcn,mlp", "rewirings": f"none,fosr,{own}:reverse"}
    controlled = {"strategies": "none,sia,egp,robust", "seeds": "[1, 2]"}
    changes = {reproduce.EXTENDED: rewiring, reproduce.CONTROLLED: controlled}
    for name, change in (changes | {"03_sia_results": smaller}).items():
        quick = reproduce.PROFILES["quick"]
        monkeypatch.setitem(quick, name, quick[name] | change)

    report = reproduce.reproduce(
        "quick", tmp_path / "out", datasets=str(folder), jobs=1
    ).read_text()

    assert "SAMPLE" in report
    assert "<b>" not in report
    assert all(f"**Table {number}" in report for number in range(1, 9))
    assert "**The search over SAGPool's threshold" in report
    assert all(part in report for part in ("The report's Table 2", "GCN, reverse", "like FoSR"))
    assert all(part in report for part in ("**The targets", "without the kernel", "EGP by"))
    assert not re.search(r"\| (met|missed)\b", report)
    assert (tmp_path / "out/figures/figure_2.pdf").stat().st_size > 1000
    runs = pd.read_csv(tmp_path / "out/records/runs.csv")
    assert len(runs) == 2 * 7 * 2 * 3
    assert (set(runs["seed"]), set(runs["dataset"])) == ({1, 2}, {"'=$a_{<b>$/"})


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"seed": 3}, "Did you mean 'seeds'"), ({"seeds": "many"}, "number of seeds")],
)
def test_a_wrong_parameter_stops_the_notebook(tmp_path, parameters, message):
    usable = {"datasets": "MUTAG", "out": str(tmp_path), "published_splits": False}
    with pytest.raises(InputError, match=message):
        run_notebook("03_sia_results", tmp_path, usable | parameters)


@pytest.mark.parametrize(("names", "benchmark"), [(["BACE"], None), (["BACE", "mutag"], ["mutag"])])
def test_the_reports_protocol_runs_only_on_the_reports_datasets(names, benchmark):
    plan = reproduce._on_datasets("paper", names)
    assert plan.get(reproduce.BENCHMARK, {}).get("datasets") == benchmark
    assert [plan[name]["datasets"] for name in reproduce.SIZE] == [names] * 3
