"""Paragraph vectors for any document, by solving its own loss against frozen word vectors."""

from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise

import numpy as np

from docvecs.inference.encoder import Encoder
from docvecs.inference.gathered import NUMBERS_AT_ONCE, Gathered, gathered
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows
from docvecs.threads import lazy

MAX_LOGIT_STEP = 2.0  # a logistic loss's curvature says little about points further off than this
POSITIONS_AT_ONCE = 1 << 11


@dataclass(eq=False, kw_only=True)
class FoldIn(Encoder):
    """Minimises the negative-sampling loss plus `prior / 2 * |vector - centre|^2`, and returns vector - centre.

    The loss is convex, and is solved by a fixed number of conjugate-gradient steps, with a fixed set of noise
    words. With a `window` (PV-DM), each word's mean context is added to the vector; the noise words see the
    mean of those contexts. With no `prior`, a vector is trained as in the fit instead. Its weights:

    outputs    (words, dim)
    contexts   (words, dim), with a window
    keep       (words,) the share of each word's occurrences that subsampling keeps
    baselines  (words,) added to each word's logit
    noise      (n_noise,) word ids; with no prior, a row of them for each step
    rates      (steps,) with no prior
    centre     (dim,)
    kept       (documents, dim) if training documents keep their trained vectors, less the centre
    kept_keys  (documents,) their `document_keys`, ascending
    """

    kind = "fold_in"

    n_noise: int
    negatives: int
    window: int
    prior: float | None
    steps: int

    @lazy
    def _noise(self) -> tuple[np.ndarray, ...]:
        """The noise words' vectors as rows and as columns, their sum and their baselines."""
        noise = self.weights["outputs"][self.weights["noise"]]
        total = noise.sum(0, np.float64).astype(np.float32)
        return noise, noise.T.copy(), total, self.weights["baselines"][self.weights["noise"]]

    @lazy
    def _curvature(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and axes of one word's typical curvature, to precondition with."""
        noise = self._noise[0].astype(np.float64)
        values, axes = np.linalg.eigh(noise.T @ noise / len(noise))
        return (values.clip(min=0) + 0.1 * values.mean()).astype(np.float32), axes.astype(np.float32)

    @property
    def reads_counts(self) -> bool:
        return not self.window

    @property
    def tokens_at_once(self) -> int:
        return NUMBERS_AT_ONCE // self.dim

    def _contexts(self, words: Rows) -> tuple[np.ndarray, np.ndarray]:
        """What each word's context adds to its logit, and each document's mean context."""
        contexts, outputs, window = self.weights["contexts"], self.weights["outputs"], self.window
        places = np.arange(len(words.ids)) + window * words.owners.astype(np.int64)  # gaps keep documents apart
        size, width = places[-1] + 1, 2 * window + 1
        around = np.ones(width, np.float32)
        around[window] = 0

        def spaced(entries: np.ndarray) -> np.ndarray:
            padded = np.zeros(size + 2 * window, entries.dtype)
            padded[window:][places] = entries
            return padded

        ids, weights, logits = spaced(words.ids), spaced(words.values), np.empty(size, np.float32)
        totals = np.maximum(np.correlate(weights, around)[places], 1e-12)
        for start in range(0, size, POSITIONS_AT_ONCE):
            part = slice(start, start + POSITIONS_AT_ONCE + 2 * window)
            neighbours = _windows(contexts.take(ids[part], 0), width)
            products = (neighbours @ outputs.take(ids[part][window:-window], 0)[:, :, None])[:, :, 0]
            logits[start : start + len(products)] = np.vecdot(products, _windows(weights[part], width) * around)
        shares = words.values * np.correlate(spaced(words.normalised().values / totals), around)[places]
        return logits[places] / totals, gathered(words, contexts, repeats=True).pool(shares)

    def forward(self, documents: Documents) -> np.ndarray:
        if "kept" not in self.weights:
            return self._infer(documents)
        keys, kept_keys = document_keys(documents), self.weights["kept_keys"]
        places = kept_keys[:-1].searchsorted(keys)
        vectors = self.weights["kept"][places]
        if len(new := np.flatnonzero(kept_keys[places] != keys)):
            vectors[new] = self._infer(documents.take(new))
        return vectors

    def _infer(self, documents: Documents) -> np.ndarray:
        rows = documents.tokens if self.window else documents.counts
        rows = rows.weighted(rows.values * self.weights["keep"].take(rows.ids))
        words = gathered(rows, self.weights["outputs"], repeats=not self.reads_counts)
        centre = np.zeros((*words.shape, self.dim), np.float32) + self.weights["centre"]
        logits = words.dots(centre) + self.weights["baselines"].take(rows.ids)
        if self.window:
            added, mean_context = self._contexts(rows)
            logits, centre = logits + added, centre + mean_context
        if self.prior is None:
            return self._train(words, rows.values, centre, logits).reshape(len(rows), self.dim)
        return self._solve(words, rows.values, centre, logits, self.prior).reshape(len(rows), self.dim)

    def _train(self, words: Gathered, weights: np.ndarray, centre: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """The fit's Adagrad, with its rate and new noise words at each epoch. `logits` are those at `centre`."""
        noise_weight = self.negatives / self.n_noise * words.entry_dot(weights, np.ones_like(weights))
        vectors, squares = np.zeros_like(centre), np.float32(1e-20)
        for ids, rate in zip(self.weights["noise"], self.weights["rates"], strict=True):
            noise = self.weights["outputs"][ids]
            noise_logits = words.times(centre + vectors, noise.T.copy()) + self.weights["baselines"][ids]
            # Twice the gradient, which is all the same to Adagrad.
            fooled, missed = 1 + np.tanh(noise_logits / 2), 1 - np.tanh((logits + words.dots(vectors)) / 2)
            gradient = noise_weight * words.times(fooled, noise) - words.pool(weights * missed)
            squares = squares + words.row_dot(gradient, gradient) / self.dim
            vectors = vectors - rate / squares**0.5 * gradient
        return vectors

    def _solve(
        self, words: Gathered, weights: np.ndarray, centre: np.ndarray, logits: np.ndarray, strength: float
    ) -> np.ndarray:
        # Vectors and logits are halved throughout: a sigmoid is (1 + tanh) / 2 of half its logit.
        (noise, noise_columns, noise_sum, noise_baselines), (values, axes) = self._noise, self._curvature
        times, dot, entry_dot, prior = words.times, words.row_dot, words.entry_dot, 4 * strength
        lengths = entry_dot(weights, np.ones(len(weights), np.float32))
        noise_weight, scales = self.negatives / len(noise) * lengths, 1 / (lengths * values + strength)

        vectors = direction = last_gradient = np.zeros(centre.shape, np.float32)
        logits, noise_logits, last_slope = (
            logits / 2,
            (times(centre, noise_columns) + noise_baselines) / 2,
            np.float32(1),
        )
        for steps_left in reversed(range(self.steps)):
            found, fooled = np.tanh(logits), np.tanh(noise_logits)
            missed = weights - weights * found
            gradient = noise_weight * (times(fooled, noise) + noise_sum) - words.pool(missed) + prior * vectors
            scaled = times(times(gradient, axes) * scales, axes.T)
            slope = dot(scaled, gradient)
            momentum = (slope - dot(scaled, last_gradient)) / last_slope  # Polak-Ribiere
            direction = words.larger(momentum, 0) * direction - scaled
            last_gradient, last_slope = gradient, slope + 1e-30

            change, noise_change = words.dots(direction), times(direction, noise_columns)
            squared, noise_squared = change * change, dot(noise_change, noise_change)
            fooled *= noise_change
            curvature = entry_dot(squared, missed + missed * found) + prior * dot(direction, direction)
            curvature += noise_weight * (noise_squared - dot(fooled, fooled))
            reach = (entry_dot(squared, weights) / lengths + noise_squared / len(noise)) ** 0.5
            descent = -dot(gradient, direction)  # Newton's step on the line, within its limit
            step = descent / (words.larger(curvature, abs(descent) * reach * (2 / MAX_LOGIT_STEP)) + 1e-30)
            vectors = vectors + step * direction
            if not steps_left:
                break
            logits += words.spread(step) * change
            noise_change *= step
            noise_logits += noise_change
        return 2 * vectors

    def word_vectors(self) -> np.ndarray:
        return self.weights["contexts" if self.window else "outputs"]


def document_keys(documents: Documents) -> np.ndarray:
    """A hash of each document's known words in order, by which it is found again in any corpus or file."""
    digests = b"".join(
        blake2b(ids[start:stop].data, digest_size=8).digest()
        for chunk in documents.chunks()
        for ids in [chunk.tokens.ids.astype("<i4")]
        for start, stop in pairwise(chunk.tokens.offsets.tolist())
    )
    return np.frombuffer(digests, "<i8")


def _windows(values: np.ndarray, width: int) -> np.ndarray:
    """A view whose row `i` is `values[i : i + width]`. NumPy's own takes ten times as long to make."""
    shape, strides = (len(values) - width + 1, width, *values.shape[1:]), (values.strides[0], *values.strides)
    return np.ndarray(shape, values.dtype, values, strides=strides)
