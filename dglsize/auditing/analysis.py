"""An audit's parts, each computed when first asked for."""

import json
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from IPython.display import HTML
from sklearn.linear_model import LogisticRegression

import dglsize
from dglsize.auditing import page
from dglsize.auditing.cohort import LEAST_PER_CLASS, Cohort, draw_cohort, median_cutoff
from dglsize.auditing.experiment import Experiment
from dglsize.auditing.verdict import Words, advise, judge
from dglsize.data import Split, load
from dglsize.data.dataset import subset
from dglsize.data.duplicates import compound_groups, conflicting, count_duplicates, representatives
from dglsize.data.features import ATOMS
from dglsize.data.loading import Data
from dglsize.errors import InputError, choose, whole_number
from dglsize.shift import size_shift
from dglsize.storage import atomic_write
from dglsize.studies.strategies import ROBUST, BackboneChoice, Strategy
from dglsize.studies.study import plan
from dglsize.studies.workers import Workers
from dglsize.training.bootstrap import Bootstrap, Estimate, estimate
from dglsize.training.hardware import parse_device
from dglsize.training.stopping import Schedule

FORMAT_VERSION = 1
DIRECTIONS = {"small-to-large": ("small", "large"), "large-to-small": ("large", "small")}
_STATISTICS = ("degree", "closeness_2", "closeness_3", "closeness", "eigenvalue")
_WORST_SHOWN = 6


def audit(data: Data, *, out: str | Path | None = None, **options: Any) -> "Audit":
    """Audit a dataset. The options are `Audit`'s; with `out`, the report is written there."""
    result = Audit(data, **options)
    if out is None:
        result.results  # noqa: B018
    else:
        result.save(out)
    return result


