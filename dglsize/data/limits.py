"""The largest datasets that load. Past these, dglsize refuses instead of running out of memory."""

from dglsize.errors import InputError

MAX_GRAPHS = 1_000_000
MAX_NODES = 10_000


def check_limits(graphs: int, largest: int = 0) -> None:
    if graphs > MAX_GRAPHS:
        raise InputError(f"There are more than the limit of {MAX_GRAPHS:,} graphs.")
    if largest > MAX_NODES:
        raise InputError(f"A graph has {largest:,} nodes; the limit is {MAX_NODES:,}.")
