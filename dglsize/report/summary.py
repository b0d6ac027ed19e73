"""A few lines on a table of runs, for the terminal."""

import pandas as pd

from dglsize.report.text import number
from dglsize.training.metrics import METRICS


def mean_and_sd(scores: pd.Series, decimals: int = 1) -> str:
    """Fractions as "mean ± SD" in percent, with the population SD that the paper uses."""
    mean = number(100 * scores.mean(), decimals)
    return f"{mean} ± {number(100 * scores.std(ddof=0), decimals)}" if scores.count() > 1 else mean


def summarize(runs: pd.DataFrame) -> str:
    groups = runs.groupby(["backbone", "strategy", "test"], sort=False)
    table = groups[list(METRICS)].agg(mean_and_sd)
    table["graphs by class"] = [
        ", ".join(f"{label}: {count}" for label, count in counts.items())
        for counts in groups["class_counts"].first()
    ]
    heading = (
        f"{runs['dataset'].iloc[0]}: mean ± SD over {runs['seed'].nunique()} seeds, in percent"
    )
    if len(classes := list(runs["class_counts"].iloc[0])) == 2:
        heading += f"; the positive class is {classes[1]}"
    return f"{heading}\n{table.reset_index().to_string(index=False)}"
