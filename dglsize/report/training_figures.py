"""The figures on trained models."""

import numpy as np
from matplotlib.figure import Figure

from dglsize.report import estimates
from dglsize.report.records import Records, present, where
from dglsize.report.style import BLUE, GREEN, GREY, ORANGE, STRATEGY_NAMES, TEST_NAMES, panels


def sia_gains(records: Records) -> Figure:
    """SIA's gain in large-test F1 for each backbone, beside the paper's."""
    runs = where(estimates.main_runs(records), test="large_test")
    present(where(runs, strategy="none"))
    variants = present(where(runs, strategy=["sia", "sia_subgraph"]))["strategy"].unique()
    backbones, datasets = runs["backbone"].unique(), runs["dataset"].unique()
    paper = estimates.published_means()
    paper = paper["sia", "large_test"] - paper["none", "large_test"]

    figure, axes = panels(1, len(datasets), 3.1, 3.1, sharex=True, sharey=True)
    rows = np.arange(len(backbones))
    for ax, dataset in zip(axes[0], datasets, strict=True):
        ax.axvline(0, color=GREY, linewidth=0.8)
        for strategy, colour, shift in zip(variants, (BLUE, GREEN), (0, 0.22), strict=False):
            cells = (where(runs, dataset=dataset, backbone=backbone) for backbone in backbones)
            mean, low, _ = np.array([estimates.paired_gain(cell, strategy) for cell in cells]).T
            label = f"ours: {STRATEGY_NAMES[strategy]}"
            ax.errorbar(mean, rows + shift, xerr=mean - low, fmt="o", ms=4, c=colour, label=label)
        theirs = [paper.get((dataset, backbone), np.nan) for backbone in backbones]
        ax.plot(theirs, rows - 0.22, "D", ms=4, c=ORANGE, label="paper")
        ax.set(title=dataset, xlabel="gain in large-test F1 (points)")
    axes[0, 0].set_yticks(rows, [backbone.upper() for backbone in backbones])
    axes[0, 0].invert_yaxis()
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def controls(records: Records) -> Figure:
    """Every model's F1 and AUC on each test, beside the controls that use no structure."""
    runs, baselines = estimates.main_runs(records), estimates.on_main_split(records["controls"])
    datasets = runs["dataset"].unique()
    figure, axes = panels(2, len(datasets), 3.1, 2.3, sharex=True, sharey=True)
    tests = np.arange(len(TEST_NAMES))
    for column, dataset in zip(axes.T, datasets, strict=True):
        column[0].set_title(dataset)
        for ax, metric in zip(column, ("f1", "auc"), strict=True):
            by_model = where(runs, dataset=dataset).groupby(["backbone", "strategy", "test"])
            means = 100 * by_model[metric].mean().unstack("test")[list(TEST_NAMES)].to_numpy()
            spread = tests + np.linspace(-0.25, 0.25, len(means) + 2)[1:-1, None]
            label = "a network (mean over seeds)"
            ax.scatter(spread, means, 9, BLUE, alpha=0.7, linewidths=0, label=label)
            for control, colour, line in (
                ("size_only", ORANGE, "-"),
                ("always_positive", GREY, "--"),
            ):
                score = where(baselines, dataset=dataset, control=control).set_index("test")[metric]
                ends = tests - 0.36, tests + 0.36
                ax.hlines(
                    100 * score[list(TEST_NAMES)],
                    *ends,
                    colors=colour,
                    linestyles=line,
                    label=STRATEGY_NAMES[control],
                )
            ax.set_xticks(tests, [f"{name} test" for name in TEST_NAMES.values()])
            ax.set_ylim(-3, 103)
    axes[0, 0].set_ylabel("F1 (%)")
    axes[1, 0].set_ylabel("AUC (%)")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
