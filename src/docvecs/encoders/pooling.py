"""The trainable form of `docvecs.inference.pooling`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from docvecs.encoders.base import TrainableEncoder
from docvecs.encoders.table import Table
from docvecs.inference.pooling import Pooling
from docvecs.text.documents import Documents


class PoolingEncoder(TrainableEncoder[Pooling]):
    """`settings` are those of `Pooling`. Prototypes are found after the fit, and play no part here."""

    def __init__(self, n_words: int, dim: int, **settings: Any) -> None:
        super().__init__(Pooling(n_words=n_words, dim=dim, **settings))
        n_features = n_words + self.form.n_phrases
        self.form.weights["importance"] = np.ones(n_features, np.float32)
        self.table = Table(torch.empty(n_features, dim))
        self.bias = nn.Parameter(torch.zeros(dim)) if self.form.output == "sigmoid" else None

    def activate(self, pooled: Tensor) -> Tensor:
        if self.bias is not None:
            return torch.sigmoid(pooled + self.bias)
        return functional.normalize(pooled) if self.form.output == "unit" else pooled

    def forward(self, documents: Documents) -> Tensor:
        return self.activate(self.table.pool(self.form.weigh(self.form.count(documents))))
