"""The rewiring report's claims and conjectures, judged by the rules of docs/claims.md."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import pandas as pd

from dglsize.report.estimates import interval
from dglsize.report.records import Records, published, where
from dglsize.report.rewiring_estimates import by_fold, follows, overlap
from dglsize.report.text import number
from dglsize.report.training_claims import gain_verdict
from dglsize.studies.rewiring_study import (
    FAIR_SCHEDULE,
    MAIN_DATASETS,
    REPORT_SCHEDULE,
    WIDER_DATASETS,
)
from dglsize.studies.rewirings import METHODS, OF_THE_REPORT

NOT_TESTED = "not tested"
FITS = 0.99


class Claim(NamedTuple):
    """Each of `better` is more accurate than each of `worse`."""

    text: str
    dataset: str
    better: tuple[str, ...]
    worse: tuple[str, ...]
    part: str = "train"


_OTHERS = tuple(name for name in OF_THE_REPORT if name != "virtual_node")
CLAIMS = [
    Claim("+FA raises the training accuracy", "MUTAG", ("fa",), ("none",)),
    Claim("AllFA does so too", "MUTAG", ("all_fa",), ("none",)),
    Claim("+FA and AllFA fit better than EGP", "MUTAG", ("fa", "all_fa"), ("egp",)),
    *(
        Claim("the virtual node fits best", name, ("virtual_node",), _OTHERS)
        for name in MAIN_DATASETS
    ),
    Claim("+FA lowers the training accuracy", "ENZYMES", ("none",), ("fa",)),
    Claim("AllFA lowers the training accuracy", "ENZYMES", ("none",), ("all_fa",)),
    Claim("EGP fits better than GAT, +FA and AllFA", "ENZYMES", ("egp",), ("none", "fa", "all_fa")),
    Claim(
        "the virtual node raises the test accuracy", "ENZYMES", ("virtual_node",), ("none",), "test"
    ),
]


def rewiring_claims(records: Records) -> Iterator[dict[str, str]]:
    """One row for each claim, and then for each conjecture."""
    runs, fair, trees = (
        records[name] if name in records else pd.DataFrame(columns=["dataset"])
        for name in ("rewiring_runs", "fair_runs", "tree_runs")
    )
    rows = [
        *((f"On {claim.dataset}, {claim.text}", *_judge(claim, runs)) for claim in CLAIMS),
        ("The virtual node helps GAT on a wider pool of datasets", "", *_wider_pool(fair)),
        ("Rewiring helps GCN and GIN more than GAT", "", *_other_backbones(fair)),
        ("GAT fails on TreeNeighborsMatch only from depth 5", *_deep_trees(trees)),
    ]
    for text, paper, ours, verdict in rows:
        yield {"claim": text, "paper": paper, "ours": ours} | {
            "verdict": NOT_TESTED if records.sample else verdict
        }


def _columns(
    runs: pd.DataFrame, keys: list[tuple[str, str, str]], part: str
) -> pd.DataFrame | None:
    accuracy = None if runs.empty else by_fold(runs, part)
    return accuracy[keys] if accuracy is not None and all(k in accuracy for k in keys) else None


def _judge(claim: Claim, runs: pd.DataFrame) -> tuple[str, str, str]:
    pairs = list(product(claim.better, claim.worse))
    theirs = where(published("rewiring"), dataset=claim.dataset, part=claim.part)
    means = theirs.set_index("strategy")["mean"]
    paper = min(means[better] - means[worse] for better, worse in pairs)
    runs, names = where(runs, dataset=claim.dataset), claim.better + claim.worse
    accuracy = _columns(runs, [(claim.dataset, "gat", name) for name in names], claim.part)
    if accuracy is None:
        return number(paper, signed=True), "", NOT_TESTED
    accuracy.columns = list(names)
    estimates = (interval(accuracy[a] - accuracy[b], overlap(runs)) for a, b in pairs)
    weakest = min(estimates, key=lambda estimate: estimate.low)
    verdict = gain_verdict(weakest, paper) if follows(runs, REPORT_SCHEDULE) else NOT_TESTED
    return number(paper, signed=True), weakest.text(), verdict


def _mean_gain(
    runs: pd.DataFrame, datasets: tuple[str, ...], backbones: list[str], rewirings: list[str]
) -> pd.Series | None:
    """For each fold, the gain in test accuracy, averaged over all three."""
    rewired, plain = (
        _columns(runs, list(product(datasets, backbones, names)), "test")
        for names in (rewirings, ["none"])
    )
    return None if rewired is None or plain is None else rewired.mean(axis=1) - plain.mean(axis=1)


def _conjecture(differences: pd.Series | None, runs: pd.DataFrame) -> tuple[str, str]:
    if differences is None:
        return "", NOT_TESTED
    estimate = interval(differences, overlap(runs))
    return estimate.text(), gain_verdict(estimate, 0) if follows(
        runs, FAIR_SCHEDULE
    ) else NOT_TESTED


def _wider_pool(runs: pd.DataFrame) -> tuple[str, str]:
    return _conjecture(
        _mean_gain(runs, MAIN_DATASETS + WIDER_DATASETS, ["gat"], ["virtual_node"]), runs
    )


def _other_backbones(runs: pd.DataFrame) -> tuple[str, str]:
    others, gat = (
        _mean_gain(runs, MAIN_DATASETS, b, list(METHODS)[1:]) for b in (["gcn", "gin"], ["gat"])
    )
    return _conjecture(None if others is None or gat is None else others - gat, runs)


def _deep_trees(runs: pd.DataFrame) -> tuple[str, str, str]:
    def text(fits: pd.Series) -> str:
        return "; ".join(f"depth {depth}: {100 * fit:.0f}%" for depth, fit in fits.items())

    paper = text(
        where(published("trees"), backbone="gat").set_index("tree_depth")["train_accuracy"]
    )
    if runs.empty:
        return paper, "", NOT_TESTED
    plain = where(runs, backbone="gat", strategy="none")
    fits = plain.groupby("tree_depth")["train_accuracy"].mean()
    if 5 not in fits or not (fits.reindex([2, 3, 4]) >= FITS).all():
        return paper, text(fits), NOT_TESTED
    return paper, text(fits), "does not hold" if fits[5] >= FITS else "holds"
