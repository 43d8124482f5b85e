"""Skip-gram word vectors (Mikolov et al., 2013), averaged to give a document's vector."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from docvecs.encoders.pooling import PoolingEncoder
from docvecs.encoders.table import Table
from docvecs.inference.pooling import Pooling
from docvecs.models.negative_sampling import NegativeSamplingModel


@dataclass(eq=False, kw_only=True)
class Skipgram(NegativeSamplingModel):
    """A batch is some words' rows of the co-occurrence matrix, so each distinct pair is visited once an epoch."""

    max_pairs: int

    def build(self) -> None:
        self.build_outputs(length_power=1.55)  # its MAP on short documents peaks earlier than doc2vec's
        self.pairs = self.cooccurrences(self.max_pairs)
        self.n_rows = self.n_words
        self.encoder: PoolingEncoder = PoolingEncoder(self.n_words, self.dim, norm=1)
        self.encoder.table = Table(
            self.outputs.weight.data + self.normal(self.n_words, self.dim, std=0.01), sparse=True
        )

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        return {"loss": self.negative_sampling(self.encoder.table.pick(rows), self.pairs.take(rows))}

    def frozen_encoder(self) -> Pooling:
        encoder = self.encoder.frozen()
        if min(len(self.documents), self.n_words) > self.dim:
            # What all documents share would otherwise make up most of every cosine.
            vectors, shares = encoder.word_vectors(), (self.counts / self.counts.sum()).astype(np.float32)
            encoder.weights["table.weight"] = vectors - shares @ vectors
        return encoder
