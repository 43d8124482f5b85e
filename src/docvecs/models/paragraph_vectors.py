"""What PV-DBOW and PV-DM (Le and Mikolov, 2014) share: a vector for each document, and the fold-in."""

from dataclasses import dataclass

from torch import Tensor

from docvecs.encoders.table import Table
from docvecs.inference.fold_in import FoldIn
from docvecs.models.negative_sampling import NegativeSamplingModel


@dataclass(eq=False, kw_only=True)
class ParagraphVectors(NegativeSamplingModel):
    prior: float
    fold_in_steps: int
    fold_in_noise: int

    def build(self) -> None:
        self.build_outputs()
        self.paragraphs = Table(self.normal(len(self.documents), self.dim, std=0.01), sparse=True)

    def fold_in(self, window: int, **tables: Tensor) -> FoldIn:
        """Training documents are folded in like any other, so that a text has only one vector."""
        tables |= {"outputs": self.outputs.weight, "centre": self.paragraphs.weight.mean(0)}
        constants = {"keep": self.keep, "baselines": self.baselines, "noise": self.draw_noise(self.fold_in_noise)}
        return FoldIn(
            n_words=self.n_words,
            dim=self.dim,
            n_noise=self.fold_in_noise,
            negatives=self.negatives,
            window=window,
            prior=self.prior,
            steps=self.fold_in_steps,
            weights=constants | {name: table.detach().cpu().numpy() for name, table in tables.items()},
        )
