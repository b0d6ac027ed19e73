"""Adam on one flat vector, without the bookkeeping that makes `torch.optim` slow on small ones."""

import math

from torch import Tensor

from dglsize.nn import dispatch

_DECAYS, _EPSILON = (0.9, 0.999), 1e-8


def update(values: Tensor, grad: Tensor, moments: Tensor, step: int, learning_rate: float) -> None:
    """Step number `step`, from 1, in place. `moments` holds the first and the second as rows."""
    correction = math.sqrt(1 - _DECAYS[1] ** step)
    step_size = learning_rate * correction / (1 - _DECAYS[0] ** step)
    if dispatch.has_kernel(values):
        arrays = values.numpy(), grad.numpy(), moments.numpy()
        dispatch.compiled("optimization").adam(*arrays, _DECAYS, step_size, _EPSILON * correction)
        return
    mean = moments[0].lerp_(grad, 1 - _DECAYS[0])
    square = moments[1].lerp_(grad * grad, 1 - _DECAYS[1])
    values.addcdiv_(mean, square.sqrt().add_(_EPSILON * correction), value=-step_size)
