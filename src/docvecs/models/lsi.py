"""Latent Semantic Indexing (Deerwester et al., 1990), on scikit-learn's randomised SVD."""

from dataclasses import dataclass

import numpy as np
import torch
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits
from torch import Tensor

from docvecs.encoders.pooling import PoolingEncoder
from docvecs.models.base import DocumentModel
from docvecs.models.weighting import idf
from docvecs.text.rows import Rows


def singular_vectors(rows: Rows, n_columns: int, dim: int, iterations: int, seed: int) -> Tensor:
    """The leading right singular vectors as columns. Those beyond the matrix's rank are zeros."""
    with threadpool_limits(1, "blas"):  # more gain little here, and then spin while torch's want the cores
        _, values, axes = randomized_svd(rows.matrix(n_columns), dim, n_iter=iterations, random_state=seed)
    axes = axes[values > 1e-4 * values[0]]
    return torch.from_numpy(np.pad(axes, ((0, dim - len(axes)), (0, 0))).T.copy())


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
        if self.tf_idf:  # at unit length, a text of a few rare words would claim an axis for itself
            rows = rows.scaled(np.sqrt(np.minimum(rows.lengths, self.full_weight_words)))
        encoder.table.weight.data = singular_vectors(rows, self.n_words, self.dim, self.iterations, self.seed)
        self.encoder = encoder
