"""MLDV's memoryless encoder under a contrastive loss: two parts of a document must find each other.

docs/contrastive.md gives the method and what each part is worth.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import torch
from scipy.cluster.vq import kmeans2
from torch import Tensor
from torch.nn.functional import normalize

from docvecs.encoders.linear import linear
from docvecs.encoders.pooling import PoolingEncoder
from docvecs.encoders.table import Table, pool
from docvecs.inference.pooling import Pooling
from docvecs.inference.products import unit
from docvecs.models.base import GradientModel
from docvecs.models.lsi import singular_vectors
from docvecs.models.weighting import idf
from docvecs.text.phrases import common_phrases
from docvecs.text.rows import Rows, offsets_of

SAMPLE_DOCUMENTS = 12_000  # for the SVD, the rotation and the prototypes
SAMPLE_TOKENS = 25_000_000  # for counting phrases and idf
MIN_TOKENS_FOR_PHRASES = 10_000_000
MIN_PHRASE_COUNT = 5
COMPONENTS_FOR_STRUCTURE = 20
MIN_BOLDNESS = 0.01
PHRASE_BOLDNESS = 0.1
FULL_LENGTH_BOLDNESS = 0.2
MIN_EPOCH_FACTOR = 0.25
SHORT_TEXT = 40  # distinct words


@dataclass(eq=False, kw_only=True)
class Contrastive(GradientModel):
    batch_size: int | None  # type: ignore[assignment]
    temperature: float
    span_share: float
    full_weight_words: int
    longest_phrase: int | None
    max_phrases: int
    idf_power: float
    svd_start: bool
    diffuse_below: float | None
    prototypes: int
    pull: float

    may_be_zero = GradientModel.may_be_zero | {"span_share", "idf_power", "prototypes"}

    def build(self) -> None:
        n_documents, n_tokens = len(self.documents), self.documents.lengths.sum()
        self.batch_size = self.batch_size or (256 if n_documents < 50_000 else 512)
        counted = self.documents.sample(SAMPLE_TOKENS, self.rng)
        # Phrases are rare, so it takes a large corpus to learn more from them than noise.
        longest = self.longest_phrase or (3 if n_tokens >= MIN_TOKENS_FOR_PHRASES else 1)
        phrases = np.zeros(0, np.int64)
        if longest > 1:
            phrases = common_phrases(counted.tokens, self.n_words, longest, self.max_phrases, MIN_PHRASE_COUNT)
        encoder = PoolingEncoder(
            self.n_words,
            self.dim,
            n_phrases=len(phrases),
            longest_phrase=longest,
            log_counts=True,
            norm=2,
            output="unit",
        )
        form = encoder.form
        form.weights["phrases"] = phrases
        rarity = idf(map(form.count, counted.chunks()), self.n_words + len(phrases))
        form.weights["importance"] = rarity**self.idf_power
        self.encoder: PoolingEncoder = encoder
        self.sample = counted.sample(SAMPLE_DOCUMENTS * n_tokens / n_documents, self.rng)
        words = form.weigh(self.sample.counts)
        axes = singular_vectors(words, self.n_words, max(self.dim, COMPONENTS_FOR_STRUCTURE), 1, self.seed)
        variances = pool(words, axes).square().mean(0)
        start = self.normal(len(rarity), self.dim, std=0.01 if self.svd_start else 0.1)
        if self.svd_start:  # LSA's word vectors, scaled so that a document's coordinates are about 1
            start[: self.n_words] += axes[:, : self.dim] / variances[: self.dim].mean().sqrt()
        encoder.table = Table(start, sparse=True)
        self._fit_schedule(variances, words.lengths.mean())

    def _fit_schedule(self, variances: Tensor, distinct_words: float) -> None:
        """Set `boldness`, how far the loss may move the vectors from their start, and the steps that go with it."""
        # The variance of the cosine of two documents, along the leading axes after the mean's. Where it is
        # high, a few broad themes dominate, and spreading documents evenly, as the loss does, would cut them up.
        structure = float(variances[1:COMPONENTS_FOR_STRUCTURE].square().sum())
        structure *= min(distinct_words / SHORT_TEXT, 1)  # in short texts, function words alone raise it
        self.boldness = 1.0
        if self.diffuse_below and structure > self.diffuse_below:
            self.boldness = max(float(self.diffuse_below / structure) ** 2, MIN_BOLDNESS)
        if self.encoder.form.n_phrases:  # in large steps, each rare phrase would learn its few documents by heart
            self.boldness = min(self.boldness, PHRASE_BOLDNESS)
        elif self.epochs is None:  # a short way takes few steps
            self.epoch_factor = float(np.clip(self.boldness / FULL_LENGTH_BOLDNESS, MIN_EPOCH_FACTOR, 1))
        self.lr_factor = self.boldness / self.epoch_factor**0.5  # Adagrad's reach grows as the root of its steps

    def views(self, tokens: Rows) -> Rows:
        """Each document's tokens dealt into two bags: all the first bags, then all the second."""
        cuts = self.rng.integers(tokens.lengths)
        by_span = np.flatnonzero(self.rng.random(len(tokens)) < self.span_share)
        second = self.rng.integers(2, size=len(tokens.ids), dtype=bool)
        lengths = tokens.lengths[by_span]
        places = np.arange(lengths.sum()) - offsets_of(lengths)[:-1].repeat(lengths)
        whole, from_cut = lengths.repeat(lengths), places - cuts[by_span].repeat(lengths)
        in_span = 2 * (from_cut + whole * (from_cut < 0)) < whole  # half of the text, going round its end
        second[tokens.offsets[by_span].repeat(lengths) + places] = in_span
        return self.encoder.form.count_parts(tokens, tokens.owners + np.int32(len(tokens)) * second, 2 * len(tokens))

    def info_nce(self, views: Rows) -> Tensor:
        first, second = normalize(self.encoder.table.pool(self.encoder.form.weigh(views))).chunk(2)
        logits = linear(first / (self.temperature * self.boldness**-0.15), second)  # up to twice as soft
        losses = (logits.logsumexp(0) + logits.logsumexp(1)) / 2 - logits.diagonal()
        # Short views can be matched only by learning them by heart, and an empty one not at all.
        weights = self.tensor(np.minimum(views.lengths.reshape(2, -1).min(0), self.full_weight_words))
        return (losses * weights).sum() / weights.sum().clamp(min=1)

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        return {"loss": self.info_nce(self.views(self.documents.take(rows).tokens))}

    def frozen_encoder(self) -> Pooling:
        encoder = self.encoder.frozen()
        vectors = torch.cat([self.encoder(chunk) for chunk in self.sample.chunks()])
        # Turning to the principal axes changes no cosine, and makes the first coordinates a good short vector.
        axes = torch.linalg.eigh(vectors.T @ vectors)[1].flip(1)
        encoder.weights["table.weight"] = (self.encoder.table.weight @ axes).cpu().numpy()
        encoder.n_prototypes, encoder.pull = min(self.prototypes, len(self.documents) // 10), self.pull
        if encoder.n_prototypes:
            points = (vectors @ axes).cpu().numpy()
            seeds = points[self.rng.integers(len(points), size=encoder.n_prototypes)]
            with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its seed, which is fine
                encoder.weights["prototypes"] = unit(kmeans2(points, seeds, minit="matrix")[0])
        return encoder
