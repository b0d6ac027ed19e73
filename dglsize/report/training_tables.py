"""The tables on splits and trained models."""

from collections.abc import Sequence

import pandas as pd

from dglsize.data.published_splits import PUBLISHED
from dglsize.report import estimates
from dglsize.report.estimates import cell_means, interval, main_runs, on_main_split, paired_gain
from dglsize.report.records import Records, present, published, where
from dglsize.report.style import STRATEGY_NAMES, TEST_NAMES, model_name
from dglsize.report.summary import mean_and_sd
from dglsize.report.text import from_named_rows, number

PAPER_TESTS = ("small_test", "large_test")


def class_counts(records: Records, parts: Sequence[str]) -> pd.DataFrame:
    """Our counts, with the paper's in parentheses."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for count in where(on_main_split(records["class_counts"]), part=parts).to_dict("records"):
        key = {name: count[name] for name in ("dataset", "part", "class")}
        paper = "".join(f" ({n})" for n in where(published("class_counts"), **key)["graphs"])
        part = count["part"].replace("_", " ")
        row = rows.setdefault((count["dataset"], part), {"dataset": count["dataset"], "part": part})
        row["median nodes"] = number(count["median_nodes"], 0)
        row[f"class {count['class']}"] = f"{count['graphs']}{paper}"
    return pd.DataFrame(rows.values()).fillna("")


def scores(
    records: Records, metric: str, strategies: Sequence[str], tests: Sequence[str]
) -> pd.DataFrame:
    """Mean ± SD over the seeds, with the paper's F1 in parentheses and the controls last."""
    runs = present(where(main_runs(records), strategy=strategies, test=tests))
    paper = estimates.published_f1().set_index(["backbone", "strategy", "dataset", "test"])["mean"]
    rows: dict[str, dict[str, str]] = {}
    for key, seeds in runs.groupby(paper.index.names, sort=False):
        backbone, strategy, dataset, test = key
        theirs = f" ({number(paper[key])})" if metric == "f1" and key in paper.index else ""
        row = rows.setdefault(model_name(backbone, strategy), {})
        row[f"{dataset} {TEST_NAMES[test]}"] = mean_and_sd(seeds[metric]) + theirs
    for control in where(on_main_split(records["controls"]), test=tests).to_dict("records"):
        row = rows.setdefault(f"control: {STRATEGY_NAMES[control['control']]}", {})
        row[f"{control['dataset']} {TEST_NAMES[control['test']]}"] = number(100 * control[metric])
    return from_named_rows(rows, "model")


def overview(records: Records) -> pd.DataFrame:
    """Every metric and test, averaged over backbones and datasets."""
    controls = on_main_split(records["controls"]).rename(columns={"control": "strategy"})
    both = pd.concat([main_runs(records), controls])
    return pd.DataFrame(
        {"strategy": STRATEGY_NAMES[strategy]}
        | {
            f"{metric.upper()} {name}": number(100 * where(runs, test=test)[metric].mean())
            for metric in ("f1", "auc", "mcc")
            for test, name in TEST_NAMES.items()
        }
        for strategy, runs in both.groupby("strategy", sort=False)
    )


def gains(records: Records) -> pd.DataFrame:
    """Each strategy's mean gain over the plain model, with its interval over the cells."""
    runs = main_runs(records)
    present(where(runs, strategy="none"))
    columns = (
        ("f1", "large_test"),
        ("auc", "large_test"),
        ("auc", "matched_test"),
        ("mcc", "matched_test"),
    )
    means = {metric: cell_means(runs, metric) for metric, _ in columns}
    table = pd.DataFrame(
        {"strategy": STRATEGY_NAMES[strategy]}
        | {
            f"{metric.upper()} {TEST_NAMES[test]}": interval(
                means[metric][strategy, test] - means[metric]["none", test]
            ).text()
            for metric, test in columns
        }
        for strategy in runs["strategy"].unique()
        if strategy != "none"
    )
    return present(table)


def ablation_counts(means: pd.DataFrame, variants: Sequence[str]) -> pd.DataFrame:
    """Table 8's counts. Variants that tie for the best F1 of a cell all count as the best."""
    means = means.round(9)
    tops = {test: means.xs(test, axis=1, level="test")[list(variants)] for test in PAPER_TESTS}
    return pd.DataFrame(
        {
            "best": sum(f1.eq(f1.max(axis=1), axis=0).sum() for f1 in tops.values()),
            "better_on_large": tops["large_test"].gt(means["none", "large_test"], axis=0).sum(),
            "worse_on_small": tops["small_test"].lt(means["none", "small_test"], axis=0).sum(),
        }
    )


def ablation(records: Records) -> pd.DataFrame:
    variants, means = ["lc", "lc_entire_hop"], cell_means(main_runs(records))
    table_7 = where(published("f1"), table=7)
    table_7 = table_7.pivot(index=estimates.CELL, columns=["strategy", "test"], values="mean")
    ours = {
        f"ours, with {STRATEGY_NAMES[sia]}": ablation_counts(means, [*variants, sia])
        for sia in ("sia", "sia_subgraph")
        if {"none", *variants, sia} <= set(means.columns.get_level_values("strategy"))
    }
    present(pd.DataFrame({"source": list(ours)}))
    sources = {
        "paper, as printed": published("ablation").set_index("strategy"),
        "paper, counted from its Table 7": ablation_counts(table_7, [*variants, "sia"]),
        **ours,
    }
    return pd.DataFrame(
        [
            [criterion.replace("_", " "), source, *counts[criterion]]
            for criterion in ("best", "better_on_large", "worse_on_small")
            for source, counts in sources.items()
        ],
        columns=["count", "source", "LC", "LC+EntireHop", "LC+OneHop (SIA)"],
    )


def published_splits(records: Records) -> pd.DataFrame:
    """GCN on the published splits and on ours, beside the paper's values."""
    datasets = list(present(where(records["runs"], split=PUBLISHED))["dataset"].unique())
    strategies = ["none", "sia", "sia_subgraph"]
    runs = where(records["runs"], dataset=datasets, backbone="gcn", strategy=strategies)
    rows = []
    for dataset in datasets:
        for split, on_split in where(runs, dataset=dataset).groupby("split", sort=False):
            for strategy, seeds in on_split.groupby("strategy", sort=False):
                row = {"dataset": dataset, "split": split, "model": model_name("gcn", strategy)}
                paper = where(
                    estimates.published_f1(), dataset=dataset, backbone="gcn", strategy=strategy
                )
                for test in PAPER_TESTS:
                    theirs = "".join(f" ({number(f1)})" for f1 in where(paper, test=test)["mean"])
                    row[f"F1 {TEST_NAMES[test]}"] = (
                        mean_and_sd(where(seeds, test=test)["f1"]) + theirs
                    )
                gain = paired_gain(where(on_split, test="large_test"), strategy)
                row["gain in F1 large"] = "" if strategy == "none" else gain.text()
                row["AUC matched"] = mean_and_sd(where(seeds, test="matched_test")["auc"])
                rows.append(row)
    return pd.DataFrame(rows)


def thresholds(records: Records) -> pd.DataFrame:
    """The search over SAGPool's threshold, if there was one."""
    losses = estimates.threshold_losses(on_main_split(records["runs"])).reset_index()
    searched = present(losses[losses.duplicated("dataset", keep=False)]).round({"val_loss": 4})
    return searched.set_axis(["dataset", "threshold", "mean validation loss"], axis=1)
