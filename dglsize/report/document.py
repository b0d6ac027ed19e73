"""The report: every exhibit that the records allow, in one Markdown page."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dglsize.errors import InputError
from dglsize.report.exhibits import SECTIONS
from dglsize.report.findings import FINDINGS
from dglsize.report.output import SAMPLE, Output
from dglsize.report.records import MissingRecordsError

REPORT = "report.md"
_OPENING = """\
# Size generalization and rewiring of GNNs, reproduced

A reproduction of Yan, Li and Koutra, *Size Generalizability of Graph Neural Networks on Biological
Data: Insights and Practices from the Spectral Perspective* ("the paper"), and of Balla,
*Benchmarking Graph Rewiring Approaches for Graph Attention Networks* ("the report").
`dglsize report` generates this page from `records/`. In the dglsize repository, `docs/claims.md`
gives the rules behind the verdicts, and `docs/methods.md` and `docs/rewiring.md` the definitions
and the limits of these studies."""


def write_report(folder: Path) -> Path:
    """Redraw every figure and table in `folder` from its records, and write the report."""
    output = Output(folder)
    if not any(output.records.folder.glob("*.csv")):
        raise InputError(
            f"{output.records.folder} holds no records. Run `dglsize reproduce` first."
        )
    blocks = [_OPENING, *([f"> **{SAMPLE}.**"] if output.records.sample else [])]
    for section in SECTIONS:
        if body := list(_section(output, section)):
            blocks += [f"## {section}", *body]
    report = output.folder / REPORT
    report.write_text("\n\n".join(blocks) + "\n", "utf-8")
    return report


def _section(output: Output, section: str) -> Iterator[str]:
    if section in FINDINGS:
        with suppress(MissingRecordsError):
            yield from FINDINGS[section](output.records)
    for name, exhibit in SECTIONS[section].items():
        if path := output.write(name):
            yield f"**{exhibit.title}.** {exhibit.caption}"
            is_figure = path.suffix == ".png"
            yield (
                f"![{exhibit.title}](figures/{path.name})"
                if is_figure
                else path.read_text("utf-8").strip()
            )
