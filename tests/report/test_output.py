import shutil
from pathlib import Path

import pandas as pd
import pytest

from dglsize import InputError
from dglsize.report import text
from dglsize.report.document import write_report
from dglsize.report.records import Records

PAPER = Path(__file__).parents[2] / "paper"
NAMES = ["=1+1", "<script>", "a|b_$x$ 5%", "'quoted", "NA", "007", "-1", "[x](y)"]


def test_the_committed_report_is_what_the_committed_records_give(tmp_path):
    shutil.copytree(PAPER / "records", tmp_path / "records")
    write_report(tmp_path)
    texts = (
        path.relative_to(tmp_path)
        for path in [tmp_path / "report.md", *(tmp_path / "tables").iterdir()]
    )
    outdated = [
        str(name) for name in texts if (tmp_path / name).read_bytes() != (PAPER / name).read_bytes()
    ]
    assert not outdated, "run `make paper`"
    made, committed = (
        {path.name for path in (root / "figures").iterdir()} for root in (tmp_path, PAPER)
    )
    assert made == committed


def test_names_stay_text_in_every_format():
    table = pd.DataFrame({"dataset": NAMES})
    assert text.to_csv(table).splitlines()[1] == "'=1+1"
    markdown, latex = text.to_markdown(table), text.to_latex(table)
    assert all(part in markdown for part in ("&lt;script>", r"a\|b\_\$x\$", r"[x\](y)"))
    assert r"a\textbar{}b\_\$x\$ 5\% \\" in latex


def test_names_come_back_from_the_records_unchanged(tmp_path):
    Records(tmp_path).save("names", pd.DataFrame({"dataset": NAMES, "n": 1}), sample=False)
    assert Records(tmp_path)["names"]["dataset"].tolist() == NAMES


def test_records_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "records").mkdir()
    (tmp_path / "records/about.json").write_text('{"version": 2}')
    with pytest.raises(InputError, match="format 2"):
        Records(tmp_path)
