"""PV-DM (Le and Mikolov, 2014): a document's own vector plus the mean of a word's neighbours predicts it."""

import math
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from docvecs.encoders.table import Table
from docvecs.inference.fold_in import FoldIn
from docvecs.models.paragraph_vectors import ParagraphVectors
from docvecs.models.positions import choose_positions
from docvecs.models.weighting import subsampled

MIN_POSITIONS, MAX_POSITIONS = 8, 40  # for each document, on average


@dataclass(eq=False, kw_only=True)
class PvDm(ParagraphVectors):
    position_share: float

    def build(self) -> None:
        super().build()
        average = math.ceil(self.position_share * self.documents.lengths.mean())
        self.positions = int(np.clip(average, MIN_POSITIONS, MAX_POSITIONS)) if self.position_share < 1 else None
        self.contexts = Table(self.normal(self.n_words, self.dim, std=0.01), sparse=True)

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        tokens = self.documents.take(rows).tokens
        at = choose_positions(tokens, self.positions, self.rng)
        neighbours = tokens.windows(at.entries, at.owners, self.window, self.window).normalised()
        inputs = self.paragraphs.pick(rows[at.owners]) + self.contexts.pool(neighbours)
        return {"loss": self.negative_sampling(inputs, subsampled(at.words.apart(), self.keep))}

    def frozen_encoder(self) -> FoldIn:
        return self.fold_in(self.window, contexts=self.contexts.weight)