class Audit:
    """Does a model trained on one side of a size cut-off hold on the other, and what helps?

    `results` holds everything, as `audit.json` does, and `save` writes the report.

    Args:
        data: a dataset, or what `dglsize.load` takes.
        cutoff: the most nodes that a small graph has; by default it halves the dataset.
        direction: "small-to-large" or "large-to-small".
        backbone: a name or your own module, as in `dglsize.train`.
        remedies: the strategies to compare with the plain model; by default robust, sia,
            sia_subgraph and, for a built-in backbone, sagpool.
        max_graphs: a larger dataset is subsampled.
        seed: of the sample, the folds, the models and the intervals.
        epochs, patience, device, jobs, scheduler: as in `dglsize.train`.
        **reading: options of `dglsize.load`.
    """

    def __init__(
        self,
        data: Data,
        *,
        cutoff: int | None = None,
        direction: str = "small-to-large",
        backbone: BackboneChoice = "gcn",
        remedies: Sequence[str | Strategy] | None = None,
        max_graphs: int = 4000,
        seed: int = 0,
        epochs: int = 200,
        patience: int = 50,
        device: str = "cpu",
        jobs: int | None = None,
        scheduler: Any = None,
        **reading: Any,
    ) -> None:
        self._direction = choose(direction, DIRECTIONS, "direction")
        self._cutoff = None if cutoff is None else whole_number(cutoff, "cutoff")
        self._max_graphs = whole_number(max_graphs, "max_graphs")
        self._seed = whole_number(seed, "seed", least=0)
        self._workers = Workers(jobs, scheduler)
        self._workers.check(parse_device(device))
        schedule = Schedule(epochs, patience)
        self._source, self._reading = data, reading
        self._dataset = dataset = load(data, **reading)
        if len(dataset.classes) < 2:
            raise InputError(
                f"An audit needs two classes, but every label is {dataset.classes[0]}."
            )
        if cutoff is not None and not dataset.sizes.min() <= cutoff < dataset.sizes.max():
            raise InputError(
                f"A cut-off of {cutoff} leaves one side empty: the sizes run from "
                f"{dataset.sizes.min()} to {dataset.sizes.max()} nodes."
            )
        if remedies is None:
            remedies = [ROBUST, "sia", "sia_subgraph", *["sagpool"] * isinstance(backbone, str)]
        strategies = ["none", *([remedies] if isinstance(remedies, str | Strategy) else remedies)]
        self._cells = plan(dataset, Split("", {}), [backbone], strategies, schedule, device)
        if len({cell.strategy.name for cell in self._cells}) < len(self._cells):
            raise InputError("Each remedy needs a name of its own.")
        things = ("molecules", "atoms") if dataset.features == ATOMS else ("graphs", "nodes")
        self._words = Words(*things, *DIRECTIONS[self._direction])

    @cached_property
    def results(self) -> dict[str, Any]:
        """Every number and sentence of the report. An undefined number is None."""
        parts = "verdict", "data", "shift", "performance", "remedies", "worst", "settings"
        results = {"version": FORMAT_VERSION} | {part: self._part(part) for part in parts}
        return json.loads(json.dumps(results), parse_constant=lambda _: None)

    def show(self, section: str) -> HTML:
        """For a notebook: the verdict, data, shift, performance, remedies or examples."""
        return HTML(page.render(self._view(), choose(section, page.SECTIONS, "section")))

    def save(self, out: str | Path) -> Path:
        """Write `report.html` and `audit.json` to a folder. Returns the page's path."""
        report, numbers = (Path(out).expanduser() / name for name in ("report.html", "audit.json"))
        report.parent.mkdir(parents=True, exist_ok=True)  # fails before the training, if at all
        # With "<" escaped, a name stays text even if the JSON is pasted into a page.
        document = json.dumps(self.results, indent=2).replace("<", "\\u003c")
        for path, text in {report: page.render(self._view()), numbers: document}.items():
            with atomic_write(path) as file:
                file.write(text.encode())
        return report

    def _part(self, name: str) -> Any:
        return getattr(self, f"_{name}")

    def _view(self) -> page.View:
        return page.View(self._part, self._words, self._dataset)

    @cached_property
    def _groups(self) -> list[list[int]]:
        return compound_groups(self._dataset)

    @cached_property
    def _distinct(self) -> np.ndarray:
        """One graph for each compound, since a repeat in a test would flatter the model."""
        distinct = representatives(self._dataset, self._groups)
        if not len(distinct):
            raise InputError(
                f"All {self._words.things} are duplicates with conflicting labels, so no "
                "model could tell the classes apart."
            )
        return distinct

    @cached_property
    def _largest_small(self) -> int:
        return self._cutoff or median_cutoff(self._dataset.sizes[self._distinct])

    @cached_property
    def _cohort(self) -> Cohort:
        is_source = (self._dataset.sizes <= self._largest_small) == (self._words.source == "small")
        return draw_cohort(self._dataset, self._distinct, is_source, self._max_graphs, self._seed)

    @cached_property
    def _experiment(self) -> Experiment | None:
        dataset, is_source = self._cohort.dataset, self._cohort.is_source
        return (
            Experiment(dataset, is_source, self._cells, self._workers, self._seed)
            if dataset
            else None
        )

    @cached_property
    def _data(self) -> dict[str, Any]:
        dataset, by_class = self._dataset, []
        for label, name in enumerate(dataset.classes):
            sizes = dataset.sizes[dataset.labels == label]
            small = int((sizes <= self._largest_small).sum())
            by_class.append(
                {"label": name, "small": small, "large": len(sizes) - small}
                | {
                    "min": int(sizes.min()),
                    "median": float(np.median(sizes)),
                    "max": int(sizes.max()),
                }
            )
        conflicts, rows = conflicting(dataset, self._groups), dataset.rows
        return (
            dataset.describe()
            | count_duplicates(dataset, self._groups)
            | {
                "conflicting_rows": [rows[group].tolist() for group in conflicts],
                "distinct": len(self._distinct),
                "used": len(self._cohort.origin) if self._cohort.dataset else 0,
                "cutoff": self._largest_small,
                "sizes_by_class": by_class,
                "size_alone_auc": self._size_alone(),
                "notes": self._cohort.notes,
            }
        )

    def _size_alone(self) -> Estimate:
        """The AUC of a logistic regression on log size, over all distinct graphs."""
        labels = np.unique(self._dataset.labels[self._distinct], return_inverse=True)[1]
        if labels.max() == 0 or np.sort(np.bincount(labels))[-2] < LEAST_PER_CLASS:
            return estimate(np.full(2, np.nan))
        log_size = np.log(self._dataset.sizes[self._distinct])[:, None]
        predictions = LogisticRegression().fit(log_size, labels).predict_proba(log_size)
        everywhere = np.ones(len(labels), bool)
        return estimate(Bootstrap(labels, 1, self._seed).auc(predictions[None], everywhere))

    @cached_property
    def _shift(self) -> dict[str, Any]:
        graphs = np.random.default_rng(self._seed).permutation(self._distinct)[: self._max_graphs]
        try:
            table = size_shift(
                subset(self._dataset, graphs), statistic=_STATISTICS, seed=self._seed
            )
        except InputError:  # too few graphs
            return {"statistics": []}
        return {"statistics": table.drop(columns="dataset").to_dict("records")}

    @cached_property
    def _performance(self) -> dict[str, Any] | None:
        return self._experiment.performance() if self._experiment else None

    @cached_property
    def _verdict(self) -> dict[str, Any]:
        return judge(self._performance, self._data["size_alone_auc"], self._words)

    @cached_property
    def _remedies(self) -> dict[str, Any] | None:
        if self._experiment is None:
            return None
        rows, best = self._experiment.remedies()
        return {
            "compared": rows,
            "recommended": best,
            "advice": advise(rows, best),
            "command": self._command(best),
        }

    def _command(self, strategy: str) -> str | None:
        """The command that trains the strategy, unless data or model exist only in Python."""
        cell = next(cell for cell in self._cells if cell.strategy.name == strategy)
        if not cell.built_in or not isinstance(self._source, str | Path):
            return None
        options = self._reading | {"backbone": cell.backbone, "strategy": strategy}
        for name in ("epochs", "patience"):
            if getattr(cell.schedule, name) != getattr(Schedule(), name):
                options[name] = getattr(cell.schedule, name)
        flags = [
            f"--{key.replace('_', '-')}={value}"
            for key, value in options.items()
            if value is not None
        ]
        source = f"./{self._source}" if str(self._source).startswith("-") else str(self._source)
        return shlex.join(["dglsize", "train", source, *flags, "--all-data", "--save", "model.npz"])

    @cached_property
    def _worst(self) -> list[dict[str, Any]]:
        if self._experiment is None:
            return []
        classes, rows, worst = self._experiment.dataset.classes, self._dataset.rows, []
        for index, probabilities in self._experiment.worst(_WORST_SHOWN):
            graph = int(self._cohort.origin[index])
            molecule = self._dataset.molecules[graph]._asdict() if self._dataset.molecules else {}
            worst.append(
                {"graph": graph, "row": int(rows[graph]), **molecule}
                | {"nodes": int(self._dataset.sizes[graph])}
                | {"label": self._dataset.classes[self._dataset.labels[graph]]}
                | {
                    "prediction": classes[probabilities.argmax()],
                    "confidence": float(probabilities.max()),
                }
            )
        return worst

    @cached_property
    def _attention(self) -> list[tuple[int, np.ndarray]]:
        shown = self._experiment.attention() if self._experiment else []
        return [(int(self._cohort.origin[graph]), weights) for graph, weights in shown]

    @cached_property
    def _settings(self) -> dict[str, Any]:
        cell = self._cells[0]
        return {
            "direction": self._direction,
            "backbone": cell.backbone_name,
            "epochs": cell.schedule.epochs,
            "patience": cell.schedule.patience,
            "max_graphs": self._max_graphs,
            "seed": self._seed,
            "dglsize": dglsize.__version__,
        }
