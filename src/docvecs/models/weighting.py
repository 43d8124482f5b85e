"""Inverse document frequency."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from docvecs.text.rows import Rows


def idf(bags: Iterable[Rows], n_features: int, floor: float = 0.05) -> Tensor:
    """floor + log((1 + documents) / (1 + documents with the word)). scikit-learn's floor of 1 favours stop words."""
    having, total = np.zeros(n_features), 0
    for bag in bags:
        having += np.bincount(bag.ids, minlength=n_features)
        total += len(bag)
    return torch.from_numpy(floor + np.log((1 + total) / (1 + having))).float()
