"""Run one of the shipped notebooks with papermill."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
import papermill
from traitlets.config import Config

from dglsize.errors import InputError
from dglsize.notebook import assigned_names
from dglsize.storage import shipped


def parameters_of(name: str) -> list[str]:
    """The names in a notebook's parameters cell."""
    cells = nbformat.read(shipped("notebooks") / f"{name}.ipynb", as_version=4).cells
    return assigned_names(next(cell.source for cell in cells if cell.cell_type == "code"))


def run_notebook(name: str, out: Path, parameters: dict[str, Any]) -> Path:
    """Run a notebook in this interpreter, whatever kernels are installed. Returns its output."""
    target = out / "notebooks" / f"{name}.ipynb"
    target.parent.mkdir(parents=True, exist_ok=True)
    notebook = nbformat.read(shipped("notebooks") / f"{name}.ipynb", as_version=4)
    del notebook.metadata["jupytext"]  # the output is no half of a pair
    with tempfile.TemporaryDirectory() as folder, environment(JUPYTER_PATH=folder):
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        kernel = Path(folder, "kernels", "python3", "kernel.json")
        kernel.parent.mkdir(parents=True)
        kernel.write_text(json.dumps({"argv": command, "display_name": "", "language": "python"}))
        # Socket files in a private folder, where there are such, in place of open TCP ports.
        private = {"transport": "ipc", "ip": str(Path(folder, "kernel"))}
        config = Config({"KernelManager": private if os.name == "posix" else {}})
        template = str(target).replace("{", "{{").replace("}", "}}")  # papermill formats it
        try:
            papermill.execute_notebook(
                notebook,
                template,
                parameters,
                progress_bar=False,
                stderr_file=sys.stderr,
                config=config,
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == "InputError":
                raise InputError(error.evalue) from None
            raise RuntimeError(f"{error.ename}: {error.evalue}. See {target}.") from None
    return target


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set environment variables for a while."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
