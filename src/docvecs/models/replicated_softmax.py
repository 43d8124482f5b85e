"""The Replicated Softmax (Hinton and Salakhutdinov, 2009), trained by one step of contrastive divergence."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from docvecs.encoders.linear import linear
from docvecs.encoders.pooling import PoolingEncoder
from docvecs.encoders.table import pool
from docvecs.inference.pooling import Pooling
from docvecs.models.base import GradientModel
from docvecs.models.softmax import log_unigram
from docvecs.text.rows import Rows


@dataclass(eq=False, kw_only=True)
class ReplicatedSoftmax(GradientModel):
    def build(self) -> None:
        self.weight = nn.Parameter(self.normal(self.n_words, self.dim, std=0.01))
        self.hidden_bias = nn.Parameter(torch.zeros(self.dim))
        self.word_bias = nn.Parameter(log_unigram(self.documents, self.n_words))

    def activations(self, words: Rows) -> Tensor:
        # The hidden bias counts once for each word.
        return pool(words, self.weight) + self.tensor(words.sums())[:, None] * self.hidden_bias

    def free_energy(self, words: Rows) -> Tensor:
        return -pool(words, self.word_bias[:, None])[:, 0] - softplus(self.activations(words)).sum(1)

    @torch.no_grad()
    def reconstruct(self, tokens: Rows) -> Rows:
        """One Gibbs step: draw the hidden units, then as many words as each document has."""
        hidden = self.activations(tokens).sigmoid() > self.tensor(self.rng.random((len(tokens), self.dim)))
        cumulative = linear(hidden.float(), self.weight, self.word_bias).float().softmax(1).cumsum(1).cpu().numpy()
        draws = self.rng.random(len(tokens.ids), np.float32) * tokens.spread(cumulative[:, -1])
        # A binary search in each token's own row, for all tokens at once.
        words, rows = np.zeros(len(draws), np.int32), tokens.owners.astype(np.int64) * self.n_words
        for bit in reversed(range(self.n_words.bit_length())):
            tried = np.minimum(words + (1 << bit), self.n_words - 1)
            words = np.where(cumulative.take(rows + tried - 1) <= draws, tried, words)
        return Rows(words, tokens.offsets)

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        tokens = self.documents.take(rows).tokens
        gap = self.free_energy(tokens) - self.free_energy(self.reconstruct(tokens))
        return {"loss": (gap / self.tensor(tokens.lengths)).mean()}

    def frozen_encoder(self) -> Pooling:
        encoder = PoolingEncoder(self.n_words, self.dim, output="sigmoid")
        encoder.table.weight.data = (self.weight + self.hidden_bias).data
        return encoder.frozen()
