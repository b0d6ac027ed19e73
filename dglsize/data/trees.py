"""TreeNeighborsMatch (Alon and Yahav): a task that only over-squashing makes hard."""

import math

import dgl
import numpy as np
import torch

from dglsize.data.dataset import Dataset
from dglsize.errors import InputError, whole_number

MAX_NODES = 20_000_000


def tree_neighbors_match(depth: int, trees: int = 32_000, seed: int = 0) -> Dataset:
    """Complete binary trees with edges from child to parent, and node 0 as the root.

    The features are a key and a value, from 1, or 0 for none. Leaf i holds (i, π(i)), the root a
    query key, and the label is π(query). Each of at most 1,000 permutations π comes with every
    query. There are as many permutations as `trees` allows, and at least one.
    """
    if whole_number(depth, "A tree's depth") > 11:
        raise InputError(f"A depth of {depth} is past the limit of {MAX_NODES:,} nodes in all.")
    leaves, size = 2**depth, 2 ** (depth + 1) - 1
    wanted = min(1000, math.factorial(leaves), max(whole_number(trees, "trees") // leaves, 1))
    if (count := wanted * leaves) * size > MAX_NODES:
        raise InputError(
            f"{count:,} trees of depth {depth} are past the limit of {MAX_NODES:,} nodes in all. "
            "Ask for fewer trees."
        )
    rng, distinct = np.random.default_rng(seed), set[tuple[int, ...]]()
    while len(distinct) < wanted:
        distinct.add(tuple(rng.permutation(leaves).tolist()))
    values, keys = np.array(sorted(distinct)), np.arange(1, leaves + 1)

    features = np.zeros((wanted, leaves, size, 2), np.float32)
    features[:, :, 0, 0] = features[:, :, -leaves:, 0] = keys
    features[:, :, -leaves:, 1] = values[:, None] + 1
    children, roots = torch.arange(1, size), size * torch.arange(count).unsqueeze(1)
    graph = dgl.graph(((roots + children).ravel(), (roots + (children - 1) // 2).ravel()))
    graph.set_batch_num_nodes(torch.full((count,), size))
    graph.set_batch_num_edges(torch.full((count,), size - 1))
    graph.ndata["feat"] = torch.from_numpy(features.reshape(-1, 2))
    classes = tuple(map(str, keys))
    return Dataset(f"trees of depth {depth}", graph, values.ravel(), classes, "a key and a value")
