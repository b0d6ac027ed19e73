"""Where the compiled loops take over from torch's own operators."""

import functools
import importlib
from types import ModuleType

import torch
from torch import Tensor


def has_kernel(x: Tensor) -> bool:
    """Whether the compiled loops can take `x`: a plain tensor on the CPU, of a common type."""
    return x.is_cpu and x.dtype in (torch.float32, torch.float64, torch.int64)


@functools.cache
def compiled(name: str) -> ModuleType:
    """A module of `cpu`, imported on first use, since a GPU run has no need of Numba."""
    return importlib.import_module(f"dglsize.nn.cpu.{name}")
