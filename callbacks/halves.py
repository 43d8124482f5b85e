"""Fine similarity, without labels: a document's first half looks for its second."""

from dataclasses import dataclass

import numpy as np
import torch

from docvecs.callbacks.evaluation import Evaluation, Results, Scored, at_most, with_each
from docvecs.metrics.reciprocal_rank import ReciprocalRank
from docvecs.models.outside import OutsideModel


@dataclass
class HalvesEvaluation(Evaluation):
    min_tokens: int
    max_documents: int | None

    is_quick = True

    def evaluate(self, scored: Scored) -> Results:
        documents = scored.corpus.documents
        for split, rows, _ in scored.splits():
            rows = at_most(rows[documents.lengths[rows] >= self.min_tokens], self.max_documents)
            if len(rows) > 1 and (halves := _halves(scored, rows)):
                metric = ReciprocalRank()
                metric.update(*map(torch.from_numpy, halves))
                yield from with_each(f"{split}/halves", rows, metric.each())
                yield f"{split}/halves_documents", len(rows)


def _halves(scored: Scored, rows: np.ndarray) -> list[np.ndarray]:
    """The vectors of the first halves and of the second, if the model can give them."""
    if scored.trained:
        return [scored.trained.encoder.encode(half) for half in scored.corpus.documents.take(rows).halves()]
    return scored.model.halves(scored.corpus, rows) if isinstance(scored.model, OutsideModel) else []
