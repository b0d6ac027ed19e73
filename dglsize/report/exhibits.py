"""Every figure and table: its name, its caption, and how it follows from the records."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from dglsize.data.splits import PARTS, TESTS
from dglsize.report import (
    controlled_figures,
    controlled_tables,
    controlled_targets,
    rewiring_figures,
    rewiring_tables,
    shift_figures,
    shift_tables,
    training_figures,
    training_tables,
)
from dglsize.report.claims import claims
from dglsize.report.records import Records
from dglsize.report.training_tables import PAPER_TESTS
from dglsize.studies.strategies import PAPER_STRATEGIES


@dataclass(frozen=True)
class Exhibit:
    title: str
    caption: str
    make: Callable[[Records], Figure | pd.DataFrame]


def _shifts(title: str, source: str, *statistics: str, note: str = "") -> Exhibit:
    caption = (
        "Relative difference ± its standard error (mean distance at different / similar sizes). "
        f"A null is the same for graphs that draw from one distribution. {note}"
    )
    return Exhibit(
        title, caption.strip(), partial(shift_tables.shifts, source=source, statistics=statistics)
    )


_MAP = (
    "Distances between graphs, averaged in blocks; blue is near and red is far. "
    "A band that the null shows too comes from the number of nodes alone."
)


def _spectral_maps(title: str, *statistics: str) -> Exhibit:
    return Exhibit(title, _MAP, partial(shift_figures.spectral_maps, statistics=statistics))


def _closeness_maps(title: str, dataset: str | None) -> Exhibit:
    return Exhibit(title, _MAP, partial(shift_figures.closeness_maps, dataset=dataset))


def _counts(title: str, *parts: str) -> Exhibit:
    caption = "Graphs of each class, with the paper's counts in parentheses."
    return Exhibit(title, caption, partial(training_tables.class_counts, parts=parts))


def _scores(
    title: str, metric: str, strategies: tuple[str, ...], tests: tuple[str, ...]
) -> Exhibit:
    paper = ", with the paper's mean in parentheses" if metric == "f1" else ""
    make = partial(training_tables.scores, metric=metric, strategies=strategies, tests=tests)
    return Exhibit(title, f"Mean ± SD over the seeds, in percent{paper}.", make)


_SPECTRAL, _CLOSENESS = "spectral_shift", "closeness_shift"
_LAPLACIAN, _NEXT = (
    ("laplacian_eigenvalue", "laplacian_eigenvector"),
    ("eigenvector_2", "eigenvector_3"),
)
_SIA = "sia", "sia_subgraph"

SECTIONS: dict[str, dict[str, Exhibit]] = {
    "Summary": {},
    "The claims": {
        "claims": Exhibit(
            "Claims and verdicts",
            "Shifts are for BBBP, BACE and PROTEINS under the exact Wasserstein distance, ± their "
            "standard errors. Gains are points of F1, averaged over backbones and datasets, with "
            "95% intervals. A gain that does not hold is one whose interval excludes the paper's "
            "value and does not lie above zero; a smaller gain may still exist. The last column "
            "applies the same rules, nulls included, to the distance behind the paper's numbers. "
            "Claims on rewiring are in points of accuracy, paired by fold, with 95% intervals "
            "corrected for cross-validation.",
            claims,
        ),
    },
    "What shifts with size": {
        "decomposition": Exhibit(
            "Equation 3, checked",
            "A GCN layer rebuilt from each graph's spectrum, against DGL's GraphConv, in float64.",
            shift_tables.decomposition,
        ),
        "figure_1": _spectral_maps("Figure 1: degrees and eigenvalues", "degree", "eigenvalue"),
        "table_1": _shifts("Table 1: degrees and eigenvalues", _SPECTRAL, "degree", "eigenvalue"),
        "figure_4": _spectral_maps("Figure 4: the leading eigenvector", "eigenvector"),
        "table_6": _shifts(
            "Table 6: the leading eigenvector",
            _SPECTRAL,
            "eigenvector",
            note="The paper prints its two distances swapped; here they are in order.",
        ),
        "figure_laplacian": _spectral_maps("The normalized Laplacian", *_LAPLACIAN),
        "table_laplacian": _shifts("The normalized Laplacian, in numbers", _SPECTRAL, *_LAPLACIAN),
        "figure_next_eigenvectors": _spectral_maps("The next eigenvectors", *_NEXT),
        "table_next_eigenvectors": _shifts(
            "The next eigenvectors, in numbers",
            _SPECTRAL,
            *_NEXT,
            note="Graphs in which the eigenvalue is repeated are left out.",
        ),
    },
    "The two observations": {
        "figure_2": Exhibit(
            "Figure 2: closeness and eigenvalues",
            "Each point is one of 200 random pairs of graphs; r is over all pairs.",
            shift_figures.correlation,
        ),
        "table_correlation": Exhibit(
            "The correlation of Figure 2",
            "Pearson's r ± its standard error. In the null, two graphs share only their sizes.",
            shift_tables.correlation,
        ),
        "table_global_closeness": _shifts("Global closeness", _CLOSENESS, "closeness"),
        "figure_3": _closeness_maps("Figure 3: local closeness in BACE", "BACE"),
        "figure_5": _closeness_maps("Figure 5: local closeness in BBBP", "BBBP"),
        "figure_6": _closeness_maps("Figure 6: local closeness in PROTEINS", "PROTEINS"),
        "figure_local_closeness": _closeness_maps("Local closeness in other datasets", None),
        "table_2": _shifts(
            "Table 2: local closeness", _CLOSENESS, *(f"closeness_{h}" for h in shift_tables.HOPS)
        ),
        "table_hops": Exhibit(
            "The choice of h",
            f"The largest h of 2, 3 and 4 up to which every shift is below "
            f"{shift_tables.LARGE_SHIFT}%, or else 1.",
            shift_tables.hops,
        ),
    },
    "Does SIA help?": {
        "table_4": _counts("Table 4: labels by size", "all", "smallest_half", "largest_tenth"),
        "table_5": _counts("Table 5: the split", *PARTS),
        "table_3": _scores("Table 3: F1", "f1", ("none", "sagpool", *_SIA), PAPER_TESTS),
        "figure_sia_gains": Exhibit(
            "What SIA gains",
            "SIA less the plain model, paired by seed, with 95% intervals over the seeds.",
            training_figures.sia_gains,
        ),
        "table_7": _scores(
            "Table 7: F1 in the ablation", "f1", ("none", "lc", "lc_entire_hop", *_SIA), PAPER_TESTS
        ),
        "table_8": Exhibit(
            "Table 8: the ablation, counted",
            "Cells in which a variant is the best of the three (on either test; ties count for "
            "each), better than the plain model on the large test, and worse on the small one.",
            training_tables.ablation,
        ),
        "table_thresholds": Exhibit(
            "The search over SAGPool's threshold",
            "All other tables use each dataset's threshold of least validation loss.",
            training_tables.thresholds,
        ),
        "table_published_splits": Exhibit(
            "GCN on the published splits",
            "Mean ± SD over the seeds, with the paper's mean in parentheses. Gains are paired by "
            "seed, with 95% intervals.",
            training_tables.published_splits,
        ),
    },
    "What F1 leaves out": {
        "figure_controls": Exhibit(
            "The networks beside two controls",
            "One control always predicts the positive class; the other is a logistic regression "
            "on the log number of nodes. In the matched test, size says nothing about the class.",
            training_figures.controls,
        ),
        "table_overview": Exhibit(
            "All metrics at a glance",
            "Means over seeds, backbones and datasets, in percent.",
            training_tables.overview,
        ),
        "table_gains": Exhibit(
            "Gains over the plain model",
            "Points, with 95% intervals over the cells of backbone and dataset.",
            training_tables.gains,
        ),
        "table_auc": _scores("AUC", "auc", PAPER_STRATEGIES, TESTS),
        "table_mcc": _scores("Matthews correlation", "mcc", PAPER_STRATEGIES, TESTS),
    },
    "A test that size cannot pass": {
        "figure_matched": Exhibit(
            "The remedies, with and without size as a clue",
            "Means over datasets and seeds, with 95% intervals. Controls are grey; the dotted "
            "line is chance.",
            controlled_figures.matched,
        ),
        "table_controlled_gains": Exhibit(
            "Gains over the plain network",
            "Means over datasets and seeds, with paired 95% intervals.",
            controlled_tables.gains,
        ),
        "table_controlled": Exhibit(
            "Every method on the three tests",
            "Means over datasets and seeds.",
            controlled_tables.overview,
        ),
        "table_controlled_datasets": Exhibit(
            "The matched test, by dataset",
            "AUC / MCC, as means over the seeds.",
            controlled_tables.by_dataset,
        ),
    },
    "What works instead": {
        "table_targets": Exhibit(
            "The targets",
            "Means over datasets and seeds, with paired 95% intervals. Within noise: the interval "
            "includes the target.",
            controlled_targets.targets,
        ),
        "table_ablation": Exhibit(
            "The robust strategy, taken apart",
            "Differences from the whole, with paired 95% intervals. The networks alone are the "
            "plain baseline with the same features, ensemble and centring.",
            controlled_tables.ablation,
        ),
        "figure_by_size": Exhibit(
            "AUC against size",
            "The small test, and then each quarter of the graphs outside the pool, at its median "
            "size. These are not matched, so size alone can still help. Bands are 95% intervals.",
            controlled_figures.by_size,
        ),
    },
    "Rewiring, as the report ran it": {
        "figure_rewirings": Exhibit(
            "One graph under each rewiring",
            "Added edges are orange. +FA and AllFA use the same complete graph, in the last layer "
            "or in all. EGP's and CGP's edges serve every second layer.",
            rewiring_figures.drawing,
        ),
        "table_rewiring_1": Exhibit(
            "The report's Table 1: hyperparameters",
            "Ours are read from the run records.",
            rewiring_tables.settings,
        ),
        "table_rewiring_2": Exhibit(
            "The report's Table 2: accuracy",
            "Mean ± standard error over the folds, in percent. In parentheses, the report's mean "
            "with the standard error of its own folds, which is not the ± that it prints.",
            rewiring_tables.accuracies,
        ),
        "figure_rewiring_folds": Exhibit(
            "Table 2, fold by fold",
            "Each dot is one of our folds. Bars are means ± two standard errors.",
            rewiring_figures.folds,
        ),
        "table_rewiring_follow_up": Exhibit(
            "The cells that disagree, run again as the report's code runs them",
            "That code never reshuffles its batches, and uses a dropout of 0.2 for GAT and +FA on "
            "ENZYMES. z is our mean less the report's, in standard errors of that difference. "
            "Folds share most of their training graphs, so those errors are somewhat too small.",
            rewiring_tables.follow_up,
        ),
    },
    "Rewiring, under a fair protocol": {
        "figure_rewiring_gains": Exhibit(
            "What each rewiring gains",
            "Test accuracy less the plain backbone's, paired by fold. Thick lines: 95% intervals "
            "corrected for cross-validation. Thin lines: also for the comparisons of one backbone "
            "on one dataset.",
            rewiring_figures.gains,
        ),
        "table_rewiring_accuracy": Exhibit(
            "Test accuracy",
            "Mean ± standard error over the folds, in percent, with the training accuracy of the "
            "kept epoch in parentheses. The MLP sees no edges.",
            rewiring_tables.fair_accuracies,
        ),
        "table_rewiring_gains": Exhibit(
            "Gains over the plain backbone",
            "Points of test accuracy, with 95% intervals corrected for cross-validation and for "
            "the comparisons of one backbone on one dataset. The MLP and the transformer are "
            "compared with the first backbone.",
            rewiring_tables.gains,
        ),
        "table_rewiring_random": Exhibit(
            "Gains over as many random edges",
            "Points of test accuracy, with intervals as above.",
            rewiring_tables.over_random,
        ),
        "table_rewiring_measures": Exhibit(
            "What each rewiring does to the graphs",
            "Means over the graphs, on the union of all layers' edges. DropEdge evaluates on the "
            "whole graph. Seconds are for the whole dataset; a rewiring inside the model has none.",
            rewiring_tables.measures,
        ),
        "figure_rewiring_measures": Exhibit(
            "Connectivity and cost against gain",
            "Each point is a rewiring on a dataset, with its gain averaged over the backbones. "
            "Ratios are to the original graphs; ρ is Spearman's, over the points.",
            rewiring_figures.measures,
        ),
    },
    "TreeNeighborsMatch": {
        "figure_trees": Exhibit(
            "Fitting the trees within a budget",
            "The best running accuracy of any epoch. The published values are for the plain "
            "backbone, after very long training.",
            rewiring_figures.trees,
        ),
        "table_trees": Exhibit(
            "Training accuracy by depth",
            "In percent, with the published values in parentheses.",
            rewiring_tables.trees,
        ),
    },
    "Limits": {},
}
EXHIBITS = {name: exhibit for section in SECTIONS.values() for name, exhibit in section.items()}
