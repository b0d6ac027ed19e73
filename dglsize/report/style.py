"""One look for every figure, and one name for every method."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dglsize.studies.rewirings import METHODS, RANDOM

BLUE, ORANGE, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#555555"

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "text.parse_math": False,  # a dataset's name may hold a dollar sign
}

STRATEGY_NAMES = {
    "none": "plain",
    "sagpool": "SAGPool",
    "lc": "LC",
    "lc_entire_hop": "LC+EntireHop",
    "sia": "SIA",
    "sia_subgraph": "SIA (subgraph)",
    "always_positive": "always positive",
    "size_only": "size only",
    "fa": "+FA",
    "virtual_node": "virtual node",
    "egp": "EGP",
    "all_fa": "AllFA",
    "attention_node": "attention node",
    "cgp": "CGP",
    "sdrf": "SDRF",
    "fosr": "FoSR",
    "drop_edge": "DropEdge",
    "sia_cycles": "SIA on cycles",
    "size_shift_reg": "SizeShiftReg",
    "mean": "mean readout",
    "sum": "sum readout",
    "robust": "robust",
    "forest": "forest",
    "sia_ensemble": "SIA, with robust's features and ensemble",
    "robust_without_kernel": "without the kernel",
    "robust_without_trees": "without the trees",
    "robust_without_networks": "without the networks",
    "robust_uncentred": "without centring",
    "robust_on_subtrees": "with only the forest's subtrees",
    "robust_kernel": "the kernel alone",
    "robust_trees": "the trees alone",
    "robust_networks": "the networks alone",
}
TEST_NAMES = {"small_test": "small", "large_test": "large", "matched_test": "matched"}


def rewiring_name(strategy: str) -> str:
    """
    >>> rewiring_name("random_fosr"), rewiring_name("my_own")
    ('random like FoSR', 'my_own')
    """
    if strategy.startswith(RANDOM):
        return f"random like {rewiring_name(strategy.removeprefix(RANDOM))}"
    return STRATEGY_NAMES[strategy] if strategy in METHODS else strategy


def model_name(backbone: str, strategy: str) -> str:
    """
    >>> model_name("gcn", "none"), model_name("gat", "sia")
    ('GCN', 'GAT + SIA')
    """
    return backbone.upper() + ("" if strategy == "none" else f" + {STRATEGY_NAMES[strategy]}")


def panels(
    rows: int, columns: int, width: float, height: float, **shared: Any
) -> tuple[Figure, np.ndarray]:
    """A figure with a grid of panels of the given size in inches."""
    figure = Figure((max(width * columns, 6), height * rows + 0.3), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)
