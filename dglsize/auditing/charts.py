"""The page's charts."""

import base64
import io
import warnings
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dglsize.auditing.verdict import Words
from dglsize.data import Dataset
from dglsize.report.style import BLUE, GREEN, GREY, ORANGE, panels


def as_image(figure: Figure) -> str:
    """A data URL, which keeps the page in one file."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a label in a script that the font lacks
        figure.savefig(buffer, format="png", metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def sizes_by_class(dataset: Dataset, cutoff: int, words: Words) -> str:
    figure, ((ax,),) = panels(1, 1, 7, 2.2)
    sizes = dataset.sizes
    top = max(int(np.percentile(sizes, 99)), cutoff + 1)
    step = max(1, (top - sizes.min()) // 35)
    bins = np.arange(sizes.min(), top + step + 1, step) - 0.5
    ax.set_prop_cycle(color=[BLUE, ORANGE, GREEN, "#CC79A7", "#E69F00", "#56B4E9", GREY])
    for label, name in list(enumerate(dataset.classes))[:7]:
        chosen = np.minimum(sizes[dataset.labels == label], top)
        shares = np.full(len(chosen), 100 / len(chosen))
        ax.hist(
            chosen, bins, weights=shares, histtype="step", linewidth=1.5, label=f"class {name[:30]}"
        )
    ax.axvline(cutoff + 0.5, color=GREY, linestyle="--", linewidth=1, label="cut-off")
    ax.set(
        xlabel=f"{words.nodes} (the last bin holds all larger ones too)", ylabel="% of the class"
    )
    figure.legend(loc="outside right upper")
    return as_image(figure)


def performance_by_size(bins: list[dict[str, Any]], words: Words) -> str:
    figure, ((ax,),) = panels(1, 1, 7, 2.8)
    places = np.arange(len(bins))
    for place, row in zip(places, bins, strict=True):
        if row["side"] == "source":
            ax.axvspan(place - 0.5, place + 0.5, color="#F0F0F0", linewidth=0)
    arms = [
        ("auc", BLUE, -0.07, f"trained on {words.source} {words.things} (shaded sizes)"),
        ("random_split_auc", ORANGE, 0.07, "trained on as many of all sizes"),
    ]
    for key, colour, shift, label in arms:
        value, low, high = (
            np.array([row[key][end] for row in bins]) for end in ("value", "low", "high")
        )
        ax.vlines(places + shift, low, high, color=colour)
        ax.plot(places + shift, value, "o", color=colour, label=label)
    ax.axhline(0.5, color=GREY, linestyle=":", linewidth=1, label="guessing")
    ax.set_xticks(places, [f"{row['min_nodes']} to {row['max_nodes']}" for row in bins])
    ax.set(xlabel=words.nodes, ylabel="AUC", xlim=(-0.5, len(bins) - 0.5))
    ax.set_ylim(min(ax.get_ylim()[0], 0.4), 1.02)
    figure.legend(loc="outside lower center", ncols=3)
    return as_image(figure)
