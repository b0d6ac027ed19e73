"""The loops behind `training.loss` and `training.adam`."""

import numpy as np
from numpy import ndarray

from dglsize.nn.cpu.simd import compiled


@compiled
def cross_entropy(
    logits: ndarray, labels: ndarray, graphs: ndarray, counts: ndarray
) -> tuple[ndarray, ndarray]:
    scores, gradient = np.zeros((len(counts), 2)), np.empty_like(logits)
    implied, start = int(logits.shape[1] == 1), 0  # a first logit of 0
    row = np.zeros(logits.shape[1] + implied)
    for run, count in enumerate(counts):
        for i in range(start, start + count):
            label, best, powers = labels[graphs[i]], 0, 0.0
            for c in range(implied, len(row)):
                row[c] = logits[i, c - implied]
                best = c if row[c] > row[best] else best
            for logit in row:
                powers += np.exp(logit - row[best])
            log_sum = row[best] + np.log(powers)
            for c in range(implied, len(row)):
                gradient[i, c - implied] = (np.exp(row[c] - log_sum) - (c == label)) / count
            scores[run, 0] += log_sum - row[label]
            scores[run, 1] += best == label
        start += count
    return scores, gradient


@compiled
def adam(
    values: ndarray,
    grad: ndarray,
    moments: ndarray,
    decays: tuple[float, float],
    step_size: float,
    epsilon: float,
) -> None:
    number, mean, square = values.dtype.type, moments[0], moments[1]
    fresh, fresh_square = number(1 - decays[0]), number(1 - decays[1])
    for k in range(len(values)):
        mean[k] += fresh * (grad[k] - mean[k])
        square[k] += fresh_square * (grad[k] * grad[k] - square[k])
        values[k] -= number(step_size) * mean[k] / (np.sqrt(square[k]) + number(epsilon))
