"""Memoryless Document Vectors (Zhang and Wang): the mean of a document's word vectors predicts its words."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from docvecs.encoders.pooling import PoolingEncoder
from docvecs.errors import DocvecsError
from docvecs.fitting import fit_quietly
from docvecs.models.base import GradientModel
from docvecs.models.skipgram import Skipgram
from docvecs.models.softmax import log_likelihood


@dataclass(eq=False, kw_only=True)
class Mldv(GradientModel):
    init: str
    init_std: float
    skipgram: dict

    def build(self) -> None:
        if self.init not in ("random", "skipgram"):
            raise DocvecsError(f"model.init must be random or skipgram, not {self.init!r}.")
        self.encoder: PoolingEncoder = PoolingEncoder(self.n_words, self.dim, norm=1)  # Eq. 1
        self.encoder.table.weight.data = self.normal(self.n_words, self.dim, std=self.init_std)
        if self.init == "skipgram":
            skipgram = Skipgram(**{key: value for key, value in self.skipgram.items() if key != "_target_"})
            fit_quietly(skipgram, self.documents, self.n_words)
            self.encoder.table.weight.data = skipgram.encoder.table.weight.data

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        documents = self.documents.take(rows)
        # Eq. 2 and 3. One matrix is both input and output, and there is no bias.
        likelihoods = log_likelihood(documents.counts, self.encoder(documents), self.encoder.table.weight)
        return {"loss": -likelihoods.mean()}
