"""Perplexity, for the models that have a likelihood."""

from dataclasses import dataclass

import numpy as np
import torch

from docvecs.callbacks.evaluation import Evaluation, Results, Scored
from docvecs.metrics.perplexity import Perplexity
from docvecs.models.base import LikelihoodModel


@dataclass
class PerplexityEvaluation(Evaluation):
    max_logits: float  # tokens times words; a larger split is scored on a sample of its documents

    def evaluate(self, scored: Scored) -> Results:
        if not isinstance(scored.model, LikelihoodModel):
            return
        max_tokens = self.max_logits / len(scored.corpus.vocabulary)
        for split, rows, _ in scored.splits():
            documents = scored.corpus.documents.take(rows).sample(max_tokens, np.random.default_rng(0))
            metric = Perplexity()
            metric.update(scored.model.score(documents), torch.from_numpy(documents.lengths))
            yield from ((f"{split}/{name}", value) for name, value in metric.compute().items())
            yield f"{split}/perplexity_documents", len(documents)
