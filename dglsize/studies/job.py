"""One stack of runs, with all that a worker needs to train it."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from dglsize.data.splits import TESTS, Split
from dglsize.nn import Classifier
from dglsize.nn.batch import Batch
from dglsize.studies.strategies import Strategy
from dglsize.training.hardware import one_thread
from dglsize.training.trainer import Schedule, fit, predict


@dataclass(frozen=True, eq=False)
class Job:
    """Several seeds of one model on one split. `epoch` lists the upsampled training graphs."""

    data: Batch
    labels: np.ndarray
    classes: int
    split: Split
    epoch: np.ndarray
    backbone: Callable[[int], nn.Module]
    strategy: Strategy
    seeds: tuple[int, ...]
    schedule: Schedule
    device: torch.device

    def model(self, seed: int) -> Classifier:
        """A fresh model. Its weights are drawn on the host, so they are the same on any device."""
        torch.manual_seed(seed)
        backbone = self.backbone(self.data.ndata["feat"].shape[1])
        threshold = getattr(self.strategy, "sagpool_threshold", None)
        return Classifier(backbone, self.classes, self.strategy.readout, threshold).to(self.device)

    def run(self, on_epoch: Callable[[int], None] | None = None) -> list[dict[str, Any]]:
        """Train, and return each seed's history and test predictions."""
        start = time.perf_counter()
        gpus = [self.device] if self.device.type == "cuda" else []
        with one_thread(), torch.random.fork_rng(gpus):
            data, val = self.data.to(self.device), self.split["val"]
            models = [self.model(seed) for seed in self.seeds]
            histories = fit(
                models, self.seeds, data, self.labels, self.epoch, val, self.schedule, on_epoch
            )
            predictions = [self._predictions(model, data) for model in models]
        seconds_per_epoch = (time.perf_counter() - start) / sum(h.epochs for h in histories)
        outcomes = []
        for history, tests in zip(histories, predictions, strict=True):
            if not history.best_epoch:  # its weights are still the initial ones
                for test in tests.values():
                    test["probabilities"] = None
            seconds = round(seconds_per_epoch * history.epochs, 2)
            loss = history.val_loss if history.best_epoch else None
            summary = asdict(history) | {"val_loss": loss, "seconds": seconds}
            outcomes.append({"history": summary, "tests": tests})
        return outcomes

    def _predictions(self, model: nn.Module, data: Batch) -> dict[str, dict[str, Any]]:
        tests = {}
        for test in TESTS:
            graphs = self.split[test]
            probabilities = predict(model, data, graphs) if len(graphs) else np.empty(0)
            tests[test] = {
                "labels": self.labels[graphs].tolist(),
                "probabilities": probabilities.tolist()
                if np.isfinite(probabilities).all()
                else None,
            }
        return tests
