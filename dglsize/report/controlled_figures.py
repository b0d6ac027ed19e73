"""The figures of the controlled size study."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from dglsize.report.controlled_tables import CONTROLS, MATCHED, Scores, name_of
from dglsize.report.records import Records, where
from dglsize.report.style import BLUE, GREEN, GREY, ORANGE, panels
from dglsize.studies.strategies import ROBUST

_CURVES = {"size_only": GREY, "none": "#56B4E9", "sia": BLUE, "forest": GREEN, ROBUST: ORANGE}


def matched(records: Records) -> Figure:
    """Every method on the paper's large test and on the matched one, best first."""
    scores = Scores(records)
    methods = sorted(scores.methods, key=lambda method: scores(method).mean)
    shown = {
        "The paper's large test: AUC": ("auc", "large_test", 0.5),
        "With size matched: AUC": ("auc", MATCHED, 0.5),
        "With size matched: MCC": ("mcc", MATCHED, 0),
    }
    figure, axes = panels(1, len(shown), 3.3, 0.6 + 0.2 * len(methods), sharey=True)
    for ax, (title, (metric, test, chance)) in zip(axes[0], shown.items(), strict=True):
        ax.axvline(chance, color=GREY, linewidth=0.8, linestyle=":")
        for row, method in enumerate(methods):
            colour = ORANGE if method == ROBUST else GREY if method in CONTROLS else BLUE
            mean, low, high = scores(method, metric, test=test)
            ax.plot([low, high], [row, row], c=colour, linewidth=1.2)
            ax.plot(mean, row, "o", c=colour, ms=5)
        ax.set_title(title)
        ax.grid(axis="y", linewidth=0.4, alpha=0.4)
    axes[0, 0].set_yticks(range(len(methods)), map(name_of, methods))
    return figure


def by_size(records: Records) -> Figure:
    table = records["controlled_by_size"]
    datasets = table["dataset"].unique()
    figure, axes = panels(1, len(datasets), 2.1, 2.7, sharey=True)
    for ax, dataset in zip(axes[0], datasets, strict=True):
        ax.axhline(0.5, color=GREY, linewidth=0.8, linestyle=":")
        for method, colour in _CURVES.items():
            if len(curve := where(table, dataset=dataset, strategy=method)):
                ax.plot("nodes", "value", "o-", data=curve, c=colour, ms=3, label=name_of(method))
                if method in ("sia", ROBUST):
                    ax.fill_between("nodes", "low", "high", data=curve, fc=colour, alpha=0.15)
        ticks = where(table, dataset=dataset)["nodes"].unique()
        ax.set(title=dataset, xlabel="nodes", xscale="log")
        ax.set_xticks(ticks[::2], np.round(ticks[::2]).astype(int))
        ax.xaxis.set_minor_locator(NullLocator())
    axes[0, 0].set_ylabel("AUC")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure
