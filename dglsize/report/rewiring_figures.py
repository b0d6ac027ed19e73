"""The figures on rewiring."""

import math
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dglsize.report.records import Records, present, published, where
from dglsize.report.rewiring_estimates import PARTS, agreement, paired_gains
from dglsize.report.style import BLUE, GREEN, GREY, ORANGE, panels, rewiring_name
from dglsize.shift.connectivity import MEASURES
from dglsize.studies.rewirings import RANDOM, REWIRABLE

_BACKBONE_COLOURS = dict(zip(REWIRABLE, (BLUE, ORANGE, GREEN), strict=True))


def drawing(records: Records) -> Figure:
    """One graph, with the edges that each rewiring adds."""
    edges = present(records["rewiring_drawing"])
    names = edges["strategy"].unique()
    columns = min(len(names), 4)
    figure, axes = panels(math.ceil(len(names) / columns), columns, 2.3, 2.2)
    for ax, name in zip(axes.flat, names, strict=False):
        for added, style in ((True, (ORANGE, 0.6, 0.55)), (False, ("black", 1.4, 1))):
            ends = where(edges, strategy=name, added=added)[["x0", "y0", "x1", "y1"]].to_numpy()
            colour, width, alpha = style
            lines = ends.reshape(-1, 2, 2)
            ax.add_collection(LineCollection(lines, colors=colour, linewidths=width, alpha=alpha))
            ax.scatter(*lines.reshape(-1, 2).T, 12, colour, zorder=3, linewidths=0)
        original = f"{edges['dataset'].iloc[0]}, graph {edges['graph'].iloc[0]}"
        title = {"none": original, "fa": "+FA, AllFA"}.get(name, rewiring_name(name))
        ax.set(title=title, xlim=(-1.35, 1.35), ylim=(-1.35, 1.35), aspect="equal")
    for ax in axes.flat:
        ax.set_axis_off()
    return figure


def folds(records: Records) -> Figure:
    """Every fold's accuracy under the report's protocol, beside the report's means."""
    runs = where(records["rewiring_runs"], backbone="gat")
    both, datasets = agreement(runs), runs["dataset"].unique()
    figure, axes = panels(len(PARTS), len(datasets), 4.4, 2.4, sharex=True)
    for row, (part, column) in zip(axes, PARTS.items(), strict=True):
        row[0].set_ylabel(f"{part} accuracy (%)")
        for ax, dataset in zip(row, datasets, strict=True):
            cells = where(both, dataset=dataset, part=part)
            places = np.arange(len(cells))
            for place, strategy in enumerate(cells["strategy"]):
                scores = 100 * where(runs, dataset=dataset, strategy=strategy)[column]
                spread = place + np.linspace(-0.32, -0.12, len(scores))
                ax.scatter(spread, scores, 7, BLUE, alpha=0.45, linewidths=0)
            ours = places, cells["ours"], 2 * cells["error"]
            theirs = places + 0.2, cells["mean"], 2 * cells["their_error"]
            ax.errorbar(*ours, fmt="o", ms=4, c=BLUE, label="ours")
            ax.errorbar(*theirs, fmt="D", ms=4, c=ORANGE, label="report")
            ax.set_xticks(places, [rewiring_name(name) for name in cells["strategy"]])
            ax.set_title(dataset if part == "train" else "")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def gains(records: Records) -> Figure:
    """Each rewiring's paired gain, by dataset and backbone."""
    table = present(where(paired_gains(records["fair_runs"]), backbone=REWIRABLE))
    names, datasets, backbones = (
        table[key].unique() for key in ("strategy", "dataset", "backbone")
    )
    figure, axes = panels(1, len(datasets), 2.6, 1 + 0.34 * len(names), sharey=True)
    row_of = {name: row for row, name in enumerate(names)}
    for ax, dataset in zip(axes[0], datasets, strict=True):
        ax.axvline(0, color=GREY, linewidth=0.8)
        for index, backbone in enumerate(backbones):
            cells, colour = (
                where(table, dataset=dataset, backbone=backbone),
                _BACKBONE_COLOURS[backbone],
            )
            rows = cells["strategy"].map(row_of) + 0.24 * (index - (len(backbones) - 1) / 2)
            ax.hlines(rows, cells["joint_low"], cells["joint_high"], colour, linewidth=0.6)
            ax.hlines(rows, cells["low"], cells["high"], colour, linewidth=1.8)
            ax.plot(cells["gain"], rows, "o", ms=4, c=colour, label=backbone.upper())
        ax.set(title=dataset, xlabel="gain in test accuracy (points)")
    axes[0, 0].set_yticks(range(len(names)), map(rewiring_name, names))
    axes[0, 0].invert_yaxis()
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _measures_and_gains(records: Records) -> pd.DataFrame:
    """One row for each dataset and rewiring, with its measures relative to the original graphs."""
    table = present(where(paired_gains(records["fair_runs"]), backbone=REWIRABLE))
    gain = table.groupby(["dataset", "strategy"], sort=False)["gain"].mean().reset_index()
    measured = records["rewiring_measures"]
    both = gain.merge(measured).merge(
        where(measured, strategy="none"), on="dataset", suffixes=("", "_0")
    )
    for name in MEASURES:
        both[name] /= both[f"{name}_0"]
    return present(both)


