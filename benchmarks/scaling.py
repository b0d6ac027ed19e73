"""How dglsize scales: with the cores, and with the number of graphs."""

import argparse
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import dgl
import numpy as np
import pandas as pd
import torch
from timing import in_turns, measure_command, print_header, print_machine, print_row
from workloads import Workload

import dglsize
from dglsize.data import Dataset, catalog
from dglsize.training.hardware import one_thread

_CPU = torch.device("cpu")


def two_cores(data: str, epochs: int) -> None:
    """Whole commands, from an empty store, with their imports and the start of the workers."""
    models = "--backbone", "gcn", "--backbone", "gin", "--strategy", "none", "--strategy", "sia"
    grid = [
        "train",
        data,
        *models,
        "--seeds",
        "5",
        "--epochs",
        str(epochs),
        "--patience",
        str(epochs),
    ]
    one, two = (measure_command([*grid, "--jobs", jobs])[0] for jobs in "12")
    task = f"20 runs of {epochs} epochs: one core against two"
    print_row([task, f"{one:.0f} s against {two:.0f} s", f"{one / two:.2f}x"])


def ten_times(dataset: Dataset) -> None:
    graph, labels = dgl.batch([dataset.graph] * 10), np.tile(dataset.labels, 10)
    datasets = {"once": dataset, "tenfold": replace(dataset, graph=graph, labels=labels)}
    tasks = {
        name: partial(Workload(name, each, "gcn", "none").train, 1, 5, _CPU)
        for name, each in datasets.items()
    }
    with one_thread():
        in_turns(tasks, rounds=1)  # packs the data
        once, tenfold = in_turns(tasks, rounds=3).values()
    task = f"an epoch of five GCN runs: {len(labels):,} graphs against {len(dataset):,}"
    print_row([task, f"{tenfold:.2f} s against {once:.2f} s", f"{tenfold / once:.1f}x"])


def many_molecules(count: int = 40_000) -> None:
    """BACE's molecules over and over. With 34 atoms on average, they are larger than most."""
    table = pd.read_csv(catalog._BUNDLE / "BACE.csv")
    with tempfile.TemporaryDirectory() as folder:
        table.iloc[np.arange(count) % len(table)].to_csv(
            path := Path(folder, "many.csv"), index=False
        )
        seconds, memory = measure_command(["shift", str(path)])
    print_row([f"`dglsize shift` on {count:,} molecules", f"{seconds:.0f} s", f"{memory:.1f} GB"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="BBBP")
    parser.add_argument("--epochs", type=int, default=100, help="of the grid")
    options = parser.parse_args()

    print_machine(_CPU)
    print_header(options.data, "time", "result")
    ten_times(dglsize.load(options.data))
    two_cores(options.data, options.epochs)
    many_molecules()


if __name__ == "__main__":
    main()
