"""Score strategies where it is safe to choose among them: away from the benchmark's tests.

The benchmark's datasets are cut down to their pool of small graphs, and that is split by size
again. Any other dataset is used whole.
"""

import argparse
import math
import warnings

import pandas as pd
from timing import print_header, print_row

import dglsize
from dglsize.data import Dataset, size_split
from dglsize.data.dataset import subset
from dglsize.data.splits import order_by_size
from dglsize.studies.protocol import BENCHMARK, protocol_for


def development_set(name: str) -> Dataset:
    dataset = dglsize.load(name)
    if dataset.name not in BENCHMARK:
        return dataset
    pool = math.floor(protocol_for(dataset).pool_share * len(dataset))
    return subset(dataset, order_by_size(dataset, seed=0)[:pool])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", default=[*BENCHMARK, "IMDB-BINARY"])
    parser.add_argument("--strategies", nargs="+", default=["none", "robust"])
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()

    warnings.simplefilter("ignore")  # of shrunken large tests, which are not used here
    runs = pd.concat(
        dglsize.train(
            each, strategy=options.strategies, seeds=options.seeds, split=size_split(each)
        )
        for each in map(development_set, options.data)
    )
    matched = runs[runs["test"] == "matched_test"]
    print_header("AUC / MCC", *matched["dataset"].unique(), "mean")
    for strategy, rows in matched.groupby("strategy", sort=False):
        scores = rows.groupby("dataset", sort=False)[["auc", "mcc"]].mean()
        cells = *scores.to_numpy(), scores.mean()
        print_row([strategy, *(f"{auc:.2f} / {mcc:.2f}" for auc, mcc in cells)])


if __name__ == "__main__":
    main()
