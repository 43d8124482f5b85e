"""An index as one transaction sees it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from docvecs.errors import DocvecsError
from docvecs.index.collection import Collection, Document, Id, Postings, Statistics, cosines_with, norms_of
from docvecs.index.database import setting
from docvecs.index.forms import LAST_CHARACTER
from docvecs.index.sketches import AXES, Sketches, estimate_cosines
from docvecs.text.tokenizer import Tokenizer

MOST_EXACT = 50_000  # documents; more than these are searched by their sketches
COMMON_SHARE = 0.1  # words that are in more of the documents are few, slow to read and often asked for
EACH = "json_each(?) AS wanted CROSS JOIN"  # a row for each item of a JSON list, in its order


@dataclass
class Memory:
    """What is kept between searches, until the index changes."""

    revision: bytes
    statistics: Statistics
    precedence: np.ndarray
    vectors: tuple[np.ndarray, np.ndarray] | None = None  # with their norms
    sketches: tuple[np.ndarray, list[Sketches]] | None = None  # after their axes
    common_words: dict[str, Postings] = field(default_factory=dict)


class Snapshot(Collection):
    def __init__(
        self, database: sqlite3.Connection, tokenizer: Tokenizer, dim: int, earlier: Memory | None, exact: bool = False
    ) -> None:
        self.database, self.tokenizer, self.dim = database, tokenizer, dim
        revision = setting(database, "revision")
        if not earlier or earlier.revision != revision:
            earlier = Memory(revision, Statistics(lengths_of(database)), precedence_of(database))
        self.memory = earlier
        self.is_small = self.statistics.count <= MOST_EXACT
        self.is_exact = exact or self.is_small

    @property
    def statistics(self) -> Statistics:
        return self.memory.statistics

    def starting(self, start: str) -> list[str]:
        return self._between("word", start)

    def ending(self, end: str) -> list[str]:
        return [word[::-1] for word in self._between("backwards", end[::-1])]

    def _between(self, column: str, start: str) -> list[str]:
        (words,) = self.database.execute(
            f"SELECT group_concat({column}, char(10)) FROM words WHERE {column} >= ? AND {column} < ?",
            [start, start + LAST_CHARACTER],
        ).fetchone()
        return words.split("\n") if words else []

    def postings(self, words: Iterable[str]) -> dict[str, Postings]:
        common, asked, parts = self.memory.common_words, set(words), defaultdict(list)
        found = {word: common[word] for word in asked if word in common}
        words = list(asked - found.keys())
        for at, *arrays in self.database.execute(
            f"SELECT wanted.key, positions, counts FROM {EACH} words ON word = value "
            "CROSS JOIN blocks CROSS JOIN postings ON postings.key = (first << 32) + number",
            [as_json(words)],
        ):
            parts[words[at]].append(arrays)
        found |= {word: joined_postings(blocks) for word, blocks in parts.items()}
        common |= {word: own for word, own in found.items() if len(own.counts) > COMMON_SHARE * self.statistics.count}
        return found

    def cosines(self, queries: np.ndarray, alone: bool) -> Iterator[np.ndarray]:
        for query in queries:
            yield (cosines_with(*self.all_vectors(), query) if self.is_exact else self._estimates(query, alone))

    def all_vectors(self) -> tuple[np.ndarray, np.ndarray]:
        if not self.memory.vectors:
            vectors = np.zeros((len(self.statistics.lengths), self.dim), np.float32)
            rows = self.database.execute("SELECT position, vector FROM documents")
            while some := rows.fetchmany(1000):
                positions, blobs = zip(*some, strict=True)
                vectors[list(positions)] = as_vectors(blobs, self.dim)
            self.memory.vectors = vectors, norms_of(vectors)
        return self.memory.vectors

    def _estimates(self, query: np.ndarray, finely: bool) -> np.ndarray:
        if not self.memory.sketches:
            rows = self.database.execute("SELECT centre, distances, bits FROM blocks ORDER BY first")
            self.memory.sketches = axes_of(self.database), [Sketches.from_bytes(*row) for row in rows]
            # Once it has freed this much at once, glibc reuses a query's arrays, which saves a fifth of its time.
            np.empty(30_000_000, np.uint8)
        axes, blocks = self.memory.sketches
        estimates = estimate_cosines(blocks, query, axes, finely)
        estimates[self.statistics.removed] = -np.inf
        return estimates

    def vectors(self, positions: np.ndarray) -> np.ndarray:
        if self.memory.vectors:
            return self.memory.vectors[0][positions]
        return read_vectors(self.database, positions, self.dim)

    def documents(self, positions: np.ndarray) -> list[Document]:
        return read_documents(self.database, positions)

    def find(self, id: Id | None, row: int | None = None) -> int:
        if id is None:
            raise DocvecsError("An index has no rows. Start from a document's id, with --like.")
        if (position := self._position_of(id)) is None:
            raise DocvecsError(f"No document has the id {id!r}. A search for a text shows the ids of its results.")
        return position

    def _position_of(self, id: Id) -> int | None:
        return position_of(self.database, id)

    def precedence(self, positions: np.ndarray) -> np.ndarray:
        return self.memory.precedence[positions]


def read_documents(database: sqlite3.Connection, positions: np.ndarray, prefix: str = "") -> list[Document]:
    rows = database.execute(
        f"SELECT own.id, text, labels FROM {EACH} {prefix}documents AS own ON own.position = value "
        f"CROSS JOIN {prefix}texts USING (position)",
        [as_json(positions.tolist())],
    )
    return [Document(id, text.decode(), json.loads(labels) if labels else []) for id, text, labels in rows]


def read_vectors(database: sqlite3.Connection, positions: np.ndarray, dim: int, prefix: str = "") -> np.ndarray:
    statement = f"SELECT vector FROM {EACH} {prefix}documents ON position = value"
    return as_vectors([vector for (vector,) in database.execute(statement, [as_json(positions.tolist())])], dim)


def position_of(database: sqlite3.Connection, id: Id) -> int | None:
    found = database.execute("SELECT position FROM documents WHERE CAST(id AS TEXT) = ?", [str(id)]).fetchone()
    return found[0] if found else None


def lengths_of(database: sqlite3.Connection) -> np.ndarray:
    return _joined(database, "lengths", "<i4")


def precedence_of(database: sqlite3.Connection) -> np.ndarray:
    return _joined(database, "precedence", "<u4")


def axes_of(database: sqlite3.Connection) -> np.ndarray:
    return np.frombuffer(setting(database, "axes"), "<f4").reshape(-1, AXES)


def _joined(database: sqlite3.Connection, column: str, dtype: str) -> np.ndarray:
    rows = database.execute(f"SELECT {column} FROM blocks ORDER BY first")
    return np.frombuffer(b"".join(blob for (blob,) in rows), dtype)


def as_json(items: Sequence[object]) -> str:
    return json.dumps(items, ensure_ascii=False)


def as_postings(positions: bytes, counts: bytes) -> Postings:
    return Postings(np.frombuffer(positions, "<u4"), np.frombuffer(counts, np.uint8))


def joined_postings(blocks: Sequence[Sequence[bytes]]) -> Postings:
    return as_postings(*blocks[0] if len(blocks) == 1 else map(b"".join, zip(*blocks, strict=True)))


def as_vectors(blobs: Iterable[bytes], dim: int) -> np.ndarray:
    return np.frombuffer(b"".join(blobs), "<f4").reshape(-1, dim)
