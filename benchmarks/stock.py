"""What the stock DGL and PyG baselines share: the parts in plain torch, and the usual loop."""

import copy
import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from workloads import Workload

WIDTHS = {"gat": 128, "gnnml3": 48}
SUPPORTS = 6


class StockModel(nn.Module):
    """A subclass gives the library's layers, its forward pass and its data."""

    def __init__(self, workload: Workload) -> None:
        super().__init__()
        self.backbone, self.variant, self.rewired = (
            workload.backbone,
            workload.variant,
            workload.rewired,
        )
        features, classes = workload.shape
        width, depth = (64, 4) if self.rewired else (WIDTHS.get(self.backbone, 64), 3)
        self.embedding = nn.Linear(features, width) if self.backbone == "fagcn" else None
        inputs = [width if self.embedding else features] + [width] * (depth - 1)
        self.layers = nn.ModuleList(self.layer(each, width) for each in inputs)
        self.scorers = nn.ModuleList(
            self.scorer(width) for _ in inputs if self.variant == "sagpool"
        )
        self.attention = nn.Linear(5, 1, bias=False) if self.variant == "sia" else None
        self.head = (
            nn.Sequential(nn.Linear(width, classes))
            if self.rewired
            else nn.Sequential(nn.Linear(width, 16), nn.ReLU(), nn.Linear(16, 1))
        )

    def layer(self, inputs: int, outputs: int) -> nn.Module:
        raise NotImplementedError

    def scorer(self, width: int) -> nn.Module:
        """SAGPool's one-channel GCN."""
        raise NotImplementedError

    @staticmethod
    def samples(workload: Workload) -> list[Any]:
        """Each graph with its label, and with all that can be prepared once."""
        raise NotImplementedError

    @staticmethod
    def batches(samples: list[Any], size: int, shuffle: bool) -> Iterable[tuple[Any, Tensor]]:
        raise NotImplementedError

    def activated(self, x: Tensor, index: int) -> Tensor:
        if self.rewired:
            return functional.dropout(x.relu() if index < 3 else x, 0.3, self.training)
        return x if self.backbone in ("fagcn", "gnnml3") else x.relu()


class SpectralWeights(nn.Module):
    """All of a GNNML3 layer but its message passing."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.edge = nn.ModuleList(nn.Linear(SUPPORTS, 2 * SUPPORTS, bias=False) for _ in range(3))
        self.edge_mix = nn.Linear(4 * SUPPORTS, SUPPORTS, bias=False)
        self.convolve = nn.Linear(SUPPORTS * inputs, 32)
        self.left, self.right = nn.Linear(inputs, 16), nn.Linear(inputs, 16)

    def supports(self, entries: Tensor) -> Tensor:
        plain, left, right = (linear(entries) for linear in self.edge)
        return self.edge_mix(torch.cat([plain.relu(), left.tanh() * right.tanh()], 1)).relu()

    def output(self, messages: Tensor, x: Tensor) -> Tensor:
        gated = self.left(x).tanh() * self.right(x).tanh()
        return torch.cat([self.convolve(messages.flatten(1)).relu(), gated], 1)


def train(
    kind: type[StockModel],
    workload: Workload,
    samples: list[Any],
    epochs: int,
    device: torch.device,
) -> None:
    """One run: validate after each epoch, and keep the best weights."""
    model, schedule = kind(workload).to(device), workload.schedule(epochs)
    optimizer = torch.optim.Adam(model.parameters(), lr=schedule.learning_rate)
    train_set, val_set = ([samples[index] for index in part] for part in workload.parts)

    def loss_of(graphs: Any, labels: Tensor) -> Tensor:
        logits, labels = model(graphs.to(device)), labels.to(device)
        if logits.shape[1] > 1:
            return functional.cross_entropy(logits, labels)
        return functional.binary_cross_entropy_with_logits(logits[:, 0], labels.float())

    best_loss, best_state = math.inf, model.state_dict()
    for _ in range(epochs):
        model.train()
        for batch in kind.batches(train_set, schedule.batch_size, shuffle=True):
            optimizer.zero_grad()
            loss_of(*batch).backward()
            optimizer.step()
        model.eval()
        with torch.no_grad():
            batches = kind.batches(val_set, 64, shuffle=False)
            loss = sum(loss_of(*batch).item() * len(batch[1]) for batch in batches)
        if loss < best_loss:
            best_loss, best_state = loss, copy.deepcopy(model.state_dict())
    model.load_state_dict(best_state)
