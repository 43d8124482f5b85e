"""The arithmetic that the encoders share."""

import numpy as np

from docvecs.text.rows import Rows

FEW_NUMBERS = 1 << 16  # in a product that is over before SciPy would have checked its arguments


def pool(rows: Rows, vectors: np.ndarray) -> np.ndarray:
    """rows @ vectors: for each row, the weighted sum of the vectors that it names."""
    if len(rows) == 1 and len(rows.ids) * vectors.shape[1] < FEW_NUMBERS:
        return (rows.values @ vectors.take(rows.ids, 0))[None]
    return rows.matrix(len(vectors)) @ vectors


def dots(rows: Rows, queries: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each entry, the dot product of its row's query and the vector that it names."""
    products = np.empty(len(rows.ids), np.float32)
    size = max(FEW_NUMBERS // vectors.shape[1], 1)  # so that the gathered rows stay in the processor's cache
    for start in range(0, len(products), size):
        part = slice(start, start + size)
        products[part] = np.einsum("ij,ij->i", queries.take(rows.owners[part], 0), vectors.take(rows.ids[part], 0))
    return products


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1. Zeros stay zeros."""
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -69)))  # never 0, which would mean that no word is known
