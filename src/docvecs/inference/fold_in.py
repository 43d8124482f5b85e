"""Paragraph vectors for any document, by solving its own loss against frozen word vectors."""

from dataclasses import dataclass

import numpy as np

from docvecs.inference.encoder import Encoder
from docvecs.inference.products import dots, pool, sigmoid
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows
from docvecs.threads import lazy

MAX_LOGIT_STEP = 2.0  # a logistic loss's curvature says little about points further off than this
POSITIONS_AT_ONCE = 1 << 16


@dataclass(eq=False, kw_only=True)
class FoldIn(Encoder):
    """Minimises the negative-sampling loss plus `prior / 2 * |vector - centre|^2`, and returns vector - centre.

    The loss is convex, and is solved by a fixed number of conjugate-gradient steps, with a fixed set of noise
    words. With a `window` (PV-DM), each word's mean context is added to the vector; the noise words see the
    mean of those contexts. Its weights:

    outputs    (words, dim)
    contexts   (words, dim), with a window
    keep       (words,) the share of each word's occurrences that subsampling keeps
    baselines  (words,) added to each word's logit
    noise      (n_noise,) word ids
    centre     (dim,)
    """

    kind = "fold_in"

    n_noise: int
    negatives: int
    window: int
    prior: float
    steps: int

    @lazy
    def _noise(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The noise words' vectors, and the eigenvalues and axes of one word's curvature, to precondition with."""
        noise = self.weights["outputs"][self.weights["noise"]].astype(np.float64)
        values, axes = np.linalg.eigh(noise.T @ noise / len(noise))
        return noise, values.clip(min=0) + 0.1 * values.mean(), axes

    @property
    def reads_counts(self) -> bool:
        return not self.window

    def _words(self, documents: Documents) -> tuple[Rows, np.ndarray, np.ndarray]:
        """The weighted words to predict, what their contexts add to their logits, and the mean context."""
        rows = documents.tokens if self.window else documents.counts
        rows = rows.weighted(rows.values * self.weights["keep"].take(rows.ids))
        added, mean_context = np.zeros(len(rows.ids), np.float32), np.zeros((len(rows), self.dim))
        shares = rows.normalised().values if self.window else rows.values[:0]
        for start in range(0, len(shares), POSITIONS_AT_ONCE):
            at = np.arange(start, min(start + POSITIONS_AT_ONCE, len(shares)))
            windows = rows.windows(at, rows.owners[at], self.window, self.window).normalised()
            context = pool(windows, self.weights["contexts"])
            added[at] = np.einsum("ij,ij->i", context, self.weights["outputs"].take(rows.ids[at], 0))
            places = Rows(np.arange(len(at), dtype=np.int32), (rows.offsets - start).clip(0, len(at)), shares[at])
            mean_context += pool(places, context.astype(np.float64))
        return rows, added, mean_context

    def forward(self, documents: Documents) -> np.ndarray:
        # Dense products round differently in different batches, and iterating would magnify that. They are
        # done in float64. The sparse ones treat each document alone.
        words, added, mean_context = self._words(documents)
        outputs, baselines, centre = (self.weights[name] for name in ("outputs", "baselines", "centre"))
        noise, values, axes = self._noise
        weights, lengths = words.values.astype(np.float64), words.sums().astype(np.float64)[:, None]
        noise_weight = self.negatives * lengths / len(noise)

        def per_document(entries: np.ndarray) -> np.ndarray:
            return np.add.reduceat(entries, words.offsets[:-1])[:, None]

        def dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            return np.einsum("ij,ij->i", left, right)[:, None]

        added += baselines.take(words.ids)
        logits = (added + dots(words, np.tile(centre, (len(words), 1)), outputs)).astype(np.float64)
        noise_logits = (centre + mean_context) @ noise.T + baselines[self.weights["noise"]]
        vectors = direction = last_gradient = np.zeros_like(mean_context)
        last_slope = np.ones_like(lengths)
        for _ in range(self.steps):
            missed, fooled = sigmoid(-logits), sigmoid(noise_logits)
            pull = pool(words.weighted(weights * missed), outputs)
            gradient = noise_weight * (fooled @ noise) - pull + self.prior * vectors
            scaled = (gradient @ axes / (lengths * values + self.prior)) @ axes.T
            momentum = (dot(scaled, gradient - last_gradient) / last_slope).clip(min=0)  # Polak-Ribiere
            direction = momentum * direction - scaled
            last_gradient, last_slope = gradient, dot(scaled, gradient) + 1e-30

            change = dots(words, direction.astype(np.float32), outputs).astype(np.float64)
            noise_change = direction @ noise.T
            squared, noise_squared = weights * change**2, noise_change**2
            curvature = per_document(squared * missed * (1 - missed)) + self.prior * dot(direction, direction)
            curvature += noise_weight * dot(noise_squared, fooled * (1 - fooled))
            reach = np.sqrt(per_document(squared) / lengths + noise_squared.mean(1, keepdims=True))
            limit = MAX_LOGIT_STEP / (reach + 1e-30)
            step = (-dot(gradient, direction) / (curvature + 1e-30)).clip(-limit, limit)  # Newton's, on the line
            vectors = vectors + step * direction
            logits += words.spread(step[:, 0]) * change
            noise_logits += step * noise_change
        return vectors

    def word_vectors(self) -> np.ndarray:
        return self.weights["contexts" if self.window else "outputs"]
