import os

import pytest
import torch

import dglsize
from dglsize.nn import dispatch

MIRROR = os.environ.get("DGLSIZE_MIRROR")
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test starts with an empty cache and store, and no mirror."""
    monkeypatch.setenv("DGLSIZE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("DGLSIZE_MIRROR", raising=False)
    return tmp_path / "home"


@pytest.fixture
def mirror(monkeypatch):
    """For tests on real data that is not bundled."""
    if not MIRROR:
        pytest.skip("needs DGLSIZE_MIRROR")
    monkeypatch.setenv("DGLSIZE_MIRROR", MIRROR)
    return MIRROR


@pytest.fixture(scope="session")
def mutag():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DGLSIZE_MIRROR", raising=False)
        return dglsize.load("MUTAG")


@pytest.fixture
def float64():
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.fixture(params=["kernels", "torch operators"])
def implementation(request, monkeypatch, float64):
    """The compiled loops of a CPU, and on the CPU too, the operators that a GPU runs."""
    if request.param != "kernels":
        monkeypatch.setattr(dispatch, "has_kernel", lambda x: False)
    torch.manual_seed(0)
