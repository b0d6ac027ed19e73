"""Does a graph neural network trained on small graphs hold on large ones?"""

import importlib
import os
from typing import TYPE_CHECKING, Any

from dglsize.errors import InputError

if TYPE_CHECKING:
    from dglsize.auditing import audit
    from dglsize.data import load
    from dglsize.prediction import predict
    from dglsize.studies import Strategy, compare_rewirings, train

__version__ = "0.1.0"
__all__ = ["InputError", "Strategy", "audit", "compare_rewirings", "load", "predict", "train"]
_HOMES = {
    "Strategy": "studies",
    "audit": "auditing",
    "compare_rewirings": "studies",
    "load": "data",
    "predict": "prediction",
    "train": "studies",
}

# Without this, DGL's first import prints to standard output and writes to the home folder.
os.environ.setdefault("DGLBACKEND", "pytorch")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `dglsize --help` loads neither torch nor DGL."""
    if name in ("data", "nn", "shift", "transforms"):
        return importlib.import_module(f"dglsize.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"dglsize.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'dglsize' has no attribute {name!r}")
