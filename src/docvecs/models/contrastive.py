"""MLDV's memoryless encoder under a contrastive loss: two parts of a document must find each other."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from docvecs.encoders.linear import linear
from docvecs.encoders.pooling import PoolingEncoder
from docvecs.encoders.table import Table
from docvecs.models.base import GradientModel
from docvecs.models.lsi import singular_vectors
from docvecs.models.weighting import idf


@dataclass(eq=False, kw_only=True)
class Contrastive(GradientModel):
    temperature: float

    def build(self) -> None:
        encoder = PoolingEncoder(self.n_words, self.dim, log_counts=True, norm=2, output="unit")
        encoder.importance = idf((chunk.counts for chunk in self.documents.chunks()), self.n_words)
        rows = encoder.weigh(self.documents.sample(2e6, self.rng).counts)
        start = singular_vectors(rows, self.n_words, self.dim, 1, self.seed) * math.sqrt(self.dim) * 3
        encoder.table = Table(start + self.normal(self.n_words, self.dim, std=0.01), sparse=True)
        self.encoder: PoolingEncoder = encoder

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        words = self.encoder.weigh(self.documents.take(rows).counts)
        first = self.rng.random(len(words.ids)) < 0.5
        left, right = (
            self.encoder.activate(self.encoder.table.pool(words.keep(side))) for side in (first, ~first)
        )
        return {"loss": cross_entropy(linear(left / self.temperature, right), torch.arange(len(rows)))}
