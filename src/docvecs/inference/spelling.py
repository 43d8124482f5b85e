"""Pooling that gives a word outside the vocabulary a vector from its spelling."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from docvecs.inference.pieces import Pieces
from docvecs.inference.pooling import Pooling
from docvecs.inference.products import pool
from docvecs.text.documents import Documents
from docvecs.text.numbering import look_up
from docvecs.text.rows import Rows
from docvecs.threads import lazy

STEM = 5  # characters; in most languages, the forms of a word share that many


def stems_of(words: list[str]) -> np.ndarray:
    """The distinct ones, as rows of characters."""
    return np.unique(np.array(words, f"<U{STEM}")).view(np.int32).reshape(-1, STEM)


def compact(bags: Rows) -> tuple[np.ndarray, Rows]:
    """The ids that the bags use, and the bags with places among those for ids."""
    if len(bags) == 1:
        return bags.ids, Rows(np.arange(len(bags.ids), dtype=np.int32), bags.offsets, bags.weights)
    is_used = np.zeros(bags.ids.max(initial=0) + 1, bool)
    is_used[bags.ids] = True
    return np.flatnonzero(is_used), replace(bags, ids=is_used.cumsum(dtype=np.int32).take(bags.ids) - 1)


@dataclass(eq=False, kw_only=True)
class SpellingPooling(Pooling):
    """Its table has rows for words, phrases, stems and pieces, in that order. An unknown word is the sum of its
    stem and its pieces. The weights that differ from `Pooling`'s:

    table.weight  a byte for each number; `importance` has each row's scale
    stems         (stems, STEM) the first characters of known words
    piece_ends, piece_longest   see `Pieces`; only if there are pieces
    evidence      (words,) how much the texts so far have said of each word, for going on learning
    """

    kind = "spelling"

    @property
    def reads_unknown(self) -> bool:
        return True

    @property
    def n_known(self) -> int:
        """The rows of words and phrases."""
        return self.n_words + self.n_phrases

    @lazy
    def _stem_rows(self) -> dict[str, int]:
        return dict(zip(self.weights["stems"].view(f"<U{STEM}")[:, 0].tolist(), count(self.n_known)))

    @lazy
    def _pieces(self) -> Pieces | None:
        return (
            Pieces(self.weights["piece_ends"], self.weights["piece_longest"]) if "piece_ends" in self.weights else None
        )

    def spell(self, words: list[str]) -> Rows:
        """The rows of the table that add up to each of these words, if it is unknown: its stem's, then its pieces'."""
        ids, offsets = look_up([word[:STEM] for word in words], self._stem_rows), np.arange(len(words) + 1)
        if self._pieces:
            pieces = self._pieces.cut(words)
            stems, offsets = ids, offsets + pieces.offsets
            ids, is_piece = np.empty(offsets[-1], np.int32), np.ones(offsets[-1], bool)
            ids[offsets[:-1]], is_piece[offsets[:-1]] = stems, False
            ids[is_piece] = pieces.ids + (self.n_known + len(self._stem_rows))
        return Rows(ids, offsets).keep(ids >= 0)

    def _one_bag(self, documents: Documents) -> Rows:
        """`bags` for a single text, on which each call to NumPy costs more than its work."""
        known, (words, unknown) = self.damped(self.count(documents)), documents.unknown
        ids, weights, first_piece = known.ids.tolist(), known.values.tolist(), self.n_known + len(self._stem_rows)
        for at, times in Counter(unknown.ids.tolist()).items():
            rows = [first_piece + piece for piece in self._pieces.cut_one(words[at])] if self._pieces else []
            rows += [self._stem_rows[stem]] if (stem := words[at][:STEM]) in self._stem_rows else []
            ids += rows
            weights += [1 + math.log(times)] * len(rows)
        return Rows(np.array(ids, np.int32), np.array([0, len(ids)]), np.array(weights, np.float32))

    def bags(self, documents: Documents) -> list[Rows]:
        """The weights of each document's rows, without their scales: its known words', then any unknown ones'."""
        known, (words, unknown) = self.damped(self.count(documents)), documents.unknown
        if not words:
            return [known]
        unknown = self.damped(unknown.counted())
        spelt = self.spell(words).take(unknown.ids)
        return [known, Rows(spelt.ids, spelt.offsets[unknown.offsets], spelt.spread(unknown.values))]

    def pooled(self, documents: Documents) -> np.ndarray:
        first, *others = map(self.sums, self.bags(documents) if len(documents) > 1 else [self._one_bag(documents)])
        return sum(others, first)

    def sums(self, bags: Rows) -> np.ndarray:
        table, scales = self.weights["table.weight"], self.weights["importance"]
        used, bags = compact(bags.weighted(bags.values * scales.take(bags.ids)))
        return pool(bags, table.take(used, 0).astype(np.float32))

    def rows(self, ids: np.ndarray | slice) -> np.ndarray:
        return self.weights["table.weight"][ids] * self.weights["importance"][ids, None]

    def word_vectors(self) -> np.ndarray:
        return self.rows(slice(self.n_words))
