"""dglsize's trainer beside stock DGL and stock PyG, on one thread or on a GPU.

All train the same model on the same graphs with Adam, validate after each epoch and keep the best
weights. Preprocessing and a warm-up epoch are outside the timing.
"""

import argparse
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import stock
import torch
from stock_dgl import StockDGL
from stock_pyg import StockPyG
from timing import added_megabytes, in_turns, print_header, print_machine, print_row
from workloads import Workload, workloads

import dglsize
from dglsize.nn import ops
from dglsize.training.hardware import check_present, one_thread, parse_device

Trainer = Callable[[int], None]  # trains for so many epochs
_CPU = torch.device("cpu")


def trainers(workload: Workload, runs: int, device: torch.device) -> dict[str, Trainer]:
    """On a GPU without DGL, whose CUDA builds do not reach a current torch."""
    peers: dict[str, type[stock.StockModel]] = {"DGL": StockDGL, "PyG": StockPyG}
    if device.type == "cuda":
        del peers["DGL"]
    workload.packed  # noqa: B018
    return {
        **{
            name: partial(stock.train, kind, workload, kind.samples(workload), device=device)
            for name, kind in peers.items()
        },
        "alone": partial(workload.train, runs=1, device=device),
        "stacked": partial(workload.train, runs=runs, device=device),
    }


def product_floor(workload: Workload) -> Trainer:
    """Only the dense matrix products of a run, forward and backward, on arrays in the cache."""
    products, linear = [], ops.linear

    def noted(x: torch.Tensor, weight: torch.Tensor, *rest: Any) -> torch.Tensor:
        rows, inputs, outputs = len(x), *weight.shape[-2:]
        products.append((rows, inputs, outputs))
        if torch.is_grad_enabled():
            products.extend([(inputs, rows, outputs)] + [(rows, outputs, inputs)] * x.requires_grad)
        return linear(x, weight, *rest)

    with mock.patch.object(ops, "linear", noted):
        workload.train(1, 1, _CPU)
    a, b, c = np.ones((3, max(max(m * k, k * n, m * n) for m, k, n in products)), np.float32)
    arrays = [
        (a[: m * k].reshape(m, k), b[: k * n].reshape(k, n), c[: m * n].reshape(m, n))
        for m, k, n in products
    ]

    def multiply(epochs: int) -> None:
        for left, right, out in arrays * epochs:
            np.dot(left, right, out)

    return multiply


def print_times(
    tasks: Sequence[Workload], device: torch.device, runs: int, epochs: int, rounds: int
) -> None:
    gains = []
    for index, workload in enumerate(tasks):
        timed = trainers(workload, runs, device)
        timed |= {"products": product_floor(workload)} if device.type == "cpu" else {}
        for trainer in timed.values():
            trainer(1)
        # Every trainer ends by reading a loss from the device, so none has work left in a queue.
        seconds = in_turns({name: partial(each, epochs) for name, each in timed.items()}, rounds)
        seconds["stacked"] /= runs
        peer = min(seconds[name] for name in ("DGL", "PyG") if name in seconds)
        gains.append([peer / seconds["alone"], peer / seconds["stacked"]])
        if not index:
            print_header("ms per run and epoch", *seconds, "gain alone", "gain stacked")
        times = (f"{1000 * each / epochs:.0f}" for each in seconds.values())
        print_row([workload.name, *times, *(f"{gain:.1f}x" for gain in gains[-1])])
    means = (f"{statistics.geometric_mean(each):.1f}x" for each in zip(*gains, strict=True))
    print_row(["geometric mean", *[""] * len(seconds), *means])


def print_memory(tasks: Sequence[Workload], runs: int) -> None:
    """Before any training in this process, whose freed memory the forks would reuse."""
    print_header("peak MB added", "DGL", "PyG", "alone", "stacked")
    for workload in tasks:
        each = {name: partial(fit, 1) for name, fit in trainers(workload, runs, _CPU).items()}
        added_megabytes(each["alone"])  # fills Numba's cache, if this is its first use
        print_row(
            [workload.name, *(f"{added_megabytes(trainer):.0f}" for trainer in each.values())]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--runs", type=int, default=10, help="in a stack")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--data", nargs=2, default=["BBBP", "ENZYMES"], help="of the two studies")
    parser.add_argument("--only", help="the name of one workload")
    options = parser.parse_args()

    check_present(device := parse_device(options.device))
    print_machine(device)
    tasks = workloads(*map(dglsize.load, options.data))
    tasks = [task for task in tasks if options.only in (None, task.name)]
    with one_thread():
        if device.type == "cpu":
            print_memory(tasks, options.runs)
        print_times(tasks, device, options.runs, options.epochs, options.rounds)


if __name__ == "__main__":
    main()
