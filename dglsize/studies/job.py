"""One stack of runs, with all that a worker needs to train it."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from dglsize.data import Split
from dglsize.nn import SIAReadout
from dglsize.nn.classifier import GraphModel
from dglsize.nn.packed import Packed
from dglsize.studies import store
from dglsize.studies.strategies import BackboneChoice, Strategy
from dglsize.training.hardware import check_present, one_thread
from dglsize.training.stopping import History, Schedule
from dglsize.training.trainer import fit, predict


class WorkerLostError(RuntimeError):
    """A job's worker died, which may be no fault of the job."""


class Run(NamedTuple):
    """What sets a run apart in its stack. `epoch` lists its training graphs, upsampled."""

    seed: int
    split: Split
    epoch: np.ndarray


class Outcome(NamedTuple):
    """What goes into a run's record, and the weights, which do not."""

    results: dict[str, Any]
    weights: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Job:
    """Runs of one model, with equally many batches in an epoch."""

    data: Packed
    labels: np.ndarray
    classes: int
    backbone: BackboneChoice
    strategy: Strategy
    runs: tuple[Run, ...]
    schedule: Schedule
    device: torch.device

    def run(self, on_epoch: Callable[[int], None] | None = None) -> list[Outcome]:
        start = time.perf_counter()
        seeds, splits, epochs = zip(*self.runs, strict=True)
        parts = epochs, [split["val"] for split in splits]
        check_present(self.device)
        gpus = [self.device] if self.device.type == "cuda" else []
        with one_thread(), torch.random.fork_rng(gpus):
            data, models = self.data.to(self.device), [self._model(seed) for seed in seeds]
            histories = fit(models, seeds, data, self.labels, *parts, self.schedule, on_epoch)
            seconds_per_epoch = (time.perf_counter() - start) / sum(h.epochs for h in histories)
            return [
                self._outcome(model, history, split, data, seconds_per_epoch)
                for model, history, split in zip(models, histories, splits, strict=True)
            ]

    def _model(self, seed: int) -> GraphModel:
        """Weights are drawn on the host, so that they are the same on any device."""
        torch.manual_seed(seed)
        in_features = self.data.whole.ndata["feat"].shape[1]
        return self.strategy.model(self.backbone, in_features, self.classes).to(self.device)

    def _outcome(
        self, model: GraphModel, history: History, split: Split, data: Packed, epoch_seconds: float
    ) -> Outcome:
        trained = history.best_epoch > 0  # else it diverged with its initial weights
        summary = asdict(history) | {"seconds": round(epoch_seconds * history.epochs, 2)}
        summary["val_loss"] = history.val_loss if math.isfinite(history.val_loss) else None
        results: dict[str, Any] = {"versions": store.versions(self.device), "history": summary}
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
