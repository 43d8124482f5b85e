"""Sampling positions in documents, for losses that cannot afford them all."""

from typing import NamedTuple

import numpy as np

from docvecs.text.rows import Rows, offsets_of


class Positions(NamedTuple):
    entries: np.ndarray  # places in `tokens.ids`, ascending
    owners: np.ndarray  # the document of each
    weights: np.ndarray  # how many positions each stands for
    words: Rows  # the word at each, with that weight, in a row for each document

    @property
    def targets(self) -> Rows:
        """The same words in a row for each position."""
        return Rows(self.words.ids, np.arange(len(self.entries) + 1), self.weights)


def choose_positions(tokens: Rows, per_document: int | None, rng: np.random.Generator) -> Positions:
    """Evenly spaced positions from a random start. A weighted sum over them is unbiased for the sum over all.

    Each document gets one, and the rest go by length. With `per_document=None` every position is taken.
    """
    lengths = numbers = tokens.lengths
    if per_document and per_document * len(tokens) < len(tokens.ids):
        # Rounding the running total keeps the batch's shape the same, which the dense kernels reward.
        spare = offsets_of(lengths) * ((per_document - 1) * len(tokens)) // len(tokens.ids)
        numbers = np.minimum(np.diff(spare) + 1, lengths)
    offsets = offsets_of(numbers)
    owners = np.repeat(np.arange(len(tokens)), numbers)
    start = rng.integers(np.maximum(lengths, 1))[owners]
    ranks = np.arange(len(owners)) - offsets[owners]
    entries = tokens.offsets[owners] + (ranks * lengths[owners] + start) // numbers[owners]
    weights = (lengths[owners] / numbers[owners]).astype(np.float32)
    return Positions(entries, owners, weights, Rows(tokens.ids[entries], offsets, weights))


def shuffled(tokens: Rows, rng: np.random.Generator) -> Rows:
    """Each document's words in a random order."""
    return Rows(tokens.ids[np.argsort(tokens.owners + rng.random(len(tokens.ids)))], tokens.offsets)
