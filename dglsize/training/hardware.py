"""The device that a run uses, and the state of the process while it trains."""

import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import scipy.linalg  # noqa: F401  (loads the BLAS that the kernels call, so that it can be limited)
import torch
from threadpoolctl import threadpool_limits

from dglsize.errors import InputError


def parse_device(name: str) -> torch.device:
    """The device that a name stands for, whether or not this machine has it."""
    kind, _, index = str(name).strip().lower().partition(":")
    if kind == "cpu" and not index:
        return torch.device("cpu")
    if kind != "cuda" or not (index or "0").isdecimal() or int(index or 0) > 127:
        raise InputError(f"Unknown device {name!r}. Choose from: cpu, cuda, cuda:N.")
    return torch.device("cuda", int(index or 0))


def check_present(device: torch.device) -> None:
    if device.type == "cuda" and device.index >= (count := torch.cuda.device_count()):
        raise InputError(f"Device {device} is not available: torch finds {count} CUDA devices.")


@contextmanager
def one_thread() -> Iterator[None]:
    """Compute on one thread, so that rounding does not depend on the number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    # Pooling and Adam's moments produce denormal numbers, which slow some CPUs severalfold.
    torch.set_flush_denormal(True)
    # Once glibc has freed a block this large, it stops returning each step's arrays to the system,
    # from where they would come back one page fault at a time.
    np.empty(31 * 2**20, np.uint8)
    try:
        with threadpool_limits(1, user_api="blas"):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def describe_cpu() -> str:
    """The processor's name, for records of how long something took."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.machine()
