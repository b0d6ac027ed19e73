"""Several runs of one architecture as one model and one optimiser."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from dglsize.training import adam

# With no scalar tail after the last SIMD vector, Adam rounds all elements alike.
_VECTOR_LENGTH = 64


class Stack:
    """A model whose parameters have a leading axis of runs, and are views of one flat vector.

    Adam acts element by element, so one update of that vector updates each run as if alone.
    """

    def __init__(self, models: Sequence[nn.Module], learning_rate: float) -> None:
        self.model = copy.deepcopy(models[0])
        self._shapes = [parameter.shape for parameter in _trainable(self.model)]
        self._learning_rate = learning_rate
        by_parameter = zip(*map(_trainable, models), strict=True)
        self._bind(_flatten([torch.stack(runs).detach() for runs in by_parameter]), len(models))
        self._moments, self._steps = self._values.new_zeros(2, len(self._values)), 0

    def step(self, logits: Tensor, gradient: Tensor) -> None:
        """One Adam step, from the model's output and the loss's gradient there."""
        self._gradients.zero_()
        logits.backward(gradient)
        self._steps += 1
        adam.update(self._values, self._gradients, self._moments, self._steps, self._learning_rate)

    def copy_to(self, run: int, model: nn.Module) -> None:
        """Give a lone model the current state of one run."""
        with torch.no_grad():
            for target, source in zip(_trainable(model), self._views(self._values), strict=True):
                target.copy_(source[run])
            for buffer, current in zip(model.buffers(), self.model.buffers(), strict=True):
                buffer.copy_(current)

    def keep(self, runs: np.ndarray) -> None:
        """Drop all other runs."""

        def kept(flat: Tensor) -> Tensor:
            return _flatten([view[runs.tolist()] for view in self._views(flat)])

        self._moments = torch.stack([kept(moment) for moment in self._moments])
        self._bind(kept(self._values), len(runs))

    def _bind(self, values: Tensor, runs: int) -> None:
        self._values, self._runs = values, runs
        self._gradients = torch.zeros_like(values)
        views = self._views(values), self._views(self._gradients)
        fresh = {}
        for old, value, gradient in zip(_trainable(self.model), *views, strict=True):
            # A lone run keeps its own shapes, which is how users' modules share this trainer.
            fresh[id(old)] = nn.Parameter(value.squeeze(0))
            fresh[id(old)].grad = gradient.squeeze(0)
        for module in self.model.modules():
            for name, old in list(module.named_parameters(recurse=False, remove_duplicate=False)):
                setattr(module, name, fresh.get(id(old), old))

    def _views(self, flat: Tensor) -> list[Tensor]:
        sizes = [self._runs * shape.numel() for shape in self._shapes]
        parts = zip(flat[: sum(sizes)].split(sizes), self._shapes, strict=True)
        return [part.view(self._runs, *shape) for part, shape in parts]


def _flatten(tensors: list[Tensor]) -> Tensor:
    flat = torch.cat([tensor.flatten() for tensor in tensors])
    return nn.functional.pad(flat, (0, -len(flat) % _VECTOR_LENGTH))


def _trainable(model: nn.Module) -> list[nn.Parameter]:
    return [parameter for parameter in model.parameters() if parameter.requires_grad]
