"""Latent Semantic Indexing (Deerwester et al., 1990), by a randomised SVD."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from docvecs.encoders.pooling import PoolingEncoder
from docvecs.encoders.table import pool, transposed
from docvecs.models.base import DocumentModel
from docvecs.models.weighting import idf
from docvecs.text.rows import Rows

OVERSAMPLING = 10


def singular_vectors(rows: Rows, n_columns: int, dim: int, iterations: int, seed: int) -> Tensor:
    """The leading right singular vectors as columns (Halko et al., 2011). Those beyond the matrix's rank are zeros."""
    columns, width = transposed(rows, n_columns), min(dim + OVERSAMPLING, len(rows), n_columns)
    span = torch.randn(n_columns, width, generator=torch.Generator().manual_seed(seed))
    for _ in range(iterations + 1):
        span = pool(columns, torch.linalg.qr(pool(rows, span))[0])
    squares, turn = torch.linalg.eigh(sum(part.T @ part for part in map(Tensor.double, span.split(4096))))
    kept = torch.where(squares > 1e-8 * squares[-1])[0].flip(0)[:dim]
    return pad(span @ (turn[:, kept] / squares[kept].sqrt()).float(), (0, dim - len(kept)))


def document_axes(rows: Rows, n_columns: int, dim: int, full_weight_words: int, iterations: int, seed: int) -> Tensor:
    """The same for documents of unit length, of which one with a few rare words would claim an axis for itself."""
    rows = rows.scaled(np.sqrt(np.minimum(rows.lengths, full_weight_words)))
    return singular_vectors(rows, n_columns, dim, iterations, seed)


@dataclass(eq=False, kw_only=True)
class Lsi(DocumentModel):
    tf_idf: bool
    full_weight_words: int
    iterations: int
    max_tokens: int

    def build(self) -> None:
        encoder = PoolingEncoder(self.n_words, self.dim, log_counts=self.tf_idf, norm=2 if self.tf_idf else None)
        if self.tf_idf:
            encoder.form.weights["importance"] = idf((chunk.counts for chunk in self.documents.chunks()), self.n_words)
        rows = encoder.form.weigh(self.documents.sample(self.max_tokens, self.rng).counts)
        full_weight = self.full_weight_words if self.tf_idf else 1
        encoder.table.weight.data = document_axes(rows, self.n_words, self.dim, full_weight, self.iterations, self.seed)
        self.encoder = encoder
