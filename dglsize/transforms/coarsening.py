"""Coarser copies of each graph, for SizeShiftReg."""

import dgl
import numpy as np
import scipy.linalg
import scipy.sparse as sp
import torch

from dglsize.data.graphs import node_counts
from dglsize.errors import InputError
from dglsize.transforms.base import Transform, writable_copy
from dglsize.transforms.rewiring import Change, Structure, changed, structures

PERCENTAGES = (80, 90)
MAX_NODES = 2000  # the clustering takes cubic time


class CoarseCopies(Transform):
    """After each graph's nodes, add a separate copy of it at each of `PERCENTAGES` of its size.

    A copy's nodes are spectral clusters, with their members' mean `feat`. Every row of
    `ndata["copy_sizes"]` holds the sizes of its graph's original and copies.
    """

    def __call__(self, graph: dgl.DGLGraph) -> dgl.DGLGraph:
        graph = writable_copy(graph)
        if (largest := node_counts(graph).max()) > MAX_NODES:
            raise InputError(
                f"SizeShiftReg is limited to graphs of {MAX_NODES:,} nodes; one has {largest:,}."
            )
        changes, sizes, targets, start = [], [], [], 0
        for structure in structures(graph):
            copies = [np.arange(structure.nodes), *spectral_clusters(structure)]
            sizes.append([clusters.max() + 1 for clusters in copies])
            numbered = np.array(copies) + np.cumsum([0, *sizes[-1][:-1]])[:, None]
            pairs = np.unique(np.sort(numbered[1:, structure.pairs].reshape(-1, 2)), axis=0)
            changes.append(Change(pairs[pairs[:, 0] < pairs[:, 1]], nodes=sum(sizes[-1][1:])))
            targets.append(numbered + start)
            start += sum(sizes[-1])
        result, rows = changed(graph, changes, []), np.hstack(targets)
        members = rows.ravel(), np.tile(np.arange(graph.num_nodes()), len(rows))
        mean = sp.csr_array((1 / np.bincount(members[0])[members[0]], members))
        features = graph.ndata["feat"]
        result.ndata["feat"] = torch.from_numpy(mean @ features.cpu().numpy()).to(features)
        by_node = np.repeat(sizes, np.sum(sizes, axis=1), axis=0)
        result.ndata["copy_sizes"] = torch.from_numpy(by_node).to(graph.device)
        return result


def spectral_clusters(structure: Structure) -> list[np.ndarray]:
    """For each of `PERCENTAGES`, each node's cluster, from 0.

    The nodes are embedded by the normalized Laplacian's first eigenvectors, and assigned by the
    pivoted QR of Damle, Minden and Ying, which unlike k-means needs no seed.
    """
    edges = structure.matrix()
    scale = np.maximum(edges.sum(axis=1), 1)[:, None] ** -0.5
    vectors = np.linalg.eigh(-scale * edges * scale.T)[1] * scale
    assignments = []
    for percentage in PERCENTAGES:
        embedding = vectors[:, : max(structure.nodes * percentage // 100, 1)]
        pivots = scipy.linalg.qr(embedding.T, mode="r", pivoting=True)[1][: embedding.shape[1]]
        left, _, right = np.linalg.svd(embedding[pivots].T)
        nearest = np.abs(embedding @ left @ right).argmax(axis=1)
        assignments.append(np.unique(nearest, return_inverse=True)[1])
    return assignments
