"""The paper's claims about trained models, judged by the rules of docs/claims.md."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import pandas as pd

from dglsize.nn.backbones import BACKBONES
from dglsize.report.estimates import Interval, cell_means, interval, main_runs, published_means
from dglsize.report.records import Records
from dglsize.report.style import STRATEGY_NAMES
from dglsize.studies.protocol import PAPER
from dglsize.training.stopping import Schedule

SMALL, LARGE = "small_test", "large_test"
NEGLIGIBLE_LOSS = 2  # points of F1
CONSISTENT_CELLS = 14  # of 18: a one-sided sign test at 5%

# From our differences by cell, and the paper's: its value, ours, and the verdict.
Judge = Callable[[pd.Series, pd.Series], tuple[str, str, str]]


def gain_verdict(ours: Interval, paper: float) -> str:
    if ours.low > 0:
        return "holds" if ours.high >= paper else "holds, but smaller"
    return "inconclusive" if ours.high >= max(paper, 0) else "does not hold"


def no_loss_verdict(ours: Interval) -> str:
    if ours.low > -NEGLIGIBLE_LOSS:
        return "holds"
    return "does not hold" if ours.high < -NEGLIGIBLE_LOSS else "inconclusive"


def _gain(ours: pd.Series, paper: pd.Series) -> tuple[str, str, str]:
    estimate = interval(ours)
    return interval(paper).text(), estimate.text(), gain_verdict(estimate, paper.mean())


def _no_loss(ours: pd.Series, paper: pd.Series) -> tuple[str, str, str]:
    return *_gain(ours, paper)[:2], no_loss_verdict(interval(ours))


def _consistent(ours: pd.Series, paper: pd.Series) -> tuple[str, str, str]:
    theirs, text = (f"{(gains > 0).sum()} of {len(gains)} cells" for gains in (paper, ours))
    return theirs, text, "holds" if (ours > 0).sum() >= CONSISTENT_CELLS else "does not hold"


@dataclass(frozen=True)
class TrainingClaim:
    """F1 of `subject` less the mean of `baselines`, each a strategy and a test."""

    text: str
    subject: tuple[str, str]
    baselines: list[tuple[str, str]]
    judge: Judge = _gain

    def differences(self, means: pd.DataFrame) -> pd.Series:
        return (means[self.subject] - means[self.baselines].mean(axis=1)).round(9)


def _claims() -> Iterator[TrainingClaim]:
    plain = [("none", LARGE)]
    yield TrainingClaim("Plain models are worse on large graphs", ("none", SMALL), plain)
    yield TrainingClaim("Local closeness alone improves the large test", ("lc", LARGE), plain)
    for strategy in ("sia", "sia_subgraph"):
        sia, large = STRATEGY_NAMES[strategy], (strategy, LARGE)
        yield TrainingClaim(f"{sia} improves the large test", large, plain)
        yield TrainingClaim(f"{sia} does so consistently", large, plain, _consistent)
        yield TrainingClaim(
            f"{sia} costs nothing on the small test", (strategy, SMALL), [("none", SMALL)], _no_loss
        )
        yield TrainingClaim(f"{sia} beats SAGPool on the large test", large, [("sagpool", LARGE)])
        yield TrainingClaim(
            f"{sia} beats LC and LC+EntireHop on the large test",
            large,
            [("lc", LARGE), ("lc_entire_hop", LARGE)],
        )


def follows_the_protocol(runs: pd.DataFrame) -> bool:
    """Whether the runs fill the paper's 18 cells with five seeds or more, under its settings."""
    seeds = runs.groupby(["dataset", "backbone", "strategy"])["seed"].nunique()
    schedules = runs[["max_epochs", "patience", "batch_size", "learning_rate"]].drop_duplicates()
    attended = runs.dropna(subset="hops")
    return (
        set(seeds.index.droplevel("strategy")) == set(product(PAPER, BACKBONES))
        and seeds.min() >= 5
        and all(Schedule(*row) == Schedule() for row in schedules.itertuples(index=False))
        and all(PAPER[row.dataset].hops == row.hops for row in attended.itertuples())
    )


def training_claims(records: Records) -> Iterator[dict[str, str]]:
    """One row a claim, over the cells of the paper's datasets."""
    paper, means, tested = published_means(), pd.DataFrame(), False
    if "runs" in records:
        runs = main_runs(records)
        runs = runs[runs["dataset"].isin(PAPER)]
        if not runs.empty:
            means, tested = cell_means(runs), follows_the_protocol(runs) and not records.sample
    for claim in _claims():
        ran = all(column in means for column in (claim.subject, *claim.baselines))
        theirs = claim.differences(paper)
        printed, ours, verdict = claim.judge(
            claim.differences(means) if ran else theirs[:0], theirs
        )
        yield {
            "claim": claim.text,
            "paper": printed,
            "ours": ours if ran else "",
            "verdict": verdict if ran and tested else "not tested",
        }
