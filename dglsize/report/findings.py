"""The report's sentences. Their numbers come from the records, and they state no verdict."""

from collections.abc import Callable, Iterator

import numpy as np

from dglsize.data.published_splits import PUBLISHED
from dglsize.report import controlled_findings, estimates, framing, rewiring_findings
from dglsize.report.records import Records, present, published, where
from dglsize.report.text import markdown_text, number, span


def _distances(records: Records) -> Iterator[str]:
    shift = where(records["spectral_shift"], statistic="eigenvalue")
    exact, binned = (where(shift, distance=name) for name in ("wasserstein", "bin_heights"))
    yield (
        "The paper defines its distance as the Wasserstein distance between two graphs' "
        "distributions (`wasserstein`). Its released code compares the *heights* of their "
        "histograms instead (`bin_heights`), which depend on the number of nodes. Under "
        f"`bin_heights` the eigenvalues shift by {span(binned['relative_percent'], unit='%')}, "
        f"and graphs drawn from one distribution by {span(binned['null_percent'], unit='%')}. "
        f"Under `wasserstein` these are {span(exact['relative_percent'], unit='%')} and "
        f"{span(exact['null_percent'], unit='%')}."
    )
    both = records["spectral_shift"].merge(published("shift"), on=["dataset", "statistic"])
    both = present(where(both, table=1))
    error = 100 * (both["different_x"] / both["different_y"] - 1).abs()
    binned, exact = (error[both["distance"] == name] for name in ("bin_heights", "wasserstein"))
    yield (
        "Our mean distances between graphs of different sizes differ from those of Table 1 by "
        f"{span(binned, unit='%')} under `bin_heights`, and by {span(exact, unit='%')} under "
        "`wasserstein`. For Table 6, the released code takes a row of the eigenvector matrix, "
        "which depends on the order of the nodes; we take the eigenvector."
    )


def _closeness(records: Records) -> Iterator[str]:
    exact = where(records["closeness_shift"], distance="wasserstein")
    whole, local = (
        span(where(exact, statistic=name)["relative_percent"], unit="%")
        for name in ("closeness", "closeness_2")
    )
    yield f"Under `wasserstein`, global closeness shifts by {whole} and 2-hop closeness by {local}."


def _runs(records: Records) -> Iterator[str]:
    every = records["runs"].drop_duplicates(
        ["dataset", "split", "backbone", "strategy", "sagpool_threshold", "seed"]
    )
    main, first = estimates.on_main_split(every), every.iloc[0]
    extra = (every["split"] == PUBLISHED).sum()
    yield (
        f'There are {len(main)} runs on the split "{markdown_text(main["split"].iloc[0])}", and '
        f"{extra or 'none'} on the published splits; {every['diverged'].sum() or 'none'} diverged. "
        f"They took {number(every['seconds'].sum() / 60, 0)} minutes of worker time "
        f"({markdown_text(first['hardware'])}, torch {first['torch']}, DGL {first['dgl']}). "
        "SIA follows Eq. 4 as written; SIA (subgraph) follows the released code, which measures "
        "each neighbour's closeness inside the centre's subgraph."
    )
    notes = records["class_counts"][["dataset", "notes"]].dropna().drop_duplicates()
    yield from (markdown_text(f"{name}: {note}") for name, note in notes.to_numpy() if note)

    key = ["dataset", "backbone", "strategy", "test"]
    ours = estimates.main_runs(records).groupby(key)["f1"].agg(["mean", "sem"]) * 100
    paper = where(published("f1"), table=3).set_index(key).rename(columns={"mean": "mean_paper"})
    both = present(ours.join(paper, how="inner"))
    gap = both["mean"] - both["mean_paper"]
    # The paper's SD is the population's over five runs, so its standard error is SD / 2.
    close = gap.abs() <= 2 * np.hypot(both["sem"], both["sd"] / 2)
    small, large = (
        gap.xs(test, level="test").abs().median() for test in ("small_test", "large_test")
    )
    yield (
        f"Of our {len(both)} cells of Table 3, {close.sum()} lie within two standard errors of the "
        f"paper's. The median gap is {number(small)} points on the small test and {number(large)} "
        "on the large one. Those errors cover the seeds only, not the choice of split."
    )


def _controls(records: Records) -> Iterator[str]:
    runs, controls = estimates.main_runs(records), estimates.on_main_split(records["controls"])
    beaten = estimates.beaten_by_a_constant(records)
    large, matched = (
        span(100 * where(controls, control="size_only", test=test)["auc"], unit="%")
        for test in ("large_test", "matched_test")
    )
    networks = 100 * where(runs, test="matched_test").groupby("dataset")["auc"].mean()
    yield (
        f"Always predicting the positive class scores a higher large-test F1 than {beaten.sum()} "
        f"of our {len(beaten)} cells. Size alone ranks the large test with an AUC of {large}, and "
        f"the matched test with {matched}. On the matched test, the networks' mean AUC is "
        f"{span(networks, unit='%')}, depending on the dataset."
    )


FINDINGS: dict[str, Callable[[Records], Iterator[str]]] = {
    "Summary": framing.summary,
    "What shifts with size": _distances,
    "The two observations": _closeness,
    "Does SIA help?": _runs,
    "What F1 leaves out": _controls,
    "A test that size cannot pass": controlled_findings.benchmark,
    "What works instead": controlled_findings.robust,
    "Rewiring, as the report ran it": rewiring_findings.reproduction,
    "Rewiring, under a fair protocol": rewiring_findings.fair_protocol,
    "TreeNeighborsMatch": rewiring_findings.trees,
    "Limits": framing.limits,
}
