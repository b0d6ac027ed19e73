"""How often the audit raises the alarm on synthetic data, with and without a planted fault."""

import argparse
import os
import tempfile
from collections import Counter
from collections.abc import Callable

import networkx as nx
import numpy as np

from dglsize.auditing import Audit

# A graph's label, from its size, whether it carries a mark, and a number drawn from U(0, 1).
Rule = Callable[[int, bool, float], bool]

SOUND: dict[str, Rule] = {
    "a mark gives the label, with 5% noise": lambda size, marked, coin: marked != (coin < 0.05),
    "a mark gives the label, with 25% noise": lambda size, marked, coin: marked != (coin < 0.25),
    "the label is noise": lambda size, marked, coin: coin < 0.5,
}
PLANTED: dict[str, Rule] = {
    "a mark gives the label in small graphs only": lambda size, marked, coin: (
        marked if size < 30 else coin < 0.5
    ),
    "size gives the label in small graphs only": lambda size, marked, coin: (
        size > 20 if size < 30 else coin < 0.5
    ),
    "the label's chance rises with size": lambda size, marked, coin: coin < (size - 5) / 50,
    "a mark gives the label except in the largest graphs": lambda size, marked, coin: (
        marked if size < 43 else coin < 0.5
    ),
    "size is the label": lambda size, marked, coin: size >= 30,
}


def synthetic(rule: Rule, count: int = 600, seed: int = 0) -> list[tuple[nx.Graph, int]]:
    """Random trees of 10 to 49 nodes, half of which have three marked nodes."""
    rng, pairs = np.random.default_rng(seed), []
    for _ in range(count):
        size, marked = int(rng.integers(10, 50)), bool(rng.integers(2))
        tree = nx.Graph((node, int(rng.integers(node))) for node in range(1, size))
        kinds = rng.choice(["a", "b"], size).tolist()
        kinds[:3] = ["mark"] * 3 if marked else kinds[:3]
        nx.set_node_attributes(tree, dict(zip(tree, kinds, strict=True)), "label")
        pairs.append((tree, int(rule(size, marked, rng.random()))))
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=20, help="for each rule")
    count = parser.parse_args().datasets
    print("| data | planted | alarms | outcomes |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as os.environ["DGLSIZE_HOME"]:
        for name, rule in (SOUND | PLANTED).items():
            datasets = (synthetic(rule, seed=100 + seed) for seed in range(count))
            verdicts = [Audit(each, remedies=[], epochs=25, jobs=1)._verdict for each in datasets]
            outcomes = Counter(verdict["outcome"] for verdict in verdicts).most_common()
            alarms = sum(verdict["alarm"] for verdict in verdicts)
            listed = ", ".join(f"{times} `{outcome}`" for outcome, times in outcomes)
            planted = "yes" if name in PLANTED else "no"
            print(f"| {name} | {planted} | {alarms} of {count} | {listed} |", flush=True)


if __name__ == "__main__":
    main()
