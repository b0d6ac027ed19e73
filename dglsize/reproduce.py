"""Run the notebooks with papermill, then write the report."""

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

from dglsize.errors import InputError, choose, whole_number
from dglsize.notebook import listed, load_datasets
from dglsize.report.document import write_report
from dglsize.storage import shipped
from dglsize.studies.protocol import PAPER
from dglsize.training.hardware import find_device

NOTEBOOKS = ("01_spectral_shift", "02_observations", "03_sia_results")

# Each notebook takes those of a profile's parameters that it defines; its defaults are the paper's.
PROFILES: dict[str, dict[str, Any]] = {
    "paper": {"datasets": list(PAPER)},
    "quick": {
        "datasets": ["BACE", "MUTAG"],
        "sample": True,
        "null_draws": 3,
        "seeds": 2,
        "epochs": 12,
        "published_splits": False,
    },
}


def reproduce(
    profile: str,
    out: Path,
    datasets: str | None = None,
    jobs: int | None = None,
    device: str = "cpu",
) -> Path:
    """Rebuild a profile's records, figures and tables in `out`. Returns the report's path."""
    profile = choose(profile, PROFILES, "profile")
    parameters = PROFILES[profile] | {"out": str(out), "jobs": jobs, "device": device}
    if datasets:
        parameters["datasets"] = listed(datasets)
    bundled_only = profile == "quick" and not datasets
    with _environment(**({"DGLSIZE_MIRROR": ""} if bundled_only else {})):
        # Whatever can fail at once should, before any output is touched.
        find_device(device)
        whole_number(1 if jobs is None else jobs, "jobs")
        load_datasets(parameters["datasets"])
        for name in NOTEBOOKS:
            print(f"Running {name}", file=sys.stderr)
            defined = papermill.inspect_notebook(shipped("notebooks") / f"{name}.ipynb")
            run_notebook(name, out, {k: v for k, v in parameters.items() if k in defined})
    return write_report(out)


def run_notebook(name: str, out: Path, parameters: dict[str, Any]) -> Path:
    """Run a notebook in this interpreter, whatever kernels are installed. Returns its output."""
    target = out / "notebooks" / f"{name}.ipynb"
    target.parent.mkdir(parents=True, exist_ok=True)
    notebook = nbformat.read(shipped("notebooks") / f"{name}.ipynb", as_version=4)
    del notebook.metadata["jupytext"]  # the output is no half of a pair
    with tempfile.TemporaryDirectory() as folder, _environment(JUPYTER_PATH=folder):
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        kernel = Path(folder, "kernels", "python3", "kernel.json")
        kernel.parent.mkdir(parents=True)
        kernel.write_text(json.dumps({"argv": command, "display_name": "", "language": "python"}))
        # Socket files in a private folder, where there are such, in place of open TCP ports.
        private = {"transport": "ipc", "ip": str(Path(folder, "kernel"))}
        config = Config({"KernelManager": private if os.name == "posix" else {}})
        try:
            papermill.execute_notebook(
                notebook,
                target,
                parameters,
                progress_bar=False,
                stderr_file=sys.stderr,
                config=config,
            )
        except papermill.PapermillExecutionError as error:
            kind = InputError if error.ename == "InputError" else RuntimeError
            raise kind(f"{name} stopped: {error.evalue} Details are in {target}.") from None
    return target


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
