"""Train several seeds of one model at once, each as if alone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import torch
from torch import Tensor, nn

from dglsize.errors import InputError, whole_number
from dglsize.nn.batch import Batch
from dglsize.training.stack import Stack

_EVALUATION_BATCH = 64


@dataclass(frozen=True)
class Schedule:
    """Adam, stopped once the validation loss has not improved for `patience` epochs."""

    epochs: int = 200
    patience: int = 50
    batch_size: int = 30
    learning_rate: float = 1e-3

    def __post_init__(self) -> None:
        for name in ("epochs", "patience", "batch_size"):
            object.__setattr__(self, name, whole_number(getattr(self, name), name))
        if not isinstance(self.learning_rate, Real) or not 0 < self.learning_rate < math.inf:
            raise InputError(f"learning_rate must be above 0, not {self.learning_rate!r}.")


@dataclass
class History:
    """How a run went. A diverged run stops at once, and keeps its best epoch if it had one."""

    epochs: int = 0
    best_epoch: int = 0
    val_loss: float = math.inf
    diverged: bool = False


def fit(
    models: Sequence[nn.Module],
    seeds: Sequence[int],
    data: Batch,
    labels: np.ndarray,
    train: np.ndarray,
    val: np.ndarray,
    schedule: Schedule,
    on_epoch: Callable[[int], None] | None = None,
) -> list[History]:
    """Train the models, and leave each with the weights of its best epoch.

    Each has its own batch order, drawn from its seed, and its own early stop. `train` and `val`
    index the graphs of `data`, with one row a run or one for all; `train` may repeat some.
    """
    stack = Stack(models, schedule.learning_rate)
    histories = [History() for _ in models]
    shufflers = [np.random.default_rng(seed) for seed in seeds]
    active = np.arange(len(models))
    train, val = (np.broadcast_to(part, (len(models), part.shape[-1])) for part in (train, val))
    for epoch in range(1, schedule.epochs + 1):
        stack.model.train()
        orders = np.stack([shufflers[run].permutation(train[run]) for run in active])
        for start in range(0, orders.shape[1], schedule.batch_size):
            graphs = orders[:, start : start + schedule.batch_size]
            losses = _losses(_logits(stack.model, data, graphs), labels[graphs])
            stack.step(losses.sum() / graphs.shape[1])

        graphs = val[active]
        losses = _losses(_evaluate(stack.model, data, graphs), labels[graphs])
        going_on = []
        for row, loss in enumerate(losses.cpu().double().numpy().mean(axis=1).tolist()):
            history = histories[active[row]]
            history.epochs, history.diverged = epoch, not math.isfinite(loss)
            if loss < history.val_loss:
                history.val_loss, history.best_epoch = loss, epoch
                stack.copy_to(row, models[active[row]])
            if not history.diverged and epoch - history.best_epoch < schedule.patience:
                going_on.append(row)
        if on_epoch:
            on_epoch(epoch)
        if not going_on:
            break
        if len(going_on) < len(active):
            active = active[going_on]
            stack.keep(np.array(going_on))
    return histories


def predict(model: nn.Module, data: Batch, graphs: np.ndarray) -> np.ndarray:
    """Class probabilities [graphs, classes], in float64 so that confident ones do not tie."""
    return _evaluate(model, data, graphs[None])[0].cpu().double().softmax(dim=1).numpy()


def _logits(model: nn.Module, data: Batch, graphs: np.ndarray) -> Tensor:
    """[runs, graphs, classes] for a matrix of graph indices with one row a run."""
    batch = data.select(list(graphs))
    logits = model(batch, batch.ndata["feat"]).view(*graphs.shape, -1)
    # Cross-entropy on (0, z) is binary cross-entropy on z.
    return nn.functional.pad(logits, (1, 0)) if logits.shape[2] == 1 else logits


@torch.no_grad()
def _evaluate(model: nn.Module, data: Batch, graphs: np.ndarray) -> Tensor:
    model.eval()
    pieces = np.array_split(graphs, math.ceil(graphs.shape[1] / _EVALUATION_BATCH), axis=1)
    return torch.cat([_logits(model, data, piece) for piece in pieces], dim=1)


def _losses(logits: Tensor, labels: np.ndarray) -> Tensor:
    targets = torch.from_numpy(labels.ravel()).to(logits.device)
    losses = nn.functional.cross_entropy(logits.flatten(0, 1), targets, reduction="none")
    return losses.view(labels.shape)
