"""A table of words learnt from the corpus alone: two halves of a document must find each other.

That table and an SVD are the parts of the model. docs/contrastive.md gives the method and what each step is worth.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
import torch
from scipy.cluster.vq import kmeans2
from scipy.sparse import diags_array, eye_array, vstack
from torch import Tensor
from torch.nn.functional import normalize

from docvecs.encoders.linear import linear
from docvecs.encoders.pooling import PoolingEncoder
from docvecs.encoders.table import Table, pool, rows_of
from docvecs.inference.encoder import Encoder
from docvecs.inference.model import Model
from docvecs.inference.products import unit
from docvecs.inference.spelling import SpellingPooling, stems_of
from docvecs.models.base import GradientModel
from docvecs.models.lsi import document_axes, singular_vectors
from docvecs.models.parts import Part, Sparse, Term, picker, used_columns
from docvecs.models.regression import BROAD_DIM, evidence_in, imitation, neighbourhoods, per_length, walked
from docvecs.models.shares import matching_weights, without_common_words
from docvecs.models.weighting import idf
from docvecs.terminal.progress import log
from docvecs.text.documents import Documents
from docvecs.text.phrases import common_phrases
from docvecs.text.rows import Rows, offsets_of

SAMPLE_DOCUMENTS = 12_000  # for all but the loss
SAMPLE_TOKENS = 25_000_000  # for counting phrases and idf
JUDGES = 400  # documents that the parts do not learn from, so that they can weigh them; a fifth at most
MIN_TOKENS_FOR_PHRASES = 10_000_000
MIN_PHRASE_COUNT = 5
PHRASE_LR_FACTOR = 0.1  # in large steps, each rare phrase would learn its few documents by heart
MIN_WORKING_DIM = 128  # neighbours are found in these, however short the vectors are to be
BROAD_DOUBT = 2
STRANGERS = 512
PREVIEW_DOCUMENTS = 1_000


class Candidate(NamedTuple):
    """A part, as the judges see it and as it is used. Its share follows trust * (prior + the judges' weight)."""

    judged: Part
    used: Part
    prior: float
    trust: float = 1


@dataclass(eq=False, kw_only=True)
class SideBySide(Encoder):
    """The parts before they are made one table, for a quick look during the fit."""

    parts: list[Part]
    bags: Callable[[Documents], Sparse]

    def forward(self, documents: Documents) -> np.ndarray:
        bags = self.bags(documents)
        return torch.cat([part(bags) for part in self.parts], 1).numpy()


@dataclass(eq=False, kw_only=True)
class Contrastive(GradientModel):
    batch_size: int | None  # type: ignore[assignment]
    breadth: float
    learnt_dim: int | None
    temperature: float
    span_share: float
    full_weight_words: int
    longest_phrase: int | None
    max_phrases: int
    idf_power: float
    svd_start: bool
    prototypes: int
    pull: float

    may_be_zero = GradientModel.may_be_zero | {"breadth", "span_share", "idf_power", "prototypes", "pull"}
    max_size_factor = 2  # a small corpus gives the learnt part a small share, however long it learns

    def build(self) -> None:
        n_documents, n_tokens = len(self.documents), self.documents.lengths.sum()
        self.batch_size = self.batch_size or (256 if n_documents < 50_000 else 512)
        self.working_dim = max(self.dim, MIN_WORKING_DIM)
        order = self.rng.permutation(n_documents)
        judges = order[: min(JUDGES, n_documents // 5)]
        self.sampled, self.taught = np.sort(order[:SAMPLE_DOCUMENTS]), np.sort(order[len(judges) :])
        self.n_rows, is_taught = len(self.taught), ~np.isin(self.sampled, judges)
        self.documents_each = n_documents / len(self.sampled)

        self.encoder: PoolingEncoder = self._learner(n_tokens)
        self.form = self.spelling_form()
        self.sample = self.bags(self.documents.take(self.sampled))
        self.sample_words = self.sample @ self.own_rows(np.ones(self.n_words))
        first, second = map(self.bags, self.documents.take(np.sort(judges)).halves())
        self.halves = without_common_words(first, second, self.rng)
        self.strangers = picker(self.rng.integers(self.n_features, size=STRANGERS), self.n_features)
        self.fixed = self.fixed_parts(is_taught)
        self._start_table(self.documents.take(self.sampled[is_taught]))

    def _learner(self, n_tokens: int) -> PoolingEncoder:
        counted = self.documents.sample(SAMPLE_TOKENS, self.rng)
        # Phrases are rare, so it takes a large corpus to learn more from them than noise.
        longest = self.longest_phrase or (3 if n_tokens >= MIN_TOKENS_FOR_PHRASES else 1)
        phrases = np.zeros(0, np.int64)
        if longest > 1:
            phrases = common_phrases(counted.tokens, self.n_words, longest, self.max_phrases, MIN_PHRASE_COUNT)
            self.lr_factor = PHRASE_LR_FACTOR
        dim = self.learnt_dim or max(self.dim // 4, 64)
        encoder = PoolingEncoder(
            self.n_words, dim, n_phrases=len(phrases), longest_phrase=longest, log_counts=True, norm=2, output="unit"
        )
        form = encoder.form
        form.weights["phrases"] = phrases
        rarity = idf(map(form.count, counted.chunks()), self.n_words + len(phrases))
        form.weights["importance"] = rarity**self.idf_power
        return encoder

    def _start_table(self, documents: Documents) -> None:
        start = self.normal(*self.encoder.table.weight.shape, std=0.01 if self.svd_start else 0.1)
        if self.svd_start:  # LSA's word vectors, scaled so that a document's coordinates are about 1
            words = self.encoder.form.weigh(documents.counts)
            axes = singular_vectors(words, self.n_words, self.encoder.dim, 1, self.seed)
            start[: self.n_words] += axes / pool(words, axes).square().mean().sqrt()
        self.encoder.table = Table(start, sparse=True)

    def spelling_form(self) -> SpellingPooling:
        """The encoder to be, without its table. It also sets `n_features`, the height of that table."""
        learner, stems = self.encoder.form, stems_of(self.training_set.vocabulary.words)
        weights = {"phrases": learner.weights["phrases"], "stems": stems}
        form = replace(SpellingPooling(**learner.settings), dim=self.dim, norm=None, weights=weights)
        self.n_features = form.n_known + len(stems)
        return form

    def bags(self, documents: Documents) -> Sparse:
        width = self.n_features
        chunks = [reduce(add, (bag.matrix(width) for bag in self.form.bags(chunk))) for chunk in documents.chunks()]
        return vstack([picker(np.zeros(0, int), width), *chunks], "csr")

    def own_rows(self, weights: np.ndarray, first: int = 0) -> Sparse:
        """Multiplying bags by this weighs a range of their features, and drops the others."""
        diagonal = np.pad(weights.astype(np.float32), (first, self.n_features - first - len(weights)))
        return diags_array(diagonal).tocsr()

    def spelt_rows(self) -> Sparse:
        """Multiplying bags by this adds the stem and pieces of each known word."""
        spelt = self.form.spell(self.training_set.vocabulary.words).matrix(self.n_features)
        spelt.resize(self.n_features, self.n_features)
        return spelt + eye_array(self.n_features, dtype=np.float32)

    def fixed_parts(self, is_taught: np.ndarray) -> dict[str, Candidate]:
        """Those that the loss does not change: here, an SVD of tf-idf over words and stems."""
        words = self.own_rows(np.ones(self.n_words))
        stems = self.own_rows(np.ones(len(self.form.weights["stems"])), self.form.n_known)
        spread = self.spelt_rows() @ (words + stems)
        counts = self.sample @ spread
        weighed = self.own_rows(idf([rows_of(counts)], self.n_features)) @ used_columns(counts)
        spread, counts = spread @ weighed, counts @ weighed

        def svd(counts: Sparse) -> Part:
            rows, width = rows_of(counts).normalised(2), counts.shape[1]
            axes = document_axes(rows, width, self.working_dim, 2 * self.full_weight_words, 1, self.seed)
            return Part.of(Term(spread, axes), self.sample).standardised()

        return {"words": Candidate(svd(counts[is_taught]), svd(counts), prior=3)}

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
        logits = linear(first / self.temperature, second)
        losses = (logits.logsumexp(0) + logits.logsumexp(1)) / 2 - logits.diagonal()
        # Short views can be matched only by learning them by heart, and an empty one not at all.
        weights = self.tensor(np.minimum(views.lengths.reshape(2, -1).min(0), self.full_weight_words))
        return (losses * weights).sum() / weights.sum().clamp(min=1)

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        return {"loss": self.info_nce(self.views(self.documents.take(self.taught[rows]).tokens))}

    def weighted_parts(self, sample: Sparse) -> list[Part]:
        """Each scaled to its share."""
        importance = self.encoder.form.weights["importance"]
        term = Term(self.own_rows(importance)[:, : len(importance)], self.encoder.table.weight.detach().cpu())
        learnt = Part.of(term, sample).standardised()
        parts = self.fixed | {"topics": Candidate(learnt, learnt, prior=0.5)}
        first, second = self.halves
        found = matching_weights([(part.judged(first), part.judged(second)) for part in parts.values()])
        weights = np.array([part.trust * (part.prior + more) for part, more in zip(parts.values(), found, strict=True)])
        shares = dict(zip(parts, (weights / weights.sum()).tolist(), strict=True))
        if self.steps_done == self.total_steps:
            log.info(f"{self.name}: shares of " + ", ".join(f"{name} {share:.0%}" for name, share in shares.items()))
        return [parts[name].used * share**0.5 for name, share in shares.items()]

    def joined(self) -> Part:
        return reduce(Part.beside, self.weighted_parts(self.sample)).principal(self.working_dim, self.strangers)

    @torch.no_grad()
    def preview(self) -> Model:
        parts = self.weighted_parts(self.sample[:: len(self.sampled) // PREVIEW_DOCUMENTS + 1])
        encoder = SideBySide(n_words=self.n_words, dim=sum(part.dim for part in parts), parts=parts, bags=self.bags)
        return Model(self.name, self.training_set.vocabulary, encoder)

    def broadened(self, part: Part, breadth: float) -> Part:
        """With the broad topics that its documents' neighbours share."""
        if breadth:
            topics = walked(normalize(part.vectors[:, :BROAD_DIM]), neighbourhoods(part.vectors[:, :MIN_WORKING_DIM]))
            part = part.beside(imitation(part, self.sample_words, topics - topics.mean(0), BROAD_DOUBT) * breadth)
        return part.principal(self.dim, self.strangers)

    def centres(self, vectors: Tensor, count: int) -> np.ndarray:
        """Of k-means clusters, with ten documents or more to each."""
        points = normalize(vectors).numpy()
        seeds = points[self.rng.integers(len(points), size=min(count, len(points) // 10))]
        with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its seed, which is fine
            return unit(kmeans2(points, seeds, minit="matrix")[0]) if len(seeds) else seeds

    def finished(self, joined: Part, breadth: float) -> SpellingPooling:
        part = self.broadened(joined, breadth)
        (table, scales), prototypes = part.packed(), self.centres(part.vectors, self.prototypes)
        evidence = evidence_in(per_length(self.sample_words, part.vectors), self.documents_each)[: self.n_words]
        own = {"table.weight": table, "importance": scales, "evidence": evidence, "prototypes": prototypes}
        return replace(
            self.form, n_prototypes=len(prototypes), pull=self.pull * breadth, weights=self.form.weights | own
        )

    def frozen_encoder(self) -> SpellingPooling:
        return self.finished(self.joined(), self.breadth)
