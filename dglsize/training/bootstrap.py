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

    def __init__(self, labels: np.ndarray, runs: int, seed: int, draws: int | None = None) -> None:
        rng = np.random.default_rng([seed, 4])
        draws = draws or int(np.clip(_MOST_WEIGHTS // len(labels), 200, 2000))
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

    def mcc(self, predictions: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Matthews correlation; 0 if every call is the same."""
        return self._mean_over_runs(self._mcc, predictions, among)

    def f1(self, predictions: np.ndarray, among: np.ndarray) -> np.ndarray:
        """F1 of class 1; with more than two classes, the mean over those present."""
        return self._mean_over_runs(self._f1, predictions, among)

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

    def _tallies(self, probabilities: np.ndarray, graphs: np.ndarray) -> np.ndarray:
        """[3, classes, draws]: the weight of each class's members, calls and right calls."""
        classes = np.arange(probabilities.shape[1])[:, None]
        members, calls = self.labels[graphs] == classes, probabilities[graphs].argmax(1) == classes
        return np.array([members, calls, members & calls], float) @ self._graph_weights[graphs]

    def _balanced_accuracy(self, probabilities: np.ndarray, graphs: np.ndarray) -> np.ndarray:
        members, _, right = self._tallies(probabilities, graphs)[:, np.unique(self.labels[graphs])]
        return np.mean(right / members, axis=0)

    def _f1(self, probabilities: np.ndarray, graphs: np.ndarray) -> np.ndarray:
        scored = [1] if probabilities.shape[1] == 2 else np.unique(self.labels[graphs])
        members, calls, right = self._tallies(probabilities, graphs)[:, scored]
        return np.mean(2 * right / (members + calls), axis=0)

    def _mcc(self, probabilities: np.ndarray, graphs: np.ndarray) -> np.ndarray:
        tallies = self._tallies(probabilities, graphs)
        members, calls, right = tallies / tallies[0].sum(axis=0)
        if np.count_nonzero(calls[:, 0]) < 2:
            return np.zeros(calls.shape[1])
        spread = (1 - np.sum(members**2, axis=0)) * (1 - np.sum(calls**2, axis=0))
        return np.sum(right - members * calls, axis=0) / np.sqrt(spread)


def estimate(draws: np.ndarray) -> Estimate:
    """The score, its 95% interval, and the lower end of its 99% interval."""
    values = draws[0], *np.percentile(draws[1:], [2.5, 97.5, 0.5])
    keys = "value", "low", "high", "low_99"
    return {key: round(float(value), 6) for key, value in zip(keys, values, strict=True)}
