"""Run the notebooks with papermill, then write the report."""

import sys
from pathlib import Path
from typing import Any

from dglsize.errors import choose
from dglsize.notebook import listed, load_datasets
from dglsize.report.document import write_report
from dglsize.runner import environment, parameters_of, run_notebook
from dglsize.studies.protocol import PAPER
from dglsize.studies.workers import Workers
from dglsize.training.hardware import parse_device

NOTEBOOKS = ("01_spectral_shift", "02_observations", "03_sia_results")

# Each notebook takes those of a profile's parameters that it defines; its defaults are the paper's.
PROFILES: dict[str, dict[str, Any]] = {
    "paper": {"datasets": list(PAPER)},
    "quick": {
        "datasets": ["BACE", "MUTAG"],
        "sample": True,
        "null_draws": 2,
        "seeds": 2,
        "epochs": 6,
        "published_splits": False,
    },
}


def reproduce(
    profile: str,
    out: Path,
    datasets: str | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
) -> Path:
    """Rebuild a profile's records, figures and tables in `out`. Returns the report's path."""
    profile = choose(profile, PROFILES, "profile")
    parameters = PROFILES[profile] | {"out": str(out), "jobs": jobs, "device": device}
    parameters["scheduler"] = scheduler
    if datasets:
        parameters["datasets"] = listed(datasets)
    bundled_only = profile == "quick" and not datasets
    with environment(**({"DGLSIZE_MIRROR": ""} if bundled_only else {})):
        # Whatever can fail at once should, before any output is touched.
        Workers(jobs, scheduler).check(parse_device(device))
        load_datasets(parameters["datasets"])
        runs = dict.fromkeys(NOTEBOOKS, parameters)
        if bundled_only:  # the quick profile shows every notebook at work
            runs["audit"] = parameters | {"data": "BACE", "out": str(out / "sample_audit")}
        for name, given in runs.items():
            print(f"Running {name}", file=sys.stderr)
            defined = parameters_of(name)
            run_notebook(name, out, {k: v for k, v in given.items() if k in defined})
    return write_report(out)
