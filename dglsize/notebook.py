"""The notebooks' parameters, as papermill hands them over."""

import ast
import difflib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from IPython import get_ipython

import dglsize
from dglsize.errors import InputError

if TYPE_CHECKING:
    from dglsize.data import Dataset


def check_parameters() -> None:
    """Refuse a parameter that the first cell does not define. Papermill would only warn."""
    shell = get_ipython()
    cells = shell.user_ns["In"][1:] if shell else []
    if len(cells) < 2 or not cells[1].startswith("# Parameters"):
        return
    known, injected = (assigned_names(cell) for cell in cells[:2])
    for name in injected:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise InputError(f"Unknown parameter {name!r}.{hint} Choose from: {', '.join(known)}.")


def assigned_names(cell: str) -> list[str]:
    """The variables that a cell sets."""
    names = (node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def parsed(value: Any) -> Any:
    """A parameter's value, where `papermill -p` has left a list or a truth value as text.

    >>> parsed("[1, 2]"), parsed("0.1,0.5"), parsed("false"), parsed(5)
    ([1, 2], [0.1, 0.5], False, 5)
    """
    if not isinstance(value, str):
        return value
    try:
        return yaml.safe_load(f"[{value}]" if "," in value and "[" not in value else value)
    except yaml.YAMLError as error:
        raise InputError(f"Cannot read {value!r}. Write a list as [a, b] or a,b.") from error


def listed(value: Any) -> list[Any]:
    """A parameter that takes one value or several, as a list.

    >>> listed("gcn"), listed("gcn,gat"), listed("gcn gat"), listed(None)
    (['gcn'], ['gcn', 'gat'], ['gcn', 'gat'], [])
    """
    if isinstance(value, str) and value.strip() and Path(value).expanduser().exists():
        return [value]
    value = parsed(value)
    if isinstance(value, str):
        return value.split()
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def load_datasets(names: Any) -> list["Dataset"]:
    """The datasets of a `datasets` parameter: catalog names, paths, or datasets already loaded."""
    datasets = [dglsize.load(each) for each in listed(names)]
    titles = [dataset.name for dataset in datasets]
    if not titles or len(set(titles)) < len(titles):
        raise InputError(f"Name at least one dataset, and no two of the same name, not {titles}.")
    return datasets
