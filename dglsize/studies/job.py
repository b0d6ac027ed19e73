"""One stack of runs, with all that a worker needs to train it."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from dglsize.data import Split
from dglsize.nn import Classifier, SIAReadout
from dglsize.nn.batch import Batch
from dglsize.studies.strategies import Strategy
from dglsize.training.hardware import one_thread
from dglsize.training.trainer import History, Schedule, fit, predict


class Run(NamedTuple):
    """What sets a run apart in its stack. `epoch` lists its upsampled training graphs."""

    seed: int
    split: Split
    epoch: np.ndarray


class Outcome(NamedTuple):
    """What goes into a run's record, and the weights, which do not."""

    results: dict[str, Any]
    weights: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Job:
    """Runs of one model, with equally many training and validation graphs."""

    data: Batch
    labels: np.ndarray
    classes: int
    backbone: Callable[[int], nn.Module]
    strategy: Strategy
    runs: tuple[Run, ...]
    schedule: Schedule
    device: torch.device

    def run(self, on_epoch: Callable[[int], None] | None = None) -> list[Outcome]:
        start = time.perf_counter()
        seeds, splits, epochs = zip(*self.runs, strict=True)
        parts = np.stack(epochs), np.stack([split["val"] for split in splits])
        gpus = [self.device] if self.device.type == "cuda" else []
        with one_thread(), torch.random.fork_rng(gpus):
            data, models = self.data.to(self.device), [self._model(seed) for seed in seeds]
            histories = fit(models, seeds, data, self.labels, *parts, self.schedule, on_epoch)
            seconds_per_epoch = (time.perf_counter() - start) / sum(h.epochs for h in histories)
            return [
                self._outcome(model, history, split, data, seconds_per_epoch)
                for model, history, split in zip(models, histories, splits, strict=True)
            ]

    def _model(self, seed: int) -> Classifier:
        """Weights are drawn on the host, so that they are the same on any device."""
        torch.manual_seed(seed)
        backbone = self.backbone(self.data.ndata["feat"].shape[1])
        return self.strategy.classifier(backbone, self.classes).to(self.device)

    def _outcome(
        self, model: Classifier, history: History, split: Split, data: Batch, epoch_seconds: float
    ) -> Outcome:
        trained = history.best_epoch > 0  # else it diverged with its initial weights
        summary = asdict(history) | {"seconds": round(epoch_seconds * history.epochs, 2)}
        results: dict[str, Any] = {"history": summary | ({} if trained else {"val_loss": None})}
        results["tests"] = {}
        for test in split.tests:
            graphs = split[test]
            values = predict(model, data, graphs) if len(graphs) else np.empty(0)
            probabilities = values.tolist() if trained and np.isfinite(values).all() else None
            labels = self.labels[graphs].tolist()
            results["tests"][test] = {"labels": labels, "probabilities": probabilities}
        if isinstance(model.readout, SIAReadout):
            results["attention"] = model.readout.score.weight.flatten().tolist()
        weights = {name: value.cpu().numpy() for name, value in model.state_dict().items()}
        return Outcome(results, weights)
