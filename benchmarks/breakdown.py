"""Where dglsize's time goes on a CPU: the compiled loops by kind, and all that is around them."""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest import mock

import torch
from numba.extending import is_jitted
from timing import print_header, print_row
from workloads import Workload, workloads

import dglsize
from dglsize.nn.cpu import dense, edge_attention, graph_attention, optimization, sparse
from dglsize.training.hardware import one_thread

KINDS = "linear maps", "edges, attention, pooling", "other loops", "Python and torch"


def percentages(workload: Workload, runs: int, epochs: int) -> list[str]:
    seconds: Any = Counter()

    def timed(loop: Callable[..., Any], kind: str) -> Callable[..., Any]:
        def call(*args: Any) -> Any:
            start, result = time.perf_counter(), loop(*args)
            seconds[kind] += time.perf_counter() - start
            return result

        return call

    workload.train(1, runs, torch.device("cpu"))  # compiles, which needs the loops themselves
    with ExitStack() as patches:
        for module in (dense, edge_attention, graph_attention, optimization, sparse):
            for name, loop in [each for each in vars(module).items() if is_jitted(each[1])]:
                kind = (
                    0 if name.startswith("linear") else 2 if module in (dense, optimization) else 1
                )
                patches.enter_context(mock.patch.object(module, name, timed(loop, KINDS[kind])))
        start = time.perf_counter()
        workload.train(epochs, runs, torch.device("cpu"))
        total = time.perf_counter() - start
    seconds[KINDS[-1]] = total - seconds.total()
    return [f"{100 * seconds[kind] / total:.0f}" for kind in KINDS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs=2, default=["BBBP", "ENZYMES"], help="of the two studies")
    options = parser.parse_args()

    print_header("percent, alone / stacked", *KINDS)
    with one_thread():
        for workload in workloads(*map(dglsize.load, options.data)):
            both = zip(percentages(workload, 1, 3), percentages(workload, 10, 1), strict=True)
            print_row([workload.name, *map(" / ".join, both)])


if __name__ == "__main__":
    main()
