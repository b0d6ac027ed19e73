"""Scores with intervals, paired across models by resampling the same graphs and runs."""

from collections.abc import Callable

import numpy as np

Estimate = dict[str, float]
Score = Callable[[np.ndarray, np.ndarray], np.ndarray]
_MOST_WEIGHTS = 10**7


class Bootstrap:
    """A Bayesian bootstrap: random weights in place of resampling, so no class ever drops out.

    Predictions are probabilities [runs, graphs, classes], NaN where a run did not hold a graph
    out. A score is the mean over the runs, as an array of draws whose first is the score itself.
    Draws of one Bootstrap can be subtracted, which pairs them.
    """

    def __init__(self, labels: np.ndarray, runs: int, seed: int) -> None:
        rng = np.random.default_rng([seed, 4])
        draws = int(np.clip(_MOST_WEIGHTS // len(labels), 200, 2000))
        self.labels = labels
        self._graph_weights = rng.standard_exponential((len(labels), draws + 1), np.float32)
        self._run_weights = rng.standard_exponential((runs, draws + 1))
        self._graph_weights[:, 0] = self._run_weights[:, 0] = 1

    def auc(self, predictions: np.ndarray, among: np.ndarray) -> np.ndarray:
        """ROC AUC; with more than two classes, the mean of each against the rest."""
        return self._mean_over_runs(self._auc, predictions, among)

    def balanced_accuracy(self, predictions: np.ndarray, among: np.ndarray) -> np.ndarray:
        """The share of right calls within a class, averaged over the classes."""
        return self._mean_over_runs(self._balanced_accuracy, predictions, among)

    def _mean_over_runs(
        self, score: Score, predictions: np.ndarray, among: np.ndarray
    ) -> np.ndarray:
        held_out = among & ~np.isnan(predictions[:, :, 0])
        usable = [run for run, mask in enumerate(held_out) if len(np.unique(self.labels[mask])) > 1]
        if not usable:
            return np.full(self._run_weights.shape[1], np.nan)
        scores = [score(predictions[run], np.flatnonzero(held_out[run])) for run in usable]
        # Where each graph has one run, resampling the graphs already covers the runs' spread.
        shared = held_out.sum(axis=0).max() > 1
        return np.average(scores, axis=0, weights=self._run_weights[usable] if shared else None)

    def _auc(self, probabilities: np.ndarray, graphs: np.ndarray) -> np.ndarray:
        areas = []
        for label in [1] if probabilities.shape[1] == 2 else np.unique(self.labels[graphs]):
            values, inside = probabilities[:, label], self.labels[graphs] == label
            members, others = graphs[inside], graphs[~inside]
            others = others[np.argsort(values[others])]
            below = np.zeros((len(others) + 1, self._graph_weights.shape[1]))
            np.cumsum(self._graph_weights[others], axis=0, out=below[1:], dtype=float)
            lower, upper = (
                np.searchsorted(values[others], values[members], side) for side in ("left", "right")
            )
            beaten = (below[lower] + below[upper]) / 2 / below[-1]  # a tie counts half
            areas.append(np.average(beaten, axis=0, weights=self._graph_weights[members]))
        return np.mean(areas, axis=0)

    def _balanced_accuracy(self, probabilities: np.ndarray, graphs: np.ndarray) -> np.ndarray:
        recalls = []
        for label in np.unique(self.labels[graphs]):
            members = graphs[self.labels[graphs] == label]
            weights = self._graph_weights[members].astype(float)
            recalls.append(
                (probabilities[members].argmax(axis=1) == label) @ weights / weights.sum(axis=0)
            )
        return np.mean(recalls, axis=0)


def estimate(draws: np.ndarray) -> Estimate:
    """The score, its 95% interval, and the lower end of its 99% interval."""
    values = draws[0], *np.percentile(draws[1:], [2.5, 97.5, 0.5])
    keys = "value", "low", "high", "low_99"
    return {key: round(float(value), 6) for key, value in zip(keys, values, strict=True)}
