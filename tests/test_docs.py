import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}


@pytest.mark.filterwarnings("ignore:MUTAG")
@pytest.mark.parametrize("name", EXAMPLES)
def test_python_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(EXAMPLES[name], {"__name__": "__main__"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readmes_findings_are_the_reports_numbers():
    def numbers(text):
        return set(re.findall(r"−?\d+(?:\.\d+)?", text))

    readme = (ROOT / "README.md").read_text("utf-8")
    findings = readme.split("## Findings")[1].split("##")[0]
    claims, _, rest = (ROOT / "paper/report.md").read_text("utf-8").partition("## What shifts")
    prose = [line for line in rest.splitlines() if not line.startswith("|")]
    assert numbers(findings) <= numbers(claims + "\n".join(prose))


def test_the_readmes_speed_is_the_benchmarks():
    speed = re.search(r"trains ([\d.]+) times", (ROOT / "README.md").read_text("utf-8"))[1]
    assert re.search(
        rf"geometric mean .* {speed}x \|\n", (ROOT / "docs/performance.md").read_text()
    )
