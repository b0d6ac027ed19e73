"""Train the audit's models, and score them by size and against each other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import softmax

from dglsize.auditing import cohort
from dglsize.data import Dataset, Split
from dglsize.errors import InputError
from dglsize.studies.cell import Cell
from dglsize.studies.controls import control_probabilities
from dglsize.studies.robust import run_all
from dglsize.studies.strategies import ROBUST
from dglsize.studies.workers import Workers
from dglsize.training.bootstrap import Bootstrap, estimate
from dglsize.transforms import LocalCloseness

_LEAST_PER_CLASS_IN_A_BIN = 5


class Experiment:
    """Every model's held-out predictions on a cohort.

    Attributes:
        models: by strategy, trained on the source side; "none" is the plain model.
        controls: by name, fitted on the same folds.
        random: the plain model's, trained on as many graphs of every size.
    """

    def __init__(
        self,
        dataset: Dataset,
        is_source: np.ndarray,
        cells: Sequence[Cell],
        workers: Workers,
        seed: int,
    ) -> None:
        self.dataset, self.source, self.target, self.seed = dataset, is_source, ~is_source, seed
        self.folds = cohort.size_folds(dataset.labels, is_source, seed)
        random_folds = cohort.random_folds(dataset.labels, self.folds[0], seed)
        arms = [(cells[0], random_folds), *((cell, self.folds) for cell in cells)]
        runs = [
            (replace(cell, dataset=dataset, split=split), cohort.FOLDS * seed + fold)
            for cell, folds in arms
            for fold, split in enumerate(folds)
        ]
        records = run_all(runs, workers)
        by_arm = [records[i : i + cohort.FOLDS] for i in range(0, len(records), cohort.FOLDS)]
        self.random, *trained = (
            self._held_out(folds, [record["tests"]["test"]["probabilities"] for record in arm])
            for (_, folds), arm in zip(arms, by_arm, strict=True)
        )
        self.models = dict(zip((cell.strategy.name for cell in cells), trained, strict=True))
        if np.isnan(self.models["none"]).all():
            raise InputError("Training diverged at once. Are the node features very large?")
        self._sia = [
            record
            for record in records
            if record["settings"]["strategy"] == "sia" and "attention" in record
        ]
        fitted = [control_probabilities(dataset, fold) for fold in self.folds]
        self.controls = {
            name: self._held_out(
                self.folds,
                [each[name][fold["test"]] for each, fold in zip(fitted, self.folds, strict=True)],
            )
            for name in fitted[0]
        }
        self.bootstrap = Bootstrap(dataset.labels, cohort.FOLDS, seed)

    def _held_out(self, folds: Sequence[Split], probabilities: Sequence[Any]) -> np.ndarray:
        predictions = np.full((len(folds), len(self.dataset), len(self.dataset.classes)), np.nan)
        for run, fold, values in zip(predictions, folds, probabilities, strict=True):
            run[fold["test"]] = np.nan if values is None else values
        return predictions

    def performance(self) -> dict[str, Any]:
        """The plain model on either side, beside the random split and size alone."""
        plain, by_size, auc = self.models["none"], self.controls["size_only"], self.bootstrap.auc
        result: dict[str, Any] = {"training_graphs": len(self.folds[0]["train"])}
        for name, score in {
            "auc": auc,
            "balanced_accuracy": self.bootstrap.balanced_accuracy,
        }.items():
            source, target = score(plain, self.source), score(plain, self.target)
            random = score(self.random, self.target)
            draws = {"source": source, "target": target, "drop": source - target}
            draws |= {"random_split": random, "random_split_gain": random - target}
            result[name] = {key: estimate(value) for key, value in draws.items()}
        size_alone = auc(by_size, self.source)
        result["size_alone"] = estimate(size_alone)
        result["gain_over_size_alone"] = estimate(auc(plain, self.source) - size_alone)
        bins = [*self._bins(self.source, 2), *self._bins(self.target, 3)]
        bins.sort(key=lambda among: self.dataset.sizes[among].min())
        result["by_size"] = [self._score_bin(among) for among in bins]
        # A fall at the far end can hide in the mean of the whole side.
        far = bins[0] if self.target[bins[0]].all() else bins[-1]
        drop = auc(plain, self.source) - auc(plain, self._if_enough(far))
        result["farthest"] = self._score_bin(far) | {"drop": estimate(drop)}
        return result

    def _bins(self, side: np.ndarray, most: int) -> list[np.ndarray]:
        """Masks that divide a side by size, into about equal parts of 60 graphs or more."""
        sizes, count = self.dataset.sizes, np.clip(side.sum() // 60, 1, most)
        tops = np.unique(np.quantile(sizes[side], np.arange(1, count + 1) / count, method="lower"))
        return [side & (low < sizes) & (sizes <= high) for low, high in pairwise([0, *tops])]

    def _if_enough(self, among: np.ndarray) -> np.ndarray:
        """The mask, or an empty one if it has too few graphs of two classes for a score."""
        counts = np.bincount(self.dataset.labels[among])
        return among & (np.count_nonzero(counts >= _LEAST_PER_CLASS_IN_A_BIN) > 1)

    def _score_bin(self, among: np.ndarray) -> dict[str, Any]:
        sizes, scored = self.dataset.sizes[among], self._if_enough(among)
        return {
            "side": "source" if self.source[among].all() else "target",
            "min_nodes": int(sizes.min()),
            "max_nodes": int(sizes.max()),
            "classes": self.dataset.class_counts(among),
            "auc": estimate(self.bootstrap.auc(self.models["none"], scored)),
            "random_split_auc": estimate(self.bootstrap.auc(self.random, scored)),
        }

    def remedies(self) -> tuple[list[dict[str, Any]], str]:
        """Every model and control, and the model to recommend.

        One half of the target side chooses. Every score with an interval is from the other half,
        so that none is flattered by the choice.
        """
        choosing, reporting = cohort.halves(self.dataset.labels, self.target, self.seed)
        plain = self.bootstrap.auc(self.models["none"], reporting)
        rows: list[dict[str, Any]] = []
        for name, predictions in [*self.models.items(), *self.controls.items()]:
            auc = self.bootstrap.auc(predictions, reporting)
            rows.append(
                {
                    "name": name,
                    "control": len(rows) >= len(self.models),
                    "selection_auc": round(float(self.bootstrap.auc(predictions, choosing)[0]), 6),
                    "auc": estimate(auc),
                    "gain": estimate(auc - plain),
                    "balanced_accuracy": estimate(
                        self.bootstrap.balanced_accuracy(predictions, reporting)
                    ),
                }
            )
        return rows, self._chosen(choosing)

    def _chosen(self, choosing: np.ndarray) -> str:
        """The model of highest AUC; or robust, if that helps and is not clearly worse."""
        auc = {name: self.bootstrap.auc(each, choosing) for name, each in self.models.items()}
        best = list(auc)[np.nanargmax([draws[0].round(6) for draws in auc.values()])]
        supported = ROBUST in auc and auc[ROBUST][0] > auc["none"][0]
        return ROBUST if supported and estimate(auc[best] - auc[ROBUST])["low"] <= 0 else best

    def worst(self, count: int) -> list[tuple[int, np.ndarray]]:
        """The target graphs that the plain model gets most wrong, with their mean probabilities."""
        graphs = np.flatnonzero(self.target)
        mean = np.nanmean(self.models["none"][:, graphs], axis=0)
        right = mean[np.arange(len(graphs)), self.dataset.labels[graphs]]
        wrong = mean.argmax(axis=1) != self.dataset.labels[graphs]
        order = [index for index in np.argsort(right, kind="stable") if wrong[index]]
        return [(int(graphs[index]), mean[index]) for index in order[:count]]

    def attention(self) -> list[tuple[int, np.ndarray]]:
        """For three target graphs of different sizes, SIA's weight on each node, over its runs."""
        if not self._sia:
            return []
        graphs = np.flatnonzero(self.target)
        graphs = graphs[np.argsort(self.dataset.sizes[graphs], kind="stable")]
        closeness, shown = LocalCloseness(self._sia[0]["settings"]["hops"]), []
        for graph in graphs[(np.array([0.25, 0.5, 0.75]) * len(graphs)).astype(int)].tolist():
            structure = closeness(self.dataset[graph][0]).ndata["closeness"].numpy()
            scores = structure @ np.array([record["attention"] for record in self._sia]).T
            shown.append((graph, len(scores) * softmax(scores, axis=0).mean(axis=1)))
        return shown
