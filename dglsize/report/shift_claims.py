"""The paper's claims about distribution shift, judged by the rules of docs/claims.md."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from dglsize.report.records import Records, published, where
from dglsize.report.shift_tables import LARGE_SHIFT, choose_hops, pearson, percent
from dglsize.report.text import number
from dglsize.shift.distances import DISTANCES
from dglsize.studies.protocol import PAPER

MODERATE_CORRELATION = 0.4

# From one dataset's records under one distance, and its name: does the claim hold, and our value.
Rule = Callable[[pd.DataFrame, str], tuple[bool, str]]


@dataclass(frozen=True)
class ShiftClaim:
    text: str
    paper: str
    source: str
    rule: Rule


def _row(shift: pd.DataFrame, statistic: str) -> pd.Series:
    return where(shift, statistic=statistic).iloc[0]


def _excess(row: pd.Series) -> float:
    return row["relative_percent"] - row["null_percent"]


def _small(statistic: str) -> Rule:
    def rule(shift: pd.DataFrame, dataset: str) -> tuple[bool, str]:
        row = _row(shift, statistic.format(hops=PAPER[dataset].hops))
        return row["relative_percent"] < LARGE_SHIFT, percent(row)

    return rule


def _large(statistic: str) -> Rule:
    def rule(shift: pd.DataFrame, dataset: str) -> tuple[bool, str]:
        row = _row(shift, statistic)
        return min(row["relative_percent"], _excess(row)) >= LARGE_SHIFT, percent(row)

    return rule


def _more_than_degree(shift: pd.DataFrame, dataset: str) -> tuple[bool, str]:
    spectral, degree = (_excess(_row(shift, name)) for name in ("eigenvalue", "degree"))
    return spectral > degree, f"{number(spectral, 0)}% vs {number(degree, 0)}%"


def _weak(*statistics: str) -> Rule:
    def rule(shift: pd.DataFrame, dataset: str) -> tuple[bool, str]:
        rows = [_row(shift, statistic) for statistic in statistics]
        ceiling = _row(shift, "eigenvalue")["relative_percent"]
        holds = all(
            _excess(row) > 2 * row["standard_error"] and row["relative_percent"] < ceiling
            for row in rows
        )
        return holds, " and ".join(map(percent, rows))

    return rule


def _correlated(correlation: pd.DataFrame, dataset: str) -> tuple[bool, str]:
    return correlation["r"].iloc[0] >= MODERATE_CORRELATION, pearson(correlation.iloc[0])


def _same_hops(shift: pd.DataFrame, dataset: str) -> tuple[bool, str]:
    return choose_hops(shift) == PAPER[dataset].hops, str(choose_hops(shift))


def _printed(statistic: str) -> str:
    values = where(published("shift"), statistic=statistic)["relative_percent"]
    return ", ".join(f"{value:g}%" for value in values)


def _claims() -> list[ShiftClaim]:
    spectral, closeness = "spectral_shift", "closeness_shift"
    hops = ", ".join(str(protocol.hops) for protocol in PAPER.values())
    return [
        ShiftClaim(
            "Degree distributions shift little", _printed("degree"), spectral, _small("degree")
        ),
        ShiftClaim(
            "Eigenvalue distributions shift strongly",
            _printed("eigenvalue"),
            spectral,
            _large("eigenvalue"),
        ),
        ShiftClaim(
            "The same goes for the normalized Laplacian",
            "stated",
            spectral,
            _large("laplacian_eigenvalue"),
        ),
        ShiftClaim(
            "Eigenvalues shift more than degrees, beyond the null",
            "stated",
            spectral,
            _more_than_degree,
        ),
        ShiftClaim(
            "The leading eigenvector shifts, but less than the eigenvalues",
            _printed("eigenvector"),
            spectral,
            _weak("eigenvector"),
        ),
        ShiftClaim(
            "The next eigenvectors behave alike",
            "stated",
            spectral,
            _weak("eigenvector_2", "eigenvector_3"),
        ),
        ShiftClaim(
            "Closeness and eigenvalue distances are correlated",
            "moderately or highly",
            "correlation",
            _correlated,
        ),
        ShiftClaim(
            "Local closeness is size-insensitive at the paper's h",
            f"{_printed('closeness_3')} on BACE",
            closeness,
            _small("closeness_{hops}"),
        ),
        ShiftClaim("The paper's h is the largest such", hops, closeness, _same_hops),
    ]


def verdict(outcomes: list[bool]) -> str:
    if all(outcomes):
        return "holds"
    return (
        f"holds in part ({sum(outcomes)} of {len(outcomes)})" if any(outcomes) else "does not hold"
    )


def shift_claims(records: Records) -> Iterator[dict[str, str]]:
    """One row a claim, with a value for each of the paper's datasets that the records have."""
    for claim in _claims():
        row = {"claim": claim.text, "paper": claim.paper, "ours": "", "verdict": "not tested"}
        if claim.source in records:
            table = records[claim.source]
            datasets = [name for name in PAPER if name in set(table["dataset"])]
            exact, binned = (
                [
                    claim.rule(where(table, dataset=name, distance=distance), name)
                    for name in datasets
                ]
                for distance in DISTANCES
            )
            complete = len(datasets) == len(PAPER)
            values = zip(datasets, (value for _, value in exact), strict=True)
            row["ours"] = "; ".join(
                value if complete else f"{name} {value}" for name, value in values
            )
            if complete and not records.sample:
                row["verdict"] = verdict([holds for holds, _ in exact])
                row["under bin_heights"] = verdict([holds for holds, _ in binned])
        yield row
