"""What PV-DBOW and PV-DM (Le and Mikolov, 2014) share: a vector for each document, and the fold-in."""

import math
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from docvecs.encoders.table import Table
from docvecs.inference.fold_in import FoldIn, document_keys
from docvecs.models.negative_sampling import NegativeSamplingModel


@dataclass(eq=False, kw_only=True)
class ParagraphVectors(NegativeSamplingModel):
    keep_vectors: bool
    prior: float | None
    fold_in_steps: int
    fold_in_noise: int

    def build(self) -> None:
        self.build_outputs()
        self.paragraphs = Table(self.normal(len(self.documents), self.dim, std=0.01), sparse=True)
        if self.keep_vectors:  # of documents with the same words, the first stands for all
            self.kept_keys, self.kept_rows = np.unique(document_keys(self.documents), return_index=True)

    def fold_in(self, window: int, **tables: Tensor) -> FoldIn:
        """Unless they keep their vectors, training documents are folded in like any other."""
        tables |= {"outputs": self.outputs.weight, "centre": self.paragraphs.weight.mean(0)}
        constants, steps = {"keep": self.keep, "baselines": self.baselines}, self.fold_in_steps
        if self.prior is None:
            steps = math.ceil(self.total_steps / self.steps_per_epoch)
            shares = [self.lr_share(step, steps) for step in range(steps)]
            constants["rates"] = self.lr * np.array(shares, np.float32)
            constants["noise"] = np.stack([self.draw_noise(self.fold_in_noise) for _ in range(steps)])
        else:
            constants["noise"] = self.draw_noise(self.fold_in_noise)
        if self.keep_vectors:
            constants["kept_keys"] = self.kept_keys
            tables["kept"] = self.paragraphs.weight[self.kept_rows] - tables["centre"]
        return FoldIn(
            n_words=self.n_words,
            dim=self.dim,
            n_noise=self.fold_in_noise,
            negatives=self.negatives,
            window=window,
            prior=self.prior,
            steps=steps,
            weights=constants | {name: table.detach().cpu().numpy() for name, table in tables.items()},
        )
