"""Perplexity, for the models that have a likelihood."""

from dataclasses import dataclass

import numpy as np
import torch

from docvecs.callbacks.evaluation import Evaluation, Results, Scored
from docvecs.metrics.perplexity import Perplexity
from docvecs.models.base import LikelihoodModel
from docvecs.terminal.progress import log

DIVERGED = 10  # times the perplexity of guessing, which is the number of words


@dataclass
class PerplexityEvaluation(Evaluation):
    max_logits: float  # tokens times words; a larger split is scored on a sample of its documents

    def evaluate(self, scored: Scored) -> Results:
        if not isinstance(scored.model, LikelihoodModel):
            return
        n_words = len(scored.corpus.vocabulary)
        for split, rows, _ in scored.splits():
            documents = scored.corpus.documents.take(rows).sample(self.max_logits / n_words, np.random.default_rng(0))
            metric = Perplexity()
            metric.update(scored.model.score(documents), torch.from_numpy(documents.lengths))
            scores = metric.compute()
            if (perplexity := scores["perplexity_per_document"]) > DIVERGED * n_words:
                log.warning(f"The {split} perplexity is {perplexity:.2g}, so the fit has diverged. Lower model.lr.")
            yield from ((f"{split}/{name}", value) for name, value in scores.items())
            yield f"{split}/perplexity_documents", len(documents)
