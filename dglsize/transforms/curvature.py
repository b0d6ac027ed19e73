"""The balanced Forman curvature (Topping et al.), and what one more edge would make of it.

    Ric(i, j) = 2/dᵢ + 2/dⱼ − 2 + 2t/d_max + t/d_min + (sᵢ + sⱼ) / (γ d_max),  or 0 if d_min = 1.

t counts the triangles on the edge. Call a neighbour of one end *exclusive* if it is not the other
end or next to it. An edge between exclusive neighbours of the two ends closes a 4-cycle without a
diagonal. sᵢ counts the neighbours of i on such cycles, and γ is the most through one node.
"""

import numba
import numpy as np
from numpy import ndarray


@numba.vectorize(cache=True)
def _formula(d_i: int, d_j: int, triangles: int, on_cycles: int, gamma: int) -> float:
    low, high = min(d_i, d_j), max(d_i, d_j)
    if low == 1:
        return 0.0
    cycles = on_cycles / (max(gamma, 1) * high)
    return 2 / low + 2 / high - 2 + 2 * triangles / high + triangles / low + cycles


def curvatures(edges: ndarray, pairs: ndarray) -> ndarray:
    """The curvature of each edge in `pairs`, which lists all of a boolean adjacency matrix once."""
    ends, others = pairs.ravel(), pairs[:, ::-1].ravel()
    bounds = np.append(0, np.bincount(ends, minlength=len(edges)).cumsum())
    return _curvatures(edges, pairs, bounds, others[np.argsort(ends, kind="stable")])


@numba.njit(cache=True)
def _curvatures(edges: ndarray, pairs: ndarray, bounds: ndarray, neighbours: ndarray) -> ndarray:
    out, degrees = np.zeros(len(pairs)), bounds[1:] - bounds[:-1]
    through, touched = np.zeros((2, len(edges)), np.int64)
    for e in range(len(pairs)):
        i, j = pairs[e, 0], pairs[e, 1]
        if degrees[i] > degrees[j]:  # search from the end with fewer neighbours
            i, j = j, i
        triangles = s_i = s_j = gamma = 0
        for k in neighbours[bounds[i] : bounds[i + 1]]:
            triangles += edges[j, k]
            if k == j or edges[j, k]:
                continue
            cycles = 0
            for w in neighbours[bounds[k] : bounds[k + 1]]:
                if w != i and edges[j, w] and not edges[i, w]:
                    if through[w] == 0:
                        touched[s_j] = w
                        s_j += 1
                    through[w] += 1
                    cycles += 1
                    gamma = max(gamma, cycles, int(through[w]))
            s_i += cycles > 0
        for w in touched[:s_j]:
            through[w] = 0
        out[e] = _formula(degrees[i], degrees[j], triangles, s_i + s_j, gamma)
    return out


def with_one_more_edge(edges: ndarray, x: int, y: int) -> tuple[ndarray, ndarray]:
    """The non-edges between N[x] and N[y], each once, and Ric(x, y) if that one were added."""
    shared = edges[x] & edges[y]
    of_x, of_y = (np.setdiff1d(np.flatnonzero(edges[end] & ~shared), [x, y]) for end in (x, y))
    shared = np.flatnonzero(shared)
    d_x, d_y, triangles = edges[x].sum(), edges[y].sum(), len(shared)
    cycles = edges[np.ix_(of_x, of_y)]
    by_x, by_y = cycles.sum(axis=1), cycles.sum(axis=0)
    on_cycles = np.count_nonzero(by_x) + np.count_nonzero(by_y)
    gamma = max(by_x.max(initial=0), by_y.max(initial=0))

    # An edge between exclusive neighbours closes one more cycle.
    k, w = np.nonzero(~cycles)
    more = on_cycles + (by_x[k] == 0) + (by_y[w] == 0)
    most = np.maximum(gamma, np.maximum(by_x[k], by_y[w]) + 1)
    found = [(np.column_stack([of_x[k], of_y[w]]), _formula(d_x, d_y, triangles, more, most))]
    # An edge to an end closes a triangle, and gives the cycles through its other node a diagonal.
    for end, degrees, others, matrix in (
        (x, (d_x + 1, d_y), of_y, cycles),
        (y, (d_x, d_y + 1), of_x, cycles.T),
    ):
        pairs = np.column_stack([np.full_like(others, end), others])
        found.append((pairs, _formula(*degrees, triangles + 1, *_without_each_column(matrix))))
    # An edge at a shared neighbour changes nothing.
    around = np.concatenate([shared, of_x, of_y])
    k, w = np.nonzero(np.triu(~edges[np.ix_(shared, around)], 1))
    now = _formula(d_x, d_y, triangles, on_cycles, gamma)
    found.append((np.column_stack([shared[k], around[w]]), np.full(len(k), now)))
    return np.concatenate([pairs for pairs, _ in found]), np.concatenate([ric for _, ric in found])


def _without_each_column(cycles: ndarray) -> tuple[ndarray, ndarray]:
    """sᵢ + sⱼ and γ."""
    by_row, by_column = cycles.sum(axis=1, keepdims=True) - cycles, cycles.sum(axis=0)
    second, first = np.sort(np.append(by_column, [0, 0]))[-2:]
    on_cycles = np.count_nonzero(by_row, axis=0) + np.count_nonzero(by_column) - (by_column > 0)
    other_columns = np.where(by_column == first, second, first)
    return on_cycles, np.maximum(by_row.max(axis=0, initial=0), other_columns)
