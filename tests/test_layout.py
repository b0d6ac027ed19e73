import re
from pathlib import Path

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
