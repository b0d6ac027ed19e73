"""One model on one split, and all that determines its runs."""

import hashlib
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from dglsize.data import Dataset, Split
from dglsize.studies import store
from dglsize.studies.protocol import upsample
from dglsize.studies.strategies import BackboneChoice, BuiltInStrategy, Strategy
from dglsize.training.stopping import Schedule


@dataclass(frozen=True, eq=False)
class Cell:
    """A cell of a results table, which the seeds fill."""

    dataset: Dataset
    split: Split
    backbone: BackboneChoice
    strategy: Strategy
    schedule: Schedule
    device: torch.device
    upsampled: bool = True

    @property
    def built_in(self) -> bool:
        """Users' code cannot be stacked, nor its runs reused: a change to it would go unseen."""
        return isinstance(self.backbone, str) and isinstance(self.strategy, BuiltInStrategy)

    @property
    def backbone_name(self) -> str:
        named = isinstance(self.backbone, str)
        return str(self.backbone) if named else getattr(self.backbone, "__name__", "own")

    @cached_property
    def epoch(self) -> np.ndarray:
        train = self.split["train"]
        return upsample(self.dataset, train) if self.upsampled else train

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that determines a run, but for its seed."""
        schedule = asdict(self.schedule)
        return {
            "dataset": self.dataset.name,
            "split": self.split.name,
            "backbone": self.backbone_name,
            **self.strategy.settings(),
            "max_epochs": schedule.pop("epochs"),
            **schedule,
            "device": self.device.type,
            "features": self.dataset.features,
            "classes": list(self.dataset.classes),
            "data_checksum": self.dataset.checksum,
            "split_checksum": self.split.checksum,
            "epoch_checksum": hashlib.sha256(self.epoch.tobytes()).hexdigest(),
            "method_checksum": store.method_checksum(),
        }

    def __str__(self) -> str:
        return "{dataset} {backbone}+{strategy}".format(**self.settings)


Planned = tuple[Cell, int]  # a cell and a seed
