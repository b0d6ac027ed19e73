"""Five GCN seeds on one core: dglsize's stacked trainer against a stock DGL loop.

Both train the same architecture on the same split with the same optimiser, validate after each
epoch and keep the best weights. Preprocessing and a warm-up epoch are outside the timing.
"""

import argparse
import copy
import math
import statistics
import time
from collections.abc import Callable

import dgl
import numpy as np
import torch
from dgl.dataloading import GraphDataLoader
from torch import Tensor, nn

import dglsize
from dglsize.nn import GCN, Classifier
from dglsize.nn.batch import Batch
from dglsize.studies.protocol import default_split, upsample
from dglsize.training.hardware import describe_cpu, one_thread
from dglsize.training.trainer import Schedule, fit

SEEDS = range(5)


class StockGCN(nn.Module):
    """The model as DGL's graph classification tutorial would write it."""

    def __init__(self, in_features: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(dgl.nn.GraphConv(n, 64) for n in (in_features, 64, 64))
        self.pool = dgl.nn.MaxPooling()
        self.head = nn.Sequential(nn.Linear(64, 16), nn.ReLU(), nn.Linear(16, 1))

    def forward(self, graph: dgl.DGLGraph, x: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(graph, x).relu()
        return self.head(self.pool(graph, x))


def stock_trainer(
    dataset: dglsize.data.Dataset, train: np.ndarray, val: np.ndarray
) -> Callable[[Schedule], object]:
    samples = [(dgl.add_self_loop(graph), label) for graph, label in dataset]
    train_set, val_set = [samples[i] for i in train], [samples[i] for i in val]

    def loss_of(model: nn.Module, graph: dgl.DGLGraph, labels: Tensor) -> Tensor:
        logits = model(graph, graph.ndata["feat"]).squeeze(1)
        return nn.functional.binary_cross_entropy_with_logits(logits, labels.float())

    def run(schedule: Schedule) -> None:
        for seed in SEEDS:
            torch.manual_seed(seed)
            model = StockGCN(dataset.graph.ndata["feat"].shape[1])
            optimizer = torch.optim.Adam(model.parameters(), lr=schedule.learning_rate)
            loader = GraphDataLoader(train_set, batch_size=schedule.batch_size, shuffle=True)
            val_loader = GraphDataLoader(val_set, batch_size=64)
            best_loss, best_state = math.inf, model.state_dict()
            for _ in range(schedule.epochs):
                for graph, labels in loader:
                    optimizer.zero_grad()
                    loss_of(model, graph, labels).backward()
                    optimizer.step()
                with torch.no_grad():
                    loss = sum(
                        loss_of(model, *batch).item() * len(batch[1]) for batch in val_loader
                    )
                if loss < best_loss:
                    best_loss, best_state = loss, copy.deepcopy(model.state_dict())
            model.load_state_dict(best_state)

    return run


def stacked_trainer(
    dataset: dglsize.data.Dataset, train: np.ndarray, val: np.ndarray
) -> Callable[[Schedule], object]:
    data = Batch.of(dataset.graph)

    def run(schedule: Schedule) -> None:
        models = [Classifier(GCN(data.ndata["feat"].shape[1])) for _ in SEEDS]
        fit(models, SEEDS, data, dataset.labels, train, val, schedule)

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="BBBP", help="a dataset with two classes")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    dataset = dglsize.load(options.data)
    split = default_split(dataset)
    parts = dataset, upsample(dataset, split["train"]), split["val"]
    trainers = {"stock DGL": stock_trainer(*parts), "dglsize": stacked_trainer(*parts)}
    times: dict[str, list[float]] = {name: [] for name in trainers}
    with one_thread():
        for trainer in trainers.values():
            trainer(Schedule(epochs=1))
        for _ in range(options.repeats):  # in turns, so that a slow minute hits both
            for name, trainer in trainers.items():
                start = time.perf_counter()
                trainer(Schedule(epochs=options.epochs, patience=options.epochs))
                seconds = time.perf_counter() - start
                times[name].append(1000 * seconds / options.epochs / len(SEEDS))

    print(f"{dataset.name}; {describe_cpu()}; torch {torch.__version__}; DGL {dgl.__version__}")
    print("| trainer | ms per run and epoch | range | speed |\n|---|---|---|---|")
    for name, ms in times.items():
        median = statistics.median(ms)
        speed = statistics.median(times["stock DGL"]) / median
        print(f"| {name} | {median:.0f} | {min(ms):.0f} to {max(ms):.0f} | {speed:.1f}x |")


if __name__ == "__main__":
    main()
