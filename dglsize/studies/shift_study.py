"""The records behind the paper's Figures 1 to 6 and Tables 1, 2 and 6."""

from collections.abc import Sequence
from itertools import pairwise

import dgl
import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from dglsize.data import Dataset
from dglsize.shift.contrast import measure, samples_by_size, standard_error
from dglsize.shift.decomposition import spectral_layer
from dglsize.shift.distances import DISTANCES, Samples
from dglsize.shift.statistics import STATISTICS, Bins
from dglsize.transforms.spectra import dense_adjacencies

MAP_BLOCKS = 64
_MOST_GRAPHS_PAIRED = 2500  # beyond this, maps and correlations use graphs spread evenly by size
_PAIRS_DRAWN = 200
# For Figure 2, the paper's released code bins global closeness as counts, from 0 up to these.
_CLOSENESS_RANGE = {"BBBP": 0.65, "BACE": 0.55, "PROTEINS": 0.85}


def check_decomposition(datasets: Sequence[Dataset], seed: int) -> pd.DataFrame:
    """The largest difference, over all graphs, between Eq. 3 and DGL's own GCN layer."""
    rows = []
    for dataset in datasets:
        features = dataset.graph.ndata["feat"].double()
        weight = np.random.default_rng(seed).normal(size=(features.shape[1], 16))
        layer = dgl.nn.GraphConv(*weight.shape, weight=False, bias=False, activation=torch.relu)
        spatial = layer(dgl.add_self_loop(dataset.graph), features, torch.tensor(weight)).numpy()
        graphs = zip(
            dense_adjacencies(dataset.graph), features.split(list(dataset.sizes)), strict=True
        )
        spectral = np.vstack([spectral_layer(edges, x.numpy(), weight) for edges, x in graphs])
        rows.append((dataset.name, len(dataset), spatial.max(), abs(spatial - spectral).max()))
    return pd.DataFrame(rows, columns=["dataset", "graphs", "largest_output", "largest_difference"])


def measure_shifts(
    datasets: Sequence[Dataset],
    statistics: Sequence[str],
    min_nodes: int,
    null_draws: int,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each statistic's contrast under both distances, and its maps of pairwise distances."""
    rows, maps = [], []
    for dataset, name in tqdm([(d, s) for d in datasets for s in statistics], unit="statistic"):
        samples = samples_by_size(dataset, name, min_nodes)
        paired = _thinned(samples)
        null = paired.shuffled(np.random.default_rng(seed))
        bins = STATISTICS[name].bins
        for distance in DISTANCES:
            error = standard_error(samples.under(distance, bins), seed)
            row = measure(samples, name, distance, null_draws, seed)
            rows.append({"dataset": dataset.name, **row, "standard_error": error})
            for source, values in {"data": paired, "null": null}.items():
                key = {"dataset": dataset.name, "statistic": name, "distance": distance}
                blocks = _block_means(values.under(distance, bins), paired.sizes)
                maps.append(blocks.assign(**key, source=source))
    return pd.DataFrame(rows), pd.concat(maps, ignore_index=True)


def correlate_distances(
    datasets: Sequence[Dataset], min_nodes: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pearson's r between closeness and eigenvalue distances over all pairs, and 200 of the pairs.

    The null shuffles both statistics, so that two graphs have nothing in common but their sizes.
    """
    rows, drawn = [], []
    for dataset in datasets:
        rng = np.random.default_rng(seed)
        names = "closeness", "eigenvalue"
        data = [_thinned(samples_by_size(dataset, name, min_nodes)) for name in names]
        null = [samples.shuffled(rng) for samples in data]
        first, second = np.triu_indices(len(data[0]), 1)
        shown = rng.choice(len(first), _PAIRS_DRAWN, replace=False)
        group_of = rng.permutation(len(data[0])) % 10
        counts = Bins(99, 0, _CLOSENESS_RANGE.get(dataset.name, 1), density=False)
        bins = counts, STATISTICS["eigenvalue"].bins
        for distance in DISTANCES:
            (x, y), null_distances = (
                [
                    s.under(distance, b).distances(first, second)
                    for s, b in zip(both, bins, strict=True)
                ]
                for both in (data, null)
            )
            without = ((group_of[first] != g) & (group_of[second] != g) for g in range(10))
            jackknife = [_pearson(x[kept], y[kept]) for kept in without]
            key = {"dataset": dataset.name, "distance": distance}
            rows.append(
                key
                | {"pairs": len(x), "r": _pearson(x, y), "null_r": _pearson(*null_distances)}
                | {"standard_error": np.sqrt(9 * np.var(jackknife))}
            )
            drawn.append(pd.DataFrame(key | {"closeness": x[shown], "eigenvalue": y[shown]}))
    return pd.DataFrame(rows), pd.concat(drawn, ignore_index=True)


def _pearson(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.corrcoef(x, y)[0, 1]) if x.std() and y.std() else np.nan


def _thinned(samples: Samples) -> Samples:
    count = min(len(samples), _MOST_GRAPHS_PAIRED)
    return samples.take(np.linspace(0, len(samples) - 1, count).round().astype(np.int64))


def _block_means(samples: Samples, sizes: np.ndarray) -> pd.DataFrame:
    """The distance matrix averaged over blocks of graphs, with each block's median size."""
    count = len(samples)
    first, second = np.triu_indices(count, 1)
    matrix = np.zeros((count, count))
    matrix[first, second] = matrix[second, first] = samples.distances(first, second)
    bounds = np.linspace(0, count, min(MAP_BLOCKS, count // 2) + 1).round().astype(int)
    sums = np.add.reduceat(np.add.reduceat(matrix, bounds[:-1], axis=0), bounds[:-1], axis=1)
    members = np.diff(bounds)
    means = sums / (np.outer(members, members) - np.diag(members))
    nodes = [int(np.median(sizes[start:stop])) for start, stop in pairwise(bounds)]
    cells = [" ".join(f"{mean:.3g}" for mean in row[: i + 1]) for i, row in enumerate(means)]
    return pd.DataFrame({"nodes": nodes, "lower_triangle": cells})
