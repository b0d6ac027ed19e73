"""Stochastic discrete Ricci flow (Topping et al.)."""

import math

import numpy as np
from scipy.special import softmax

from dglsize.errors import InputError, whole_number
from dglsize.transforms.rewiring import Change, Rewiring, Structure
from dglsize.transforms.spectra import check_dense


class SDRF(Rewiring):
    """In each round, add one edge around the least curved edge (x, y).

    The new edge joins N[x] to N[y], and is drawn ∝ exp(τ ΔRic(x, y)), with Ric the balanced Forman
    curvature. Ties for the least or most curved edge are drawn too.

    Args:
        rounds: at most this many edges are added.
        temperature: τ.
        remove_above: if given, each round then drops the most curved edge, if it is above this.
    """

    def __init__(
        self,
        rounds: int = 10,
        temperature: float = 1.0,
        remove_above: float | None = None,
        seed: int = 0,
    ) -> None:
        if not isinstance(temperature, int | float) or not math.isfinite(temperature):
            raise InputError(f"temperature must be a finite number, not {temperature!r}.")
        self.rounds = whole_number(rounds, "rounds", least=0)
        self.temperature, self.remove_above = temperature, remove_above
        self.seed = whole_number(seed, "seed", least=0)

    def check(self, sizes: np.ndarray) -> None:
        check_dense(sizes, "SDRF needs")

    def change(self, structure: Structure) -> Change:
        from dglsize.transforms import curvature  # only SDRF needs Numba here

        edges, pairs, rng = structure.matrix(), structure.pairs, structure.generator(self.seed)

        def among(values: np.ndarray, extreme: float) -> int:
            return rng.choice(np.flatnonzero(np.abs(values - extreme) < 1e-9))

        for _ in range(self.rounds):
            if not len(pairs):
                break
            ric = curvature.curvatures(edges, pairs)
            options, gains = curvature.with_one_more_edge(edges, *pairs[among(ric, ric.min())])
            if len(options):
                u, v = sorted(options[rng.choice(len(gains), p=softmax(self.temperature * gains))])
                edges[u, v] = edges[v, u] = True
                pairs = np.vstack([pairs, [u, v]])
            if self.remove_above is not None:
                ric = curvature.curvatures(edges, pairs)
                if ric.max() > self.remove_above:
                    u, v = pairs[index := among(ric, ric.max())]
                    edges[u, v] = edges[v, u] = False
                    pairs = np.delete(pairs, index, axis=0)
        added = pairs[~structure.matrix()[tuple(pairs.T)]]
        return Change(added, structure.pairs[~edges[tuple(structure.pairs.T)]])
