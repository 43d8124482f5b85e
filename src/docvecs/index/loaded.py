"""A small index in memory, where a query takes half the time."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from docvecs.index.collection import Document, Id, Postings
from docvecs.index.forms import WordList
from docvecs.index.pairs import pairs_of
from docvecs.index.snapshot import Snapshot, joined_postings

MOST_WORDS = 3_000_000


class Loaded(Snapshot):
    """A copy of a snapshot, which outlives its transaction."""

    def __init__(self, snapshot: Snapshot) -> None:
        snapshot.all_vectors()
        vars(self).update(vars(snapshot))
        words = dict(self.database.execute("SELECT number, word FROM words"))
        self._lexicon = WordList(words.values())
        blocks = defaultdict(list)
        for key, positions, counts in self.database.execute("SELECT * FROM postings ORDER BY key"):
            blocks[words[key % 2**32]].append((positions, counts))
        self._postings = {word: joined_postings(own) for word, own in blocks.items()}
        live = np.flatnonzero(self.statistics.lengths >= 0)
        self._documents = dict(zip(live.tolist(), snapshot.documents(live), strict=True))
        pairs = pairs_of([document.text for document in self._documents.values()], self.tokenizer)
        self._pairs = dict(zip(self._documents, pairs, strict=True))
        self._positions = {str(document.id): position for position, document in self._documents.items()}
        del self.database

    @staticmethod
    def fits(snapshot: Snapshot) -> bool:
        return snapshot.is_small and snapshot.statistics.words <= MOST_WORDS

    def starting(self, start: str) -> list[str]:
        return self._lexicon.starting(start)

    def ending(self, end: str) -> list[str]:
        return self._lexicon.ending(end)

    def postings(self, words: Iterable[str]) -> dict[str, Postings]:
        return {word: self._postings[word] for word in words if word in self._postings}

    def documents(self, positions: np.ndarray) -> list[Document]:
        return [self._documents[position] for position in positions.tolist()]

    def pairs(self, positions: np.ndarray) -> list[np.ndarray]:
        return [self._pairs[position] for position in positions.tolist()]

    def _position_of(self, id: Id) -> int | None:
        return self._positions.get(str(id))
