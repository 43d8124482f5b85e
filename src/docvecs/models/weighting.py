"""Weights by which common words count for less."""

from collections.abc import Iterable

import numpy as np

from docvecs.text.rows import Rows


def idf(bags: Iterable[Rows], n_features: int, floor: float = 0.05) -> np.ndarray:
    """floor + log((1 + documents) / (1 + documents with the word)). scikit-learn's floor of 1 favours stop words."""
    having, total = np.zeros(n_features), 0
    for bag in bags:
        having += np.bincount(bag.ids, minlength=n_features)
        total += len(bag)
    return (floor + np.log((1 + total) / (1 + having))).astype(np.float32)


def kept_shares(counts: np.ndarray, threshold: float) -> np.ndarray:
    """word2vec's subsampling: the share of each word's tokens that is kept, given how often each word occurs."""
    ratios = threshold * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratios) + ratios, 1).astype(np.float32)


def subsampled(rows: Rows, kept: np.ndarray) -> Rows:
    """Weights that are the mean of dropping words at random, given each word's kept share."""
    return rows.weighted(rows.values * kept.take(rows.ids))
