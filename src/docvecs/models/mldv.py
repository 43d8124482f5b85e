"""Memoryless Document Vectors (Zhang and Wang): the mean of a document's word vectors predicts its words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from docvecs.encoders.pooling import PoolingEncoder
from docvecs.errors import DocvecsError
from docvecs.models.base import DocumentModel, GradientModel
from docvecs.models.skipgram import Skipgram
from docvecs.models.softmax import log_likelihood


@dataclass(eq=False, kw_only=True)
class Mldv(GradientModel):
    init: str
    init_std: float
    skipgram: dict

    @cached_property
    def forerunners(self) -> list[DocumentModel]:
        if self.init not in ("random", "skipgram"):
            raise DocvecsError(f"model.init must be random or skipgram, not {self.init!r}.")
        if self.init == "random":
            return []
        if self.skipgram["dim"] != self.dim:
            raise DocvecsError(f"model.skipgram.dim must be the same as model.dim, which is {self.dim}.")
        try:
            return [Skipgram(**{key: value for key, value in self.skipgram.items() if key != "_target_"})]
        except DocvecsError as error:
            raise DocvecsError(str(error).replace("model.", "model.skipgram.")) from None

    def build(self) -> None:
        self.encoder: PoolingEncoder = PoolingEncoder(self.n_words, self.dim, norm=1)  # Eq. 1
        self.encoder.table.weight.data = self.normal(self.n_words, self.dim, std=self.init_std)
        for skipgram in self.forerunners:
            self.encoder.table.weight.data = torch.from_numpy(skipgram.frozen_encoder().word_vectors())

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        documents = self.documents.take(rows)
        # Eq. 2 and 3. One matrix is both input and output, and there is no bias.
        likelihoods = log_likelihood(documents.counts, self.encoder(documents), self.encoder.table.weight)
        return {"loss": -likelihoods.mean()}
