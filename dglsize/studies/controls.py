"""Simple predictions, which any network should beat."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from dglsize.data import Dataset, Split
from dglsize.robust.count_models import labelling_of
from dglsize.robust.substructures import in_columns, subtree_counts
from dglsize.studies.protocol import upsample
from dglsize.training.metrics import score


def control_probabilities(dataset: Dataset, split: Split) -> dict[str, np.ndarray]:
    """For every graph: always the last class, and a logistic regression on log size.

    The regression is fitted on the same upsampled training graphs as the networks.
    """
    log_size, epoch = np.log(dataset.sizes)[:, None], upsample(dataset, split["train"])
    regression = LogisticRegression().fit(log_size[epoch], dataset.labels[epoch])
    constant, by_size = np.zeros((2, len(dataset), len(dataset.classes)))
    constant[:, -1] = 1
    by_size[:, regression.classes_] = regression.predict_proba(log_size)
    return {"always_positive": constant, "size_only": by_size}


def forest_probabilities(dataset: Dataset, split: Split, seed: int, jobs: int | None) -> np.ndarray:
    """For every graph: a random forest on subtree counts, with balanced classes.

    It has no use for a validation set, so it learns from those graphs too.
    """
    known = np.union1d(split["train"], split["val"])
    counts = subtree_counts(dataset.graph, labelling_of(dataset, known))
    counts = in_columns(counts, np.unique(counts[known].indices))
    forest = RandomForestClassifier(
        300, class_weight="balanced", random_state=seed, n_jobs=jobs or -1
    ).fit(counts[known], dataset.labels[known])
    probabilities = np.zeros((len(dataset), len(dataset.classes)))
    # Threads would add up the trees in any order.
    probabilities[:, forest.classes_] = forest.set_params(n_jobs=1).predict_proba(counts)
    return probabilities


def score_controls(dataset: Dataset, split: Split) -> pd.DataFrame:
    return pd.DataFrame(
        {"dataset": dataset.name, "split": split.name, "control": control, "test": test}
        | score(dataset.labels[split[test]], probabilities[split[test]])
        for control, probabilities in control_probabilities(dataset, split).items()
        for test in split.tests
    )
