"""Paragraph vectors for any document, by solving its own loss against frozen word vectors."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from docvecs.encoders.base import Encoder
from docvecs.encoders.table import dots, pool, tensor
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows

MAX_LOGIT_STEP = 2.0  # a logistic loss's curvature says little about points further off than this
POSITIONS_AT_ONCE = 1 << 16


class FoldInEncoder(Encoder):
    """Minimises the negative-sampling loss plus `prior / 2 * |vector - centre|^2`, and returns vector - centre.

    The loss is convex, and is solved by a fixed number of conjugate-gradient steps, with a fixed set of noise
    words. With a `window` (PV-DM), each word's mean context is added to the vector; the noise words see the
    mean of those contexts.
    """

    kind = "fold_in"
    outputs: Tensor  # (words, dim)
    contexts: Tensor  # (words, dim), or empty without a window
    keep: Tensor  # (words,) the share of each word's occurrences that subsampling keeps
    baselines: Tensor  # (words,) added to each word's logit
    noise: Tensor  # (n_noise,) word ids
    centre: Tensor  # (dim,)

    def __init__(
        self, n_words: int, dim: int, n_noise: int, negatives: int, window: int, prior: float, steps: int
    ) -> None:
        super().__init__(
            n_words=n_words,
            dim=dim,
            n_noise=n_noise,
            negatives=negatives,
            window=window,
            prior=prior,
            steps=steps,
        )
        self.negatives, self.window, self.prior, self.steps = negatives, window, prior, steps
        self.register_buffer("outputs", torch.zeros(n_words, dim))
        self.register_buffer("contexts", torch.zeros(n_words if window else 0, dim))
        self.register_buffer("keep", torch.ones(n_words))
        self.register_buffer("baselines", torch.zeros(n_words))
        self.register_buffer("noise", torch.zeros(n_noise, dtype=torch.int64))
        self.register_buffer("centre", torch.zeros(dim))

    @cached_property
    def _curvature(self) -> tuple[Tensor, Tensor]:
        """Eigenvalues and axes of the loss's typical curvature for one word, to precondition with."""
        noise = self.outputs[self.noise].double()
        values, axes = torch.linalg.eigh(noise.T @ noise / len(noise))
        return values.clamp(min=0) + 0.1 * values.mean(), axes

    @property
    def reads_counts(self) -> bool:
        return not self.window

    def _words(self, documents: Documents) -> tuple[Rows, Tensor, Tensor]:
        """The weighted words to predict, what their contexts add to their logits, and the mean context."""
        rows = documents.tokens if self.window else documents.counts
        rows = rows.weighted(rows.values * self.keep.cpu().numpy().take(rows.ids))
        added, mean_context = (
            self.keep.new_zeros(len(rows.ids)),
            self.keep.new_zeros(len(rows), self.dim).double(),
        )
        shares = rows.normalised().values if self.window else rows.values[:0]
        for start in range(0, len(shares), POSITIONS_AT_ONCE):
            at = np.arange(start, min(start + POSITIONS_AT_ONCE, len(shares)))
            context = pool(rows.windows(at, rows.owners[at], self.window, self.window).normalised(), self.contexts)
            added[at] = dots(Rows(rows.ids[at], np.arange(len(at) + 1)), context, self.outputs)
            weighted = (context * tensor(shares[at, None], context)).double()
            mean_context.index_add_(0, tensor(rows.owners[at], context).long(), weighted)
        return rows, added, mean_context

    def forward(self, documents: Documents) -> Tensor:
        # Dense products round differently in different batches, and iterating would magnify that. They are
        # done in float64. The sparse ones treat each document alone.
        words, added, mean_context = self._words(documents)
        noise, (values, axes) = self.outputs[self.noise].double(), self._curvature
        weights, offsets = tensor(words.values, noise).double(), tensor(words.offsets, noise)
        owners, lengths = tensor(words.owners, noise), tensor(words.sums(), noise).double()[:, None]
        noise_weight = self.negatives * lengths / len(noise)

        def per_document(entries: Tensor) -> Tensor:
            return torch.segment_reduce(entries, "sum", offsets=offsets)[:, None]

        def dot(left: Tensor, right: Tensor) -> Tensor:
            return (left * right).sum(1, keepdim=True)

        added += self.baselines.index_select(0, tensor(words.ids, noise))
        logits = (added + dots(words, self.centre.repeat(len(words), 1), self.outputs)).double()
        noise_logits = (self.centre + mean_context) @ noise.T + self.baselines[self.noise]
        vectors = direction = last_gradient = torch.zeros_like(mean_context)
        last_slope = torch.ones_like(lengths)
        for _ in range(self.steps):
            missed, fooled = torch.sigmoid(-logits), torch.sigmoid(noise_logits)
            pull = pool(words.weighted((weights * missed).cpu().numpy()), self.outputs)
            gradient = noise_weight * (fooled @ noise) - pull + self.prior * vectors
            scaled = (gradient @ axes / (lengths * values + self.prior)) @ axes.T
            momentum = (dot(scaled, gradient - last_gradient) / last_slope).clamp(min=0)  # Polak-Ribiere
            direction = momentum * direction - scaled
            last_gradient, last_slope = gradient, dot(scaled, gradient) + 1e-30

            change, noise_change = dots(words, direction.float(), self.outputs).double(), direction @ noise.T
            squared, noise_squared = weights * change.square(), noise_change.square()
            curvature = per_document(squared * missed * (1 - missed)) + self.prior * dot(direction, direction)
            curvature += noise_weight * dot(noise_squared, fooled.addcmul_(fooled, fooled, value=-1))
            reach = (per_document(squared) / lengths + noise_squared.mean(1, keepdim=True)).sqrt()
            limit = MAX_LOGIT_STEP / (reach + 1e-30)
            step = (-dot(gradient, direction) / (curvature + 1e-30)).clamp(-limit, limit)  # Newton's, on the line
            vectors = vectors + step * direction
            logits.addcmul_(step[:, 0].index_select(0, owners), change)
            noise_logits.addcmul_(step, noise_change)
        return vectors.float()

    def word_vectors(self) -> Tensor:
        return self.contexts if self.window else self.outputs
