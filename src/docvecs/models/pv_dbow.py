"""PV-DBOW (Le and Mikolov, 2014): a document's own vector predicts its words."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from docvecs.encoders.table import Table
from docvecs.inference.fold_in import FoldIn
from docvecs.models.paragraph_vectors import ParagraphVectors
from docvecs.models.weighting import subsampled
from docvecs.text.rows import stack


@dataclass(eq=False, kw_only=True)
class PvDbow(ParagraphVectors):
    """With `train_words`, skip-gram's rows follow the documents' rows, and both share the output vectors."""

    train_words: bool
    max_pairs: int

    def build(self) -> None:
        super().build()
        if self.train_words:
            self.pairs = self.cooccurrences(self.max_pairs)
            self.words = Table(self.normal(self.n_words, self.dim, std=0.01), sparse=True)
            self.n_rows += self.n_words

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        documents, words = (
            rows[rows < len(self.documents)],
            rows[rows >= len(self.documents)] - len(self.documents),
        )
        inputs, targets = (
            self.paragraphs.pick(documents),
            subsampled(self.documents.take(documents).counts, self.keep),
        )
        if self.train_words:
            inputs, targets = (
                torch.cat([inputs, self.words.pick(words)]),
                stack([targets, self.pairs.take(words)]),
            )
        return {"loss": self.negative_sampling(inputs, targets)}

    def frozen_encoder(self) -> FoldIn:
        return self.fold_in(window=0)

    def word_tables(self) -> dict[str, Tensor]:
        return {"global": self.words.weight} if self.train_words else {}
