import re
import subprocess
import sys
from pathlib import Path

import pytest

import dglsize

PACKAGE = Path(dglsize.__file__).parent
LAYERS = [
    *("errors", "storage", "data", "transforms", "shift", "nn", "training", "robust", "studies"),
    *("report", "auditing", "prediction", "notebook", "runner", "reproduce", "cli", "__main__"),
]


def test_imports_run_one_way():
    upward = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        layer = LAYERS.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
        imported = re.findall(r"^ *(?:from|import) dglsize\.(\w+)", path.read_text("utf-8"), re.M)
        upward += [(path.name, name) for name in imported if LAYERS.index(name) > layer]
    assert not upward


def test_the_citation_is_of_this_version():
    assert f"\nversion: {dglsize.__version__}\n" in (PACKAGE.parent / "CITATION.cff").read_text()


FIRST_TO_LOAD = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0].startswith(("torch.", "scipy.linalg.")):
        print(arguments[0], file=sys.__stdout__, flush=True)
        os._exit(0)

sys.addaudithook(watch)
import dglsize
"""


@pytest.mark.parametrize(
    "entry",
    [
        "import dglsize.studies.workers",
        "dglsize.train",
        "dglsize.audit",
        "from dglsize.cli import main; main(['train', 'MUTAG'])",
    ],
)
def test_every_way_to_train_loads_torch_before_scipys_blas(entry):
    """Where two BLAS libraries are installed, the order decides which one the kernels call."""
    first = subprocess.check_output([sys.executable, "-c", FIRST_TO_LOAD + entry], text=True)
    assert first.startswith("torch.")
