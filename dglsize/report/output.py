"""A folder of records, with the figures and tables drawn from them."""

from pathlib import Path

import matplotlib.style
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from dglsize.errors import choose
from dglsize.report import text
from dglsize.report.exhibits import EXHIBITS
from dglsize.report.records import MissingRecordsError, Records
from dglsize.report.style import ORANGE, STYLE

SAMPLE = "SAMPLE: a shortened protocol, not the paper's results"


class Output:
    """Writes `records/`, `figures/` (PNG, PDF) and `tables/` (Markdown, CSV, LaTeX) in a folder."""

    def __init__(self, folder: str | Path, sample: bool = False) -> None:
        self.folder = Path(folder).expanduser()
        self.records = Records(self.folder)
        self._sample = sample

    def save(self, **tables: pd.DataFrame) -> None:
        """Store records under their names."""
        for name, table in tables.items():
            self.records.save(name, table, self._sample)

    def show(self, *names: str) -> None:
        """Write and display each exhibit for which there are records."""
        for name in names:
            if path := self.write(name):
                exhibit = EXHIBITS[name]
                display(Markdown(f"**{exhibit.title}.** {exhibit.caption}"))
                is_figure = path.suffix == ".png"
                display(Image(path, width=900) if is_figure else Markdown(path.read_text("utf-8")))

    def write(self, name: str) -> Path | None:
        """Write an exhibit, and return its PNG or Markdown file. Without records, remove it."""
        exhibit = EXHIBITS[choose(name, EXHIBITS, "figure or table")]
        with matplotlib.style.context(["default", STYLE]):
            try:
                made = exhibit.make(self.records)
            except MissingRecordsError:
                for kind in ("figures", "tables"):
                    for outdated in (self.folder / kind).glob(f"{name}.*"):
                        outdated.unlink()
                return None
            if isinstance(made, Figure):
                return self._write_figure(made, self._path("figures", name))
        return self._write_table(made, self._path("tables", name))

    def _path(self, kind: str, name: str) -> Path:
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        return self.folder / kind / name

    def _write_figure(self, figure: Figure, path: Path) -> Path:
        if self.records.sample:
            figure.suptitle(SAMPLE, color=ORANGE, weight="bold")
        # Without dates and versions, the same records give the same bytes.
        figure.savefig(f"{path}.png", metadata={"Software": None})
        blank = dict.fromkeys(["Creator", "Producer", "CreationDate"])
        figure.savefig(f"{path}.pdf", metadata=blank)
        return path.with_suffix(".png")

    def _write_table(self, table: pd.DataFrame, path: Path) -> Path:
        if self.records.sample:
            table = table.rename(columns={table.columns[0]: f"{table.columns[0]} (SAMPLE)"})
        for suffix, render in {
            ".csv": text.to_csv,
            ".tex": text.to_latex,
            ".md": text.to_markdown,
        }.items():
            path.with_suffix(suffix).write_text(render(table), "utf-8")
        return path.with_suffix(".md")
