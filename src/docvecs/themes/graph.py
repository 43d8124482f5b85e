"""Nearest neighbours, and the communities in the graph that links them."""

import numpy as np
from graspologic_native import leiden_csr
from scipy.sparse import csr_array

from docvecs.themes.centres import renumbered


def neighbours(units: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The distances and the rows of each vector's `k` nearest others, or all of them, nearest first."""
    from sklearn.neighbors import NearestNeighbors  # takes a second

    if not (k := min(k, len(units) - 1)) > 0:
        return np.zeros((len(units), 0)), np.zeros((len(units), 0), int)
    return NearestNeighbors(n_neighbors=k, algorithm="brute").fit(units).kneighbors()


def linked(rows: np.ndarray) -> csr_array:
    """A link weighs twice as much if each end is among the other's neighbours."""
    n, k = rows.shape
    links = csr_array((np.ones(n * k), rows.ravel(), np.arange(n + 1) * k), (n, n))
    return links + links.T


def communities(graph: csr_array, resolution: float) -> np.ndarray:
    """Leiden's, numbered from 0 without gaps. A higher resolution gives more."""
    n = graph.shape[0]
    if not graph.nnz:
        return np.zeros(n, int)
    arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data
    _, found = leiden_csr(*arrays, n, resolution=resolution, seed=0)
    return renumbered(np.array([found[node] for node in range(n)]))
