"""Run the notebooks with papermill, then write the report."""

import sys
import time
from pathlib import Path
from typing import Any

import loky
import pandas as pd

from dglsize.errors import choose
from dglsize.notebook import listed, load_datasets
from dglsize.report.document import write_report
from dglsize.report.records import Records
from dglsize.runner import environment, parameters_of, run_notebook
from dglsize.studies import protocol, store
from dglsize.studies.rewiring_study import MAIN_DATASETS, WIDER_DATASETS
from dglsize.studies.workers import Workers
from dglsize.training.hardware import describe_cpu, parse_device

SIZE = ("01_spectral_shift", "02_observations", "03_sia_results")
BENCHMARK, EXTENDED = "04_rewiring_benchmark", "05_rewiring_extended"
CONTROLLED = "06_controlled_size_study"

Plan = dict[str, dict[str, Any]]  # each notebook takes those of its parameters that it defines
_SAMPLE = {"sample": True, "epochs": 6}
_SIZE_SAMPLE = _SAMPLE | {"null_draws": 2, "seeds": 2, "published_splits": False}
# Too few runs to pay for starting workers.
_REWIRING_SAMPLE = _SAMPLE | {"datasets": ["MUTAG"], "wider_datasets": [], "folds": 3, "jobs": 1}
PROFILES: dict[str, Plan] = {
    "paper": {
        **{name: {"datasets": list(protocol.PAPER)} for name in SIZE},
        BENCHMARK: {"datasets": list(MAIN_DATASETS)},
    },
    "quick": {
        **{name: _SIZE_SAMPLE | {"datasets": ["BACE", "MUTAG"]} for name in SIZE},
        BENCHMARK: _REWIRING_SAMPLE,
        EXTENDED: _REWIRING_SAMPLE | {"epochs": 2, "tree_depths": [2], "tree_steps": 20},
        CONTROLLED: _SAMPLE | {"datasets": ["BACE"], "seeds": 2, "epochs": 1, "jobs": 1},
        "audit": _SAMPLE | {"data": "BACE"},
    },
    "beyond": {
        EXTENDED: {"datasets": list(MAIN_DATASETS), "wider_datasets": list(WIDER_DATASETS)},
        CONTROLLED: {"datasets": list(protocol.BENCHMARK)},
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
    plan = _on_datasets(profile, listed(datasets)) if datasets else PROFILES[profile]
    bundled_only = profile == "quick" and not datasets
    with environment(**({"DGLSIZE_MIRROR": ""} if bundled_only else {})):
        # Whatever can fail at once should, before any output is touched.
        Workers(jobs, scheduler).check(parse_device(device))
        wanted = (own.get("datasets", []) + own.get("wider_datasets", []) for own in plan.values())
        for names in dict.fromkeys(tuple(names) for names in wanted if names):
            load_datasets(names)
        common = {"device": device, "scheduler": scheduler} | ({"jobs": jobs} if jobs else {})
        machine = {"cores": loky.cpu_count(), "processor": describe_cpu(), "device": device}
        timings, stored = [], store.count()
        for name, own in plan.items():
            print(f"Running {name}", file=sys.stderr)
            given = own | common | {"out": str(out / "sample_audit" if name == "audit" else out)}
            defined, start = parameters_of(name), time.perf_counter()
            run_notebook(name, out, {k: v for k, v in given.items() if k in defined})
            minutes = round((time.perf_counter() - start) / 60, 2)
            timings.append({"notebook": name, "minutes": minutes, "stored_before": stored})
    table = pd.DataFrame(timings).assign(**machine, method_checksum=store.method_checksum())
    Records(out).save(f"timing_{profile}", table, sample=profile == "quick")
    return write_report(out)


def _on_datasets(profile: str, datasets: list[Any]) -> Plan:
    """The profile on other datasets, without the parts that take none."""
    changes = {"datasets": datasets, "wider_datasets": [], "tree_depths": []}
    plan = {name: own | changes for name, own in PROFILES[profile].items() if "datasets" in own}
    if profile == "paper":  # the report's protocol is slow, and says little about other data
        own = [name for name in datasets if str(name).upper() in MAIN_DATASETS]
        plan[BENCHMARK]["datasets"] = own
    return {name: own for name, own in plan.items() if own["datasets"]}
