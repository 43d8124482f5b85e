"""Sampling positions in documents, for losses that cannot afford them all."""

from typing import NamedTuple

import numpy as np

from docvecs.text.rows import Rows, offsets_of


class Positions(NamedTuple):
    entries: np.ndarray  # places in `tokens.ids`, ascending
    owners: np.ndarray  # the document of each
    weights: np.ndarray  # how many positions each stands for
    words: Rows  # the word at each, with that weight, in a row for each document


def choose_positions(tokens: Rows, per_document: int | None, rng: np.random.Generator) -> Positions:
    """Evenly spaced positions from a random start. A weighted sum over them is unbiased for the sum over all.

    Each document gets one, and the rest go by length. With `per_document=None` every position is taken. If the
    tokens have weights, the sum is of weighted terms, and the positions are evenly spaced in weight.
    """
    lengths = tokens.lengths
    if not per_document or per_document * len(tokens) >= len(tokens.ids):
        return Positions(np.arange(len(tokens.ids)), tokens.owners, tokens.values, tokens)
    # Rounding the running total keeps the batch's shape the same, which the dense kernels reward.
    spare = offsets_of(lengths) * ((per_document - 1) * len(tokens)) // len(tokens.ids)
    numbers = np.minimum(np.diff(spare) + 1, lengths)
    offsets = offsets_of(numbers)
    owners = np.repeat(np.arange(len(tokens)), numbers)
    ranks, firsts = np.arange(len(owners)) - offsets[owners], tokens.offsets[owners]
    if tokens.weights is None:
        totals, start = lengths[owners], rng.integers(np.maximum(lengths, 1))[owners]
        entries = firsts + (ranks * totals + start) // numbers[owners]
    else:
        running = np.append(0, tokens.weights.cumsum(dtype=np.float64))
        totals, start = np.diff(running[tokens.offsets])[owners], rng.random(len(tokens))[owners]
        entries = running.searchsorted(running[firsts] + (ranks + start) * totals / numbers[owners], "right") - 1
        entries = np.minimum(entries, firsts + lengths[owners] - 1)  # rounding could pass the document's end
    weights = (totals / numbers[owners]).astype(np.float32)
    return Positions(entries, owners, weights, Rows(tokens.ids[entries], offsets, weights))


def shuffled(tokens: Rows, rng: np.random.Generator) -> Rows:
    """Each document's words in a random order."""
    return Rows(tokens.ids[np.argsort(tokens.owners + rng.random(len(tokens.ids)))], tokens.offsets)
