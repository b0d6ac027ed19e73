"""The figures on distribution shift."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from dglsize.report.records import Records, present, where
from dglsize.report.shift_tables import HOPS, PAPER_DISTANCE_FIRST
from dglsize.report.style import BLUE, panels
from dglsize.report.text import number
from dglsize.shift.statistics import STATISTICS
from dglsize.studies.protocol import PAPER


def spectral_maps(records: Records, statistics: Sequence[str]) -> Figure:
    return _maps(where(records["spectral_maps"], statistic=list(statistics)))


def closeness_maps(records: Records, dataset: str | None) -> Figure:
    """For one of the paper's datasets, or with None for all the others."""
    maps = where(records["closeness_maps"], statistic=[f"closeness_{hops}" for hops in HOPS])
    return _maps(where(maps, dataset=dataset) if dataset else maps[~maps["dataset"].isin(PAPER)])


def _maps(maps: pd.DataFrame) -> Figure:
    """A row for each statistic and dataset: both distances, each beside its null."""
    statistics = present(maps)["statistic"].unique()
    maps = pd.concat([where(maps, statistic=statistic) for statistic in statistics])
    rows = maps.groupby(["statistic", "dataset"], sort=False)
    figure, axes = panels(len(rows), 4, 2.2, 2.0)
    # A shift is a ratio of distances, so each panel is drawn relative to its own mean.
    scale = LogNorm(1 / 2, 2, clip=True)
    for row, ((statistic, dataset), four) in zip(axes, rows, strict=True):
        row[0].set_ylabel(f"{dataset}\n{STATISTICS[statistic].title}")
        kinds = product(PAPER_DISTANCE_FIRST, ("data", "null"))
        for ax, (distance, source) in zip(row, kinds, strict=True):
            blocks = where(four, distance=distance, source=source)
            matrix = _matrix(blocks["lower_triangle"]) + 1e-12
            image = ax.imshow(matrix / matrix.mean(), "coolwarm", scale, interpolation="none")
            _label_sizes(ax, blocks["nodes"].to_numpy())
            ax.set_title(distance if source == "data" else f"{distance}, null")
    bar = figure.colorbar(image, ax=axes, shrink=min(1, 2 / len(rows)), aspect=30, pad=0.02)
    bar.set_ticks([0.5, 0.7, 1, 1.4, 2], labels=["0.5", "0.7", "1", "1.4", "2"])
    bar.set_label("distance / the panel's mean")
    bar.minorticks_off()
    figure.supxlabel("graphs from small to large; the ticks give their numbers of nodes", size=9)
    return figure


def _matrix(lower_triangle: pd.Series) -> np.ndarray:
    matrix = np.zeros((len(lower_triangle),) * 2)
    lower = np.tril_indices(len(matrix))
    matrix[lower] = matrix.T[lower] = np.array(" ".join(lower_triangle).split(), dtype=float)
    return matrix


def _label_sizes(ax: Axes, nodes: np.ndarray) -> None:
    ticks = np.linspace(0, len(nodes) - 1, 4).round().astype(int)
    ax.set_xticks(ticks, nodes[ticks])
    ax.set_yticks(ticks, nodes[ticks])
    ax.tick_params(labelsize=7, length=2)
    ax.spines[:].set_visible(False)


def correlation(records: Records) -> Figure:
    datasets = records["distance_pairs"].groupby("dataset", sort=False)
    figure, axes = panels(2, len(datasets), 3.1, 2.8)
    for column, (dataset, both) in zip(axes.T, datasets, strict=True):
        for ax, distance in zip(column, PAPER_DISTANCE_FIRST, strict=True):
            pairs = where(both, distance=distance)
            fit = where(records["correlation"], dataset=dataset, distance=distance).iloc[0]
            ax.scatter(pairs["closeness"], pairs["eigenvalue"], 9, BLUE, alpha=0.6, linewidths=0)
            r, null = number(fit["r"], 2), number(fit["null_r"], 2)
            ax.set_title(f"{dataset}, {distance}\nr = {r} (null {null})")
            ax.set(xlabel="closeness distance", ylabel="eigenvalue distance")
    return figure
