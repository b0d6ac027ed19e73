"""When a run stops, and which of its epochs it keeps."""

import math
from dataclasses import dataclass
from numbers import Real

from dglsize.errors import InputError, choose, whole_number


@dataclass(frozen=True)
class Schedule:
    """Adam, and a rule for stopping early.

    Attributes:
        stop_on: "val_loss" keeps the epoch of least validation loss, and stops `patience` epochs
            after it. "train_accuracy" keeps the epoch of best running accuracy, and stops once
            that has fallen `patience` times in a row, or is perfect.
        reshuffle: False keeps the first epoch's batches for all epochs.
    """

    epochs: int = 200
    patience: int = 50
    batch_size: int = 30
    learning_rate: float = 1e-3
    stop_on: str = "val_loss"
    reshuffle: bool = True

    def __post_init__(self) -> None:
        for name in ("epochs", "patience", "batch_size"):
            object.__setattr__(self, name, whole_number(getattr(self, name), name))
        if not isinstance(self.learning_rate, Real) or not 0 < self.learning_rate < math.inf:
            raise InputError(f"learning_rate must be above 0, not {self.learning_rate!r}.")
        choose(self.stop_on, ["val_loss", "train_accuracy"], "rule for stopping")


@dataclass
class History:
    """How a run went, with the scores of its best epoch. A diverged run stops at once."""

    epochs: int = 0
    best_epoch: int = 0
    val_loss: float = math.inf
    train_accuracy: float = 0.0
    diverged: bool = False


class Stopper:
    """Follows one run from epoch to epoch."""

    def __init__(self, schedule: Schedule) -> None:
        self.history, self.done = History(), False
        self._schedule, self._falls, self._last_accuracy = schedule, 0, 0.0

    def is_best(self, loss: float, accuracy: float) -> bool:
        """Note an epoch. `loss` is the validation loss, or without validation the training loss."""
        history, patience = self.history, self._schedule.patience
        history.epochs += 1
        history.diverged = not math.isfinite(loss)
        if self._schedule.stop_on == "val_loss":
            if best := loss < history.val_loss:
                history.val_loss = loss
            self.done = not best and history.epochs - history.best_epoch >= patience
        else:
            best = not history.diverged and (
                history.epochs == 1 or accuracy > history.train_accuracy
            )
            self._falls = self._falls + 1 if accuracy < self._last_accuracy else 0
            self._last_accuracy, self.done = accuracy, self._falls >= patience or accuracy == 1
        if best:
            history.best_epoch, history.train_accuracy = history.epochs, accuracy
        self.done |= history.diverged or history.epochs == self._schedule.epochs
        return best
