"""The report's sentences on rewiring. Their numbers come from the records."""

from collections.abc import Iterator

import pandas as pd

from dglsize.report.records import Records, present, where
from dglsize.report.rewiring_estimates import FAR, agreement, by_fold, paired_gains
from dglsize.report.rewiring_tables import method_name
from dglsize.report.style import rewiring_name
from dglsize.report.text import markdown_text, number, span
from dglsize.studies.rewirings import RANDOM, REWIRABLE


def _effort(runs: pd.DataFrame) -> str:
    minutes, hardware = number(runs["seconds"].sum() / 60, 0), runs["hardware"].iloc[0]
    return (
        f"The {len(runs):,} runs took {minutes} worker minutes ({markdown_text(hardware)}); "
        f"{runs['diverged'].sum() or 'none'} diverged."
    )


def _listed(names: list[str]) -> str:
    return markdown_text(": " + "; ".join(names)) if names else ""


def _cells(table: pd.DataFrame) -> list[str]:
    return [f"{rewiring_name(c.strategy)} on {c.dataset} ({c.part})" for c in table.itertuples()]


def reproduction(records: Records) -> Iterator[str]:
    runs = records["rewiring_runs"]
    capped = (runs["epochs"] == runs["max_epochs"]).sum()
    yield (
        "With no validation set, this protocol keeps the epoch of best running training accuracy. "
        f"{_effort(runs)} {capped} reached the limit on epochs before the rule stopped them."
    )
    both = present(agreement(runs).dropna(subset="z"))
    far = both[both["z"].abs() > FAR]
    yield (
        f"Of our {len(both)} cells of Table 2, {len(both) - len(far)} lie within {FAR} standard "
        f"errors of the report's, and {len(far)} outside{_listed(_cells(far))}. EGP is expected "
        "to differ, since the report's stored graphs are not these Cayley graphs."
    )
    again = agreement(present(records["rewiring_follow_up"]))
    again = again.merge(far[["dataset", "part", "strategy"]])
    left = again[again["z"].abs() > FAR]
    yield (
        f"Run again as the report's code runs them, {len(again) - len(left)} of those "
        f"{len(again)} cells came within that range"
        + (f". Still outside{_listed(_cells(left))}." if len(left) else ".")
    )
    if len(left):
        yield (
            f"What is left is a gap of {span((left['ours'] - left['mean']).abs(), 1)} points, "
            "whose cause we have not found. Our layers agree with DGL's on the same weights. "
            "We did not copy one flaw of that code, which misaligns the edges of one batch of "
            "ENZYMES, and have not tested whether it matters."
        )


def fair_protocol(records: Records) -> Iterator[str]:
    runs = records["fair_runs"]
    capped = (runs["epochs"] == runs["max_epochs"]).mean()
    yield (
        f"All methods share {runs['seed'].nunique()} stratified folds. In each, one fold tests and "
        f"the next validates. Training stops {runs['patience'].iloc[0]} epochs after the least "
        f"validation loss, or at {runs['max_epochs'].iloc[0]}, which {number(100 * capped, 0)}% of "
        f"the runs reached. {_effort(runs)}"
    )
    if "rewiring_runs" in records:
        longer = by_fold(records["rewiring_runs"]).mean()
        if len(lost := (by_fold(runs).mean() - longer).dropna()):
            yield (
                f"In the {len(lost)} cells that both protocols have, test accuracy here differs "
                f"from that under the report's by {span(lost, 1)} points. That protocol trains for "
                "longer, and on one more fold."
            )
    gains = where(paired_gains(runs), backbone=REWIRABLE)
    gains = present(gains[~gains["strategy"].str.startswith(RANDOM)])
    yield f"Of {len(gains)} comparisons of a rewiring with the plain model, {_significant(gains)}"
    gains = paired_gains(runs, over_random=True)
    yield f"Of {len(gains)} comparisons with as many random edges, {_significant(gains)}"


def _significant(gains: pd.DataFrame) -> str:
    better, worse = (
        [f"{method_name(c.backbone, c.strategy)} on {c.dataset}" for c in cells.itertuples()]
        for cells in (gains[gains["joint_low"] > 0], gains[gains["joint_high"] < 0])
    )
    reach = (gains["joint_high"] - gains["gain"]).median()
    return (
        f"{len(better) or 'none'} show a gain after both corrections{_listed(better)}. "
        f"{len(worse) or 'None'} show a loss{_listed(worse)}. Without Bonferroni's rule, "
        f"these counts are {(gains['low'] > 0).sum()} and {(gains['high'] < 0).sum()}. The median "
        f"joint interval is ±{number(reach)} points, so only large effects could show."
    )


def trees(records: Records) -> Iterator[str]:
    runs = present(records["tree_runs"])
    first = runs.iloc[0]
    steps = runs["max_epochs"] * -(-runs["train_graphs"] // runs["batch_size"])
    yield (
        f"The budget is {span(steps)} steps of at most {first['batch_size']} trees, at a learning "
        f"rate of {first['learning_rate']:g}. A model that does not fit within it may only need "
        f"longer, so these are lower bounds on what each can fit. {_effort(runs)}"
    )
