"""Expanders: the Cayley graphs of SL(2, Zₙ)."""

from functools import cache
from itertools import count

import numpy as np

from dglsize.transforms.rewiring import Change, Rewiring, Structure


def group_order(n: int) -> int:
    """|SL(2, Zₙ)| = n³ ∏ (1 − p⁻²) over the primes p that divide n.

    >>> [group_order(n) for n in range(2, 6)]
    [6, 24, 48, 120]
    """
    order = n**3
    for p in range(2, n + 1):
        if n % p == 0 and all(p % factor for factor in range(2, p)):
            order = order // p**2 * (p**2 - 1)
    return order


@cache
def cayley_graph(n: int) -> Structure:
    """The graph under [[1, ±1], [0, 1]] and [[1, 0], [±1, 1]], numbered breadth first."""
    elements = [(1, 0, 0, 1)]
    numbers, pairs = {elements[0]: 0}, set()
    for number, (a, b, c, d) in enumerate(elements):  # the list grows as the search goes on
        for sign in (1, -1):
            for product in (
                (a, (b + sign * a) % n, c, (d + sign * c) % n),
                ((a + sign * b) % n, b, (c + sign * d) % n, d),
            ):
                if product not in numbers:
                    numbers[product] = len(elements)
                    elements.append(product)
                if number < numbers[product]:
                    pairs.add((number, numbers[product]))
    return Structure(len(elements), np.array(sorted(pairs)))


class Expander(Rewiring):
    """Add the smallest Cayley graph of SL(2, Zₙ) that has a vertex for each node.

    It is a graph of its own for every second layer, so all its edges are added, even where the
    input has the same. They are marked in `edata["alternate"]` too.

    Args:
        whole: False cuts it to its first vertices in breadth-first order, which keeps it connected
            (EGP, of Deac et al.). True adds the nodes that it needs (CGP).
    """

    alternate = True

    def __init__(self, whole: bool = False) -> None:
        self.whole = whole

    def change(self, structure: Structure) -> Change:
        cayley = cayley_graph(next(n for n in count(2) if group_order(n) >= structure.nodes))
        if self.whole:
            return Change(cayley.pairs, nodes=cayley.nodes - structure.nodes)
        return Change(cayley.pairs[cayley.pairs[:, 1] < structure.nodes])
