"""What PV-DBOW and PV-DM (Le and Mikolov, 2014) share: a vector for each document, and the fold-in."""

from dataclasses import dataclass

import torch

from docvecs.encoders.fold_in import FoldInEncoder
from docvecs.encoders.table import Table
from docvecs.models.negative_sampling import NegativeSamplingModel


@dataclass(eq=False, kw_only=True)
class ParagraphVectors(NegativeSamplingModel):
    prior: float
    fold_in_steps: int
    fold_in_noise: int

    def build(self) -> None:
        self.build_outputs()
        self.paragraphs = Table(self.normal(len(self.documents), self.dim, std=0.01), sparse=True)

    def fold_in(self, window: int) -> FoldInEncoder:
        """Training documents are folded in like any other, so that a text has only one vector."""
        encoder = FoldInEncoder(
            self.n_words, self.dim, self.fold_in_noise, self.negatives, window, self.prior, self.fold_in_steps
        )
        encoder.outputs, encoder.centre = self.outputs.weight.data, self.paragraphs.weight.data.mean(0)
        encoder.keep, encoder.noise = (
            torch.from_numpy(self.keep),
            torch.from_numpy(self.draw_noise(self.fold_in_noise)),
        )
        encoder.baselines = torch.from_numpy(self.baselines)
        return encoder
