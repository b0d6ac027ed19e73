"""Finished runs, one JSON file each, named by a hash of all that determines them."""

import ast
import hashlib
import json
import platform
from functools import cache
from pathlib import Path
from typing import Any

import dgl
import numpy as np
import torch

import dglsize
from dglsize.storage import atomic_write, home
from dglsize.training.hardware import describe_cpu

FORMAT_VERSION = 1
Record = dict[str, Any]

_METHOD_SOURCES = (
    "data/graphs.py",
    "transforms/*.py",
    "nn/**/*.py",
    "training/adam.py",
    "training/loss.py",
    "training/stack.py",
    "training/stopping.py",
    "training/trainer.py",
    "studies/strategies.py",
    "studies/rewirings.py",
    "studies/job.py",
)


@cache
def method_checksum(package: Path = Path(dglsize.__file__).parent) -> str:
    """A hash of the code that turns graphs into predictions, its comments and layout aside."""
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _METHOD_SOURCES for path in package.glob(pattern)):
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ""  # a docstring
        digest.update(ast.unparse(tree).encode())
    return digest.hexdigest()


def versions(device: torch.device) -> dict[str, str]:
    """The software and hardware that a run used."""
    return {
        "dglsize": dglsize.__version__,
        "python": platform.python_version(),
        "torch": str(torch.__version__),
        "dgl": dgl.__version__,
        "numpy": np.__version__,
        "hardware": torch.cuda.get_device_name(device) if device.type == "cuda" else describe_cpu(),
    }


def path_of(settings: dict[str, Any]) -> Path:
    """Where the run with these settings is stored."""
    key = hashlib.sha256(json.dumps([FORMAT_VERSION, settings], sort_keys=True).encode())
    return home() / "runs" / f"{key.hexdigest()[:32]}.json"


def count() -> int:
    """How many runs are stored."""
    return len(list((home() / "runs").glob("*.json")))


def read(settings: dict[str, Any]) -> Record | None:
    """The stored run, or None if there is none or its file is damaged."""
    try:
        record = json.loads(path_of(settings).read_bytes())
        intact = record.pop("sha256") == _checksum(record) and record["settings"] == settings
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return record if intact else None


def write(record: Record) -> None:
    """Store a run whole, or not at all."""
    with atomic_write(path_of(record["settings"])) as file:
        file.write(json.dumps(record | {"sha256": _checksum(record)}).encode())


def _checksum(record: Record) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()
