"""Inverse document frequency."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from docvecs.text.rows import Rows


def idf(bags: Iterable[Rows], n_features: int) -> Tensor:
    """scikit-learn's smoothed form: 1 + log((1 + documents) / (1 + documents with the word))."""
    having, total = np.zeros(n_features), 0
    for bag in bags:
        having += np.bincount(bag.ids, minlength=n_features)
        total += len(bag)
    return torch.from_numpy(1 + np.log((1 + total) / (1 + having))).float()
