"""Negative sampling (Mikolov et al., 2013) over a count matrix: the loss of skip-gram and paragraph vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from docvecs.encoders.linear import linear
from docvecs.encoders.table import Table
from docvecs.models.base import GradientModel
from docvecs.models.lsi import singular_vectors
from docvecs.models.weighting import kept_shares, subsampled
from docvecs.text.rows import Rows, count_entries

MIN_KEPT_TOKENS = 200_000
LONG_DOCUMENT = 180  # tokens
SVD_TOKENS = 10_000_000
START_SIZE = 0.1  # of a typical token's coordinates


@dataclass(eq=False, kw_only=True)
class NegativeSamplingModel(GradientModel):
    negatives: int
    noise_words: int
    subsample: float
    window: int
    svd_start: bool

    max_size_factor = 1.4  # more passes over a small corpus add nothing to MAP

    def build_outputs(self, length_power: float = 1.0) -> None:
        self.counts = counts = self.documents.word_counts(self.n_words)
        # More passes over short documents only learn them by heart.
        self.epoch_factor = float(np.clip(self.documents.lengths.mean() / LONG_DOCUMENT, 1 / 3, 1)) ** length_power
        self.outputs = Table(torch.zeros(self.n_words, self.dim), sparse=True)
        self.keep = kept_shares(counts, self.subsample)
        targets, noise = np.maximum(counts, 1) * self.keep, np.maximum(counts, 1) ** 0.75
        self.noise_cdf = np.cumsum(noise) / noise.sum()
        # The logits of a model that knows only word frequencies. word2vec spends a direction that all its
        # vectors share on learning them, which slows the fit and blurs cosines.
        self.baselines = np.log(targets / targets.sum() / (self.negatives * noise / noise.sum())).astype(np.float32)
        if self.svd_start:
            self.outputs.weight.data = self._topical_vectors()

    def _topical_vectors(self) -> Tensor:
        """A start for word vectors, from an SVD of a sample's counts. Broad topics are slow to learn from noise."""
        bags = subsampled(self.documents.sample(SVD_TOKENS, self.rng).counts, self.keep)
        bags = bags.weighted(np.log1p(bags.values))
        # Correspondence analysis, smoothed so that rare words and short documents claim no axes.
        of_word, of_document = np.bincount(bags.ids, bags.values, self.n_words), bags.sums()
        of_word, of_document = of_word + of_word.mean(), of_document + of_document.mean()
        table = bags.weighted(bags.values / np.sqrt(of_word)[bags.ids]).scaled(of_document**-0.5)
        axes = singular_vectors(table, self.n_words, self.dim + 1, 3, self.seed)[:, 1:]  # the first is frequency
        return axes * self.tensor(START_SIZE * np.sqrt(of_word.sum() / of_word))[:, None]

    def draw_noise(self, size: int) -> np.ndarray:
        """Evenly spaced in the noise distribution, from a random start."""
        return np.searchsorted(self.noise_cdf[:-1], (np.arange(size) + self.rng.random()) / size)

    def negative_sampling(self, inputs: Tensor, targets: Rows) -> Tensor:
        """The loss for each target, when each input predicts its row. All rows share the same noise words."""
        logits = self.outputs.dots(targets, inputs) + self.tensor(self.baselines.take(targets.ids))
        positive = self.tensor(targets.values) @ softplus(-logits)
        noise = self.draw_noise(self.noise_words)
        noise_logits = linear(inputs, self.outputs.pick(noise), self.tensor(self.baselines[noise]))
        negative = self.tensor(targets.sums()) @ _MeanSoftplus.apply(noise_logits.float())
        return (positive + self.negatives * negative) / max(float(targets.values.sum()), 1e-6)

    def cooccurrences(self, max_pairs: int) -> Rows:
        """For each word, how often each other is near it, with word2vec's fading window and subsampling."""
        kept_share = self.counts @ self.keep / self.documents.lengths.sum()
        documents = self.documents.sample(max_pairs / (kept_share * (self.window + 1)), self.rng)
        # Subsampling and the window's reach are drawn, so a small corpus is read several times.
        passes = int(np.clip(MIN_KEPT_TOKENS // (kept_share * documents.lengths.sum()), 1, 20))
        lefts, rights = [], []
        for chunk in [*documents.chunks()] * passes:
            tokens = chunk.tokens
            tokens = tokens.keep(self.rng.random(len(tokens.ids), np.float32) < self.keep.take(tokens.ids))
            room = tokens.spread(tokens.offsets[1:]) - np.arange(len(tokens.ids)) - 1
            reach = np.minimum(self.rng.integers(1, self.window + 1, len(room)), room)
            lefts.append(np.repeat(tokens.ids, reach))
            rights.append(tokens.ranges(np.arange(len(room)) + 1, reach).ids)
        return count_entries(np.concatenate(lefts + rights), np.concatenate(rights + lefts), self.n_words)


class _MeanSoftplus(torch.autograd.Function):
    """The mean of softplus over each row. One sigmoid gives both it and its gradient."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor) -> Tensor:
        ctx.slopes = logits.sigmoid()
        return (logits.sum(1) - ctx.slopes.clamp(min=1e-37).log_().sum(1)) / logits.shape[1]

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Tensor:
        return ctx.slopes.mul_(upstream[:, None] / ctx.slopes.shape[1])
