"""Pooling that gives a word outside the vocabulary a vector from its spelling."""

from dataclasses import dataclass, replace

import numpy as np

from docvecs.inference.pieces import Pieces
from docvecs.inference.pooling import Pooling
from docvecs.inference.products import pool
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows, count_entries

STEM = 5  # characters; in most languages, the forms of a word share that many


def stems_of(words: list[str]) -> np.ndarray:
    return np.array(words, f"<U{STEM}")


def compact(bags: Rows) -> tuple[np.ndarray, Rows]:
    """The ids that the bags use, and the bags with places among those for ids."""
    if len(bags) == 1:
        return bags.ids, replace(bags, ids=np.arange(len(bags.ids), dtype=np.int32))
    is_used = np.zeros(bags.ids.max(initial=0) + 1, bool)
    is_used[bags.ids] = True
    return np.flatnonzero(is_used), replace(bags, ids=is_used.cumsum(dtype=np.int32).take(bags.ids) - 1)


@dataclass(eq=False, kw_only=True)
class SpellingPooling(Pooling):
    """Its table has rows for words, phrases, stems and pieces, in that order. An unknown word is the sum of its
    stem and its pieces. The weights that differ from `Pooling`'s:

    table.weight  a byte for each number; `importance` has each row's scale
    stems         (stems, STEM) the first characters of known words, in order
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

    def spell(self, words: list[str]) -> Rows:
        """The rows of the table that add up to each of these words, if it is unknown."""
        stems, wanted = self.weights["stems"].view(f"<U{STEM}")[:, 0], stems_of(words)
        places = stems.searchsorted(wanted, "right") - 1
        owners = np.flatnonzero(stems[places] == wanted)
        ids = places[owners]
        if "piece_ends" in self.weights:
            pieces = Pieces(self.weights["piece_ends"], self.weights["piece_longest"]).cut(words)
            owners, ids = np.concatenate([owners, pieces.owners]), np.concatenate([ids, pieces.ids + len(stems)])
        return count_entries(owners, ids + self.n_known, len(words))

    def bags(self, documents: Documents) -> list[Rows]:
        """The weights of each document's rows, without their scales: its known words', then any unknown ones'."""
        known, (words, unknown) = self.damped(self.count(documents)), documents.unknown
        if not words:
            return [known]
        unknown = self.damped(unknown.counted())
        spelt = self.spell(words).take(unknown.ids).scaled(unknown.values)
        return [known, Rows(spelt.ids, spelt.offsets[unknown.offsets], spelt.weights)]

    def pooled(self, documents: Documents) -> np.ndarray:
        first, *others = map(self.sums, self.bags(documents))
        return sum(others, first)

    def sums(self, bags: Rows) -> np.ndarray:
        table, scales = self.weights["table.weight"], self.weights["importance"]
        used, bags = compact(bags.weighted(bags.values * scales.take(bags.ids)))
        return pool(bags, table.take(used, 0).astype(np.float32))

    def rows(self, ids: np.ndarray | slice) -> np.ndarray:
        return self.weights["table.weight"][ids] * self.weights["importance"][ids, None]

    def word_vectors(self) -> np.ndarray:
        return self.rows(slice(self.n_words))
