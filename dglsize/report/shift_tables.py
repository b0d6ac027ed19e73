"""The tables on distribution shift."""

from collections.abc import Sequence

import pandas as pd

from dglsize.report.records import Records, present, published, where
from dglsize.report.text import number
from dglsize.shift.distances import DISTANCES
from dglsize.shift.statistics import STATISTICS
from dglsize.studies.protocol import PAPER

LARGE_SHIFT = 50  # percent; docs/claims.md gives the reason
HOPS = (2, 3, 4)
PAPER_DISTANCE_FIRST = DISTANCES[::-1]


def shifts(records: Records, source: str, statistics: Sequence[str]) -> pd.DataFrame:
    """The paper's relative difference beside ours under both distances, each with its null."""
    rows = []
    measured = present(where(records[source], statistic=list(statistics)))
    for statistic in statistics:
        for dataset, both in where(measured, statistic=statistic).groupby("dataset", sort=False):
            paper = where(published("shift"), dataset=dataset, statistic=statistic)
            row = {"statistic": STATISTICS[statistic].title, "dataset": dataset}
            row["graphs"] = both["graphs"].iloc[0]
            row["paper"] = _contrast(paper.iloc[0]) if len(paper) else "not given"
            for distance in PAPER_DISTANCE_FIRST:
                ours = where(both, distance=distance).iloc[0]
                row[distance] = _contrast(ours)
                row[f"{distance} null"] = f"{number(ours['null_percent'])}%"
            rows.append(row)
    return pd.DataFrame(rows)


def percent(row: pd.Series) -> str:
    if "standard_error" not in row:  # a published value
        return f"{row['relative_percent']:g}%"
    return f"{number(row['relative_percent'])} ± {number(row['standard_error'])}%"


def _contrast(row: pd.Series) -> str:
    return f"{percent(row)} ({row['different']:.3f} / {row['similar']:.3f})"


def choose_hops(shift: pd.DataFrame) -> int:
    """The largest h up to which every local closeness shifts by less than 50%, or else 1."""
    relative = shift.set_index("statistic")["relative_percent"]
    too_large = [hops for hops in HOPS if relative[f"closeness_{hops}"] >= LARGE_SHIFT]
    return too_large[0] - 1 if too_large else HOPS[-1]


def hops(records: Records) -> pd.DataFrame:
    return pd.DataFrame(
        {"dataset": dataset, "paper": PAPER[dataset].hops if dataset in PAPER else "not given"}
        | {
            distance: choose_hops(where(shift, distance=distance))
            for distance in PAPER_DISTANCE_FIRST
        }
        for dataset, shift in records["closeness_shift"].groupby("dataset", sort=False)
    )


def correlation(records: Records) -> pd.DataFrame:
    rows = []
    for dataset, both in records["correlation"].groupby("dataset", sort=False):
        row = {"dataset": dataset, "pairs": f"{both['pairs'].iloc[0]:,}"}
        row["paper"] = "moderate or high" if dataset in PAPER else "not given"
        for distance in PAPER_DISTANCE_FIRST:
            ours = where(both, distance=distance).iloc[0]
            row[distance] = pearson(ours)
            row[f"{distance} null"] = number(ours["null_r"], 2)
        rows.append(row)
    return pd.DataFrame(rows)


def pearson(row: pd.Series) -> str:
    return f"{number(row['r'], 2)} ± {number(row['standard_error'], 2)}"


def decomposition(records: Records) -> pd.DataFrame:
    table = records["decomposition"].round({"largest_output": 1})
    table["largest_difference"] = table["largest_difference"].map("{:.0e}".format)
    return table.rename(columns=lambda name: name.replace("_", " "))
