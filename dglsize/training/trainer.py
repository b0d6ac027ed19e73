"""Train several runs of one model at once, each as if alone.

Within an epoch nothing is read back from the device. Between epochs, one copy brings the scores
that decide which runs go on, and a few send the next epoch's batch order.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from dglsize.nn.packed import Packed, Step
from dglsize.training.loss import cross_entropy, with_all_classes
from dglsize.training.stack import Stack
from dglsize.training.stopping import History, Schedule, Stopper

_EVALUATION_BATCH = 64


def fit(
    models: Sequence[nn.Module],
    seeds: Sequence[int],
    data: Packed,
    labels: np.ndarray,
    train: Sequence[np.ndarray],
    val: Sequence[np.ndarray],
    schedule: Schedule,
    on_epoch: Callable[[int], None] | None = None,
) -> list[History]:
    """Train the models, and leave each with the weights of its best epoch.

    Each has its own batch order and dropout, drawn from its seed, and its own early stop. `train`
    and `val` index the graphs of `data` for each run; `train` may repeat some. All runs must have
    the same `step_counts`.
    """
    stack, targets = Stack(models, schedule.learning_rate), torch.tensor(labels).to(data.device)
    stoppers = [Stopper(schedule) for _ in models]
    shufflers = [np.random.default_rng(seed) for seed in seeds]
    streams = [np.random.default_rng([seed, 1]) for seed in seeds]
    active, orders = list(range(len(models))), dict[int, np.ndarray]()
    while active:
        if schedule.reshuffle or not orders:
            orders = {run: shufflers[run].permutation(train[run]) for run in active}
        steps = _steps([orders[run] for run in active], schedule.batch_size)
        keys = np.column_stack([streams[run].integers(2**32, size=len(steps)) for run in active])
        scores = train_epoch(stack, data, targets, steps, torch.from_numpy(keys).to(data.device))
        if schedule.stop_on == "val_loss":
            scores[:, 0] = validate(stack.model, data, targets, [val[run] for run in active])
        for row, (run, (loss, correct)) in enumerate(zip(active, scores.tolist(), strict=True)):
            if stoppers[run].is_best(loss, correct / len(train[run])):
                stack.copy_to(row, models[run])
        if on_epoch:
            on_epoch(stoppers[active[0]].history.epochs)
        going_on = [row for row, run in enumerate(active) if not stoppers[run].done]
        if 0 < len(going_on) < len(active):
            stack.keep(np.array(going_on))
        active = [active[row] for row in going_on]
    return [stopper.history for stopper in stoppers]


def step_counts(train: np.ndarray, val: np.ndarray, schedule: Schedule) -> tuple[int, int]:
    """A run's batches of training and of validation in an epoch."""
    return math.ceil(len(train) / schedule.batch_size), math.ceil(len(val) / _EVALUATION_BATCH)


def train_epoch(
    stack: Stack, data: Packed, targets: Tensor, steps: Sequence[Step], keys: Tensor
) -> Tensor:
    """Take the steps. Returns [runs, 2]: the sum of the losses, and the right predictions."""
    stack.model.train()
    scores = []
    for (batch, graphs), key in zip(data.batches(steps), keys, strict=True):
        batch.noise = key
        logits = stack.model(batch, batch.ndata["feat"])
        score, gradient = cross_entropy(logits, targets, graphs, batch.graph_runs)
        scores.append(score)
        stack.step(logits, gradient)
    return torch.stack(scores).cumsum(0)[-1]  # in order, however many runs there are


@torch.no_grad()
def validate(model: nn.Module, data: Packed, targets: Tensor, val: Sequence[np.ndarray]) -> Tensor:
    """Each run's mean loss on its graphs."""
    model.eval()
    sums, counts = [], []
    for batch, graphs in data.batches(_steps(val, _EVALUATION_BATCH)):
        logits = model(batch, batch.ndata["feat"])
        sums.append(cross_entropy(logits, targets, graphs, batch.graph_runs)[0][:, 0])
        counts.append(batch.graph_runs.counts)
    return sum(sums[1:], sums[0]) / sum(counts[1:], counts[0])


@torch.no_grad()
def predict(model: nn.Module, data: Packed, graphs: np.ndarray) -> np.ndarray:
    """Class probabilities [graphs, classes], in float64 so that confident ones do not tie."""
    model.eval()
    batches = data.batches(_steps([graphs], _EVALUATION_BATCH))
    logits = torch.cat([model(batch, batch.ndata["feat"]) for batch, _ in batches])
    return with_all_classes(logits).cpu().double().softmax(dim=1).numpy()


def _steps(graphs_by_run: Sequence[np.ndarray], size: int) -> list[Step]:
    starts = range(0, len(graphs_by_run[0]), size)
    return [[graphs[start : start + size] for graphs in graphs_by_run] for start in starts]
