"""The audit as one HTML page. The template escapes every value."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jinja2
import matplotlib.style

from dglsize.auditing import charts, drawings
from dglsize.auditing.verdict import Words, plain, remedy_name
from dglsize.data import Dataset
from dglsize.report.style import STYLE
from dglsize.report.text import number

SECTIONS = ("verdict", "data", "shift", "performance", "remedies", "examples")


class View(NamedTuple):
    """`part(name)` gives a part of the results, so that a section computes only what it shows."""

    part: Callable[[str], Any]
    words: Words
    dataset: Dataset


def render(view: View, section: str | None = None) -> str:
    """The whole page, or one section with its styles."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dglsize.auditing", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "range": plain,
        "number": number,
        "remedy": remedy_name,
        "count": "{:,}".format,
    }
    template = environment.get_template("page.html")
    draw = partial(drawings.draw, view.dataset)
    values = view._asdict() | {"charts": charts, "draw": draw}
    with matplotlib.style.context(["default", STYLE]):
        if section is None:
            return template.render(values)
        context = template.new_context(values)
        style, body = ("".join(template.blocks[name](context)) for name in ("style", section))
        return f'{style}<div class="audit">{body}</div>'
