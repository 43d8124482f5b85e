"""The arithmetic that the encoders share."""

import numpy as np

from docvecs.text.rows import Rows

FEW_NUMBERS = 1 << 16  # in a product that is over before SciPy would have checked its arguments


def pool(rows: Rows, vectors: np.ndarray) -> np.ndarray:
    """rows @ vectors: for each row, the weighted sum of the vectors that it names."""
    if len(rows) == 1 and len(rows.ids) * vectors.shape[1] < FEW_NUMBERS:
        return np.einsum("i,ij->j", rows.values, vectors.take(rows.ids, 0))[None]  # rounded as SciPy rounds
    return rows.matrix(len(vectors)) @ vectors


def times(vectors: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """vectors @ matrix, row by row. One product would round differently in each batch, and start BLAS's threads."""
    return (vectors[:, None] @ matrix)[:, 0]


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1. Zeros stay zeros."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[:, None]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -69)))  # never 0, which would mean that no word is known
