"""Tables as Markdown, LaTeX and CSV, in which users' text stays text."""

import json
import math
import re
from collections.abc import Iterable

import pandas as pd

_FORMULA_START = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?(\d*[.,]?\d+([eE][+-]?\d+)?%?)?")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "±": r"$\pm$",
    "−": "$-$",
    "\n": " ",
}


def number(value: float, decimals: int = 1, signed: bool = False) -> str:
    """A number for reading, with a true minus sign.

    >>> number(-0.04), number(-1.26), number(2, signed=True), number(math.nan)
    ('0.0', '−1.3', '+2.0', 'n/a')
    """
    if math.isnan(value):
        return "n/a"
    return f"{round(float(value), decimals) + 0.0:{'+' * signed}.{decimals}f}".replace("-", "−")


def span(values: pd.Series, decimals: int = 0, unit: str = "") -> str:
    """From the least value to the greatest."""
    low, high = (number(value, decimals) + unit for value in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"


def in_words(items: Iterable[str]) -> str:
    """
    >>> in_words("abc"), in_words("a"), in_words([])
    ('a, b and c', 'a', 'none')
    """
    *others, last = list(items) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def from_named_rows(rows: dict[str, dict[str, str]], heading: str) -> pd.DataFrame:
    """A table with the rows' names in a first column, and blanks where a row lacks a cell."""
    return pd.DataFrame({heading: name} | row for name, row in rows.items()).fillna("")


def inert_cell(value: object) -> object:
    """A cell that a spreadsheet will not take for a formula."""
    if isinstance(value, str) and _FORMULA_START.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def csv_cell(value: object) -> object:
    """An inert cell from which `from_csv_cell` gets the text back."""
    if isinstance(value, dict):
        return json.dumps(value)
    return f"'{value}" if isinstance(value, str) and value.startswith("'") else inert_cell(value)


def from_csv_cell(cell: str) -> str:
    """The text that `csv_cell` was given."""
    return cell.removeprefix("'")


def markdown_text(text: object) -> str:
    """Text that Markdown shows as it is."""
    escaped = re.sub(r"([\\`*|$~]|\](?=\()|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", str(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace("\n", " ")


def latex_text(text: object) -> str:
    """Text that LaTeX prints as it is."""
    return "".join(_LATEX.get(character, character) for character in str(text))


def to_markdown(table: pd.DataFrame) -> str:
    header, *rows = (" | ".join(map(markdown_text, row)) for row in _rows(table))
    lines = header, " | ".join(["---"] * table.shape[1]), *rows
    return "".join(f"| {line} |\n" for line in lines)


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` that needs the booktabs package."""
    header, *rows = (" & ".join(map(latex_text, row)) + r" \\" for row in _rows(table))
    start = rf"\begin{{tabular}}{{{'l' * table.shape[1]}}}"
    lines = start, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"
    return "\n".join(lines) + "\n"


def to_csv(table: pd.DataFrame) -> str:
    return table.map(csv_cell).rename(columns=csv_cell).to_csv(index=False, lineterminator="\n")


def _rows(table: pd.DataFrame) -> list[list[object]]:
    return [list(table.columns), *table.astype(object).to_numpy().tolist()]
