"""First-order spectral rewiring (Karhadkar et al.)."""

import numpy as np

from dglsize.errors import whole_number
from dglsize.transforms.rewiring import Change, Rewiring, Structure
from dglsize.transforms.spectra import check_dense

_FIRST_STEPS = 5


class FoSR(Rewiring):
    """Add, one by one, the `edges` edges that promise to raise the spectral gap the most.

    A power iteration tracks the second eigenvector x of D^-½ A D^-½. Each new edge is the
    non-edge with the least x_u x_v / √((1 + d_u)(1 + d_v)).
    """

    def __init__(self, edges: int = 10, seed: int = 0) -> None:
        self.edges = whole_number(edges, "edges", least=0)
        self.seed = whole_number(seed, "seed", least=0)

    def check(self, sizes: np.ndarray) -> None:
        check_dense(sizes, "FoSR needs")

    def change(self, structure: Structure) -> Change:
        nodes, pairs = structure
        taken = structure.matrix() | np.eye(nodes, dtype=bool)
        x = structure.generator(self.seed).uniform(-1, 1, nodes)
        for _ in range(_FIRST_STEPS):
            x = _power_step(x, pairs)
        for _ in range(min(self.edges, int(np.count_nonzero(~taken)) // 2)):
            scaled = x / np.sqrt(1 + np.bincount(pairs.ravel(), minlength=nodes))
            scores = np.outer(scaled, scaled)
            scores[taken] = np.inf
            u, v = divmod(scores.argmin(), nodes)
            taken[u, v] = taken[v, u] = True
            pairs = np.vstack([pairs, [u, v]])
            x = _power_step(x, pairs)
        return Change(pairs[len(structure.pairs) :])


def _power_step(x: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    ends, others = pairs.ravel(), pairs[:, ::-1].ravel()
    roots = np.sqrt(np.bincount(ends, minlength=len(x)))
    x = x - roots * (roots @ x) / max(len(ends), 1)
    x = x + np.bincount(ends, x[others] / (roots[ends] * roots[others]), len(x))
    return x / (np.linalg.norm(x) or 1)
