"""Fine similarity, without labels: a document's first half looks for its second."""

from dataclasses import dataclass

import torch

from docvecs.callbacks.evaluation import Evaluation, Results, Scored, at_most
from docvecs.metrics.reciprocal_rank import ReciprocalRank


@dataclass
class HalvesEvaluation(Evaluation):
    min_tokens: int
    max_documents: int | None

    is_quick = True

    def evaluate(self, scored: Scored) -> Results:
        if not scored.trained:
            return
        documents = scored.corpus.documents
        for split, rows, _ in scored.splits():
            rows = at_most(rows[documents.lengths[rows] >= self.min_tokens], self.max_documents)
            if len(rows) > 1:
                metric, encode = ReciprocalRank(), scored.trained.encoder.encode
                metric.update(*(torch.from_numpy(encode(half)) for half in documents.take(rows).halves()))
                yield f"{split}/halves", metric.compute()
                yield f"{split}/halves_documents", len(rows)
