"""Latent Dirichlet Allocation (Blei et al., 2003), on tomotopy's collapsed Gibbs sampler."""

import warnings
from dataclasses import dataclass

import numpy as np
import tomotopy
import torch

from docvecs.inference.topics import Topics
from docvecs.models.base import DocumentModel
from docvecs.terminal.progress import track

DRAWS_AT_ONCE = 40_000_000  # a call takes about two seconds, and Ctrl-C takes effect between calls


@dataclass(eq=False, kw_only=True)
class Lda(DocumentModel):
    alpha: float | None
    beta: float
    iterations: int
    fold_in_steps: int

    def build(self) -> None:
        alpha = self.alpha or 50 / self.dim
        sampler = tomotopy.LDAModel(k=self.dim, alpha=alpha, eta=self.beta, seed=self.seed)
        sampler.optim_interval = 0  # keep the priors as they are given
        names = np.arange(self.n_words).astype(str).astype(object)
        for chunk in self.documents.chunks():
            for words in np.split(names[chunk.tokens.ids], chunk.tokens.offsets[1:-1]):
                sampler.add_doc(words.tolist())
        at_once = max(DRAWS_AT_ONCE // int(self.documents.lengths.sum()), 1)
        with warnings.catch_warnings(action="ignore"):  # that results depend on the number of workers
            for done in track(range(0, self.iterations, at_once), "Sampling topics"):
                sweeps = min(at_once, self.iterations - done)
                sampler.train(sweeps, torch.get_num_threads(), tomotopy.ParallelScheme.PARTITION)
        topics = np.stack([sampler.get_topic_word_dist(topic) for topic in range(self.dim)], 1)
        table = np.full((self.n_words, self.dim), topics.min(), np.float32)
        table[np.array(list(sampler.used_vocabs), np.int64)] = topics
        self.encoder = Topics(
            n_words=self.n_words, dim=self.dim, alpha=alpha, steps=self.fold_in_steps, weights={"topics": table}
        )
