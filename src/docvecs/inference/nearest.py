"""Nearest neighbours by cosine."""

import numpy as np


def nearest(query: np.ndarray, vectors: np.ndarray, k: int, skip: int | None = None) -> list[tuple[int, float]]:
    """The rows and cosines of the `k` nearest vectors, best first. Zeros match nothing, and nothing them."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) * np.linalg.norm(query)
    if skip is not None:
        norms[skip] = 0
    rows = np.flatnonzero(norms)
    # Unlike a matrix product, einsum rounds equal rows equally, so ties stay in the order of their rows.
    cosines = np.clip(np.einsum("ij,j->i", vectors, query)[rows] / norms[rows], -1, 1)
    if k < len(rows):
        good = cosines >= np.partition(cosines, -k)[-k]
        rows, cosines = rows[good], cosines[good]
    return [(int(rows[at]), float(cosines[at])) for at in np.argsort(-cosines, kind="stable")[:k]]
