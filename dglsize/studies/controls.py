"""Predictions that use no structure, which any model should beat."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from dglsize.data import Dataset, Split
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


def score_controls(dataset: Dataset, split: Split) -> pd.DataFrame:
    return pd.DataFrame(
        {"dataset": dataset.name, "split": split.name, "control": control, "test": test}
        | score(dataset.labels[split[test]], probabilities[split[test]])
        for control, probabilities in control_probabilities(dataset, split).items()
        for test in split.tests
    )
