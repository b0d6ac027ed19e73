"""The report: every exhibit that the records allow, in one Markdown page."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dglsize.errors import InputError
from dglsize.report.exhibits import EXHIBITS, SECTIONS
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
gives the rules behind the verdicts, and `docs/methods.md` and `docs/rewiring.md` the definitions.
Brackets are 95% intervals. The appendix has every other figure and table of both papers."""
_IN_TEXT = (
    "claims",
    "table_1",
    "figure_sia_gains",
    "figure_controls",
    "figure_matched",
    "table_controlled_gains",
    "table_controlled_datasets",
    "table_targets",
    "table_ablation",
    "figure_by_size",
    "table_rewiring_2",
)


def write_report(folder: Path) -> Path:
    """Redraw every figure and table in `folder` from its records, and write the report."""
    output = Output(folder)
    if not any(output.records.folder.glob("*.csv")):
        raise InputError(
            f"{output.records.folder} holds no records. Run `dglsize reproduce` first."
        )
    blocks = [_OPENING, *([f"> **{SAMPLE}.**"] if output.records.sample else [])]
    appendix = []
    for section, exhibits in SECTIONS.items():
        in_text = [name for name in exhibits if name in _IN_TEXT]
        if body := [*_findings(output, section), *_exhibits(output, in_text)]:
            blocks += [f"## {section}", *body]
        if rest := list(_exhibits(output, [name for name in exhibits if name not in _IN_TEXT])):
            appendix += [f"### {section}, in full", *rest]
    blocks += ["## Appendix", *appendix] if appendix else []
    report = output.folder / REPORT
    report.write_text("\n\n".join(blocks) + "\n", "utf-8")
    return report


def _findings(output: Output, section: str) -> Iterator[str]:
    if section in FINDINGS:
        with suppress(MissingRecordsError):
            yield from FINDINGS[section](output.records)


def _exhibits(output: Output, names: list[str]) -> Iterator[str]:
    for name in names:
        if path := output.write(name):
            exhibit, is_figure = EXHIBITS[name], path.suffix == ".png"
            yield f"**{exhibit.title}.** {exhibit.caption}"
            yield (
                f"![{exhibit.title}](figures/{path.name})"
                if is_figure
                else path.read_text("utf-8").strip()
            )
