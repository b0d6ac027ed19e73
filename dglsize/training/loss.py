"""Cross-entropy with its gradient in closed form, which spares a step a dozen operators."""

import torch
from torch import Tensor
from torch.nn import functional

from dglsize.nn import dispatch, ops
from dglsize.nn.segments import Segments


def with_all_classes(logits: Tensor) -> Tensor:
    """One logit z stands for (0, z), on which cross-entropy is binary cross-entropy on z."""
    return functional.pad(logits, (1, 0)) if logits.shape[1] == 1 else logits


def cross_entropy(
    logits: Tensor, labels: Tensor, graphs: Tensor, runs: Segments
) -> tuple[Tensor, Tensor]:
    """For logits of the graphs with these indices: scores, and the gradient of each run's mean.

    The scores are [runs, 2], in float64: the sum of the losses, and the right predictions.
    """
    if dispatch.has_kernel(logits):
        arrays = logits.numpy(force=True), labels.numpy(), graphs.numpy(), runs.on_host
        scores, gradient = dispatch.compiled("optimization").cross_entropy(*arrays)
        return torch.from_numpy(scores), torch.from_numpy(gradient)
    logs = with_all_classes(logits.detach()).double().log_softmax(1)
    wanted = labels.index_select(0, graphs).unsqueeze(1)
    both = torch.cat([-logs.gather(1, wanted), logs.argmax(1, keepdim=True) == wanted], 1)
    errors = logs.exp().scatter_add(1, wanted, -torch.ones_like(logs))[:, -logits.shape[1] :]
    gradient = errors / runs.sizes.index_select(0, runs.owner)
    return ops.segment_sum(both, runs), gradient.to(logits.dtype)