def measures(records: Records) -> Figure:
    """Each measure of a rewiring against its gain."""
    points = _measures_and_gains(records)
    labels = {
        "spectral_gap": "spectral gap (ratio)",
        "diameter": "diameter (ratio)",
        "resistance": "total resistance (ratio)",
        "edges_added": "edges added to a graph",
        "seconds": "seconds to rewire the dataset",
    }
    kinds = points["strategy"].where(~points["strategy"].str.startswith(RANDOM), "random edges")
    colours = dict(zip(kinds.unique(), cycle(colormaps["tab10"](range(10))), strict=False))
    markers = dict(zip(points["dataset"].unique(), cycle("os^Dv"), strict=False))
    figure, axes = panels(2, 3, 3.2, 2.6, sharey=True)
    for ax, (name, label) in zip(axes.flat, labels.items(), strict=False):
        ax.axhline(0, color=GREY, linewidth=0.8)
        for (_, point), kind in zip(points.iterrows(), kinds, strict=True):
            marker = markers[point["dataset"]]
            ax.plot(point[name], point["gain"], marker, ms=4.5, alpha=0.7, color=colours[kind])
        if name in ("edges_added", "seconds"):
            ax.set_xscale("symlog", linthresh=1 if name == "edges_added" else 0.1)
        elif name == "spectral_gap":
            ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter("")
        varies = min(points[name].nunique(), points["gain"].nunique()) > 1
        rho = points[name].corr(points["gain"], "spearman") if varies else math.nan
        ax.set(xlabel=label, title=f"ρ = {rho:.2f}".replace("-", "−") if varies else "")
    for ax in axes[:, 0]:
        ax.set_ylabel("gain in test accuracy (points)")
    handles = [
        *(
            Line2D([], [], ls="", marker="o", c=c, label=rewiring_name(k))
            for k, c in colours.items()
        ),
        *(
            Line2D([], [], ls="", marker=m, c="black", mfc="none", label=k)
            for k, m in markers.items()
        ),
    ]
    axes[1, 2].legend(handles=handles, loc="center", ncols=2)
    axes[1, 2].set_axis_off()
    return figure


def trees(records: Records) -> Figure:
    """Training accuracy by depth, for each backbone and rewiring."""
    runs = present(records["tree_runs"])
    backbones, depths = runs["backbone"].unique(), np.sort(runs["tree_depth"].unique())
    figure, axes = panels(1, len(backbones), 3.0, 2.9, sharey=True)
    for ax, backbone in zip(axes[0], backbones, strict=True):
        by_rewiring = where(runs, backbone=backbone).groupby("strategy", sort=False)
        for (strategy, cells), marker in zip(by_rewiring, cycle("os^v"), strict=False):
            fits = 100 * cells.groupby("tree_depth")["train_accuracy"].mean()
            ax.plot(fits, marker=marker, ms=5, mfc="none", label=rewiring_name(strategy))
        theirs = where(published("trees"), backbone=backbone, tree_depth=list(depths))
        ax.plot(
            theirs["tree_depth"],
            100 * theirs["train_accuracy"],
            "D--",
            ms=3,
            c=GREY,
            label="published",
        )
        ax.plot(depths, 100 / 2.0**depths, ":", c=GREY, label="chance")
        ax.set(title=backbone.upper(), xlabel="depth of the tree", xticks=depths, ylim=(0, 104))
    axes[0, 0].set_ylabel("training accuracy (%)")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure
