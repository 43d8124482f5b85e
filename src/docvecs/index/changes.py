"""Adding documents to an index and removing them, within one transaction.

SQLite zeroes what it frees, but leaves stale copies of the rows that it has moved between pages. So a text is never
moved: it is overwritten in place. The table of words, whose rows do move, is written anew when a word leaves it.
"""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from docvecs.errors import DocvecsError
from docvecs.index.collection import Document, Id
from docvecs.index.counting import Inverted, invert
from docvecs.index.database import renewed, setting
from docvecs.index.sketches import Sketches
from docvecs.index.snapshot import (
    as_json,
    as_postings,
    axes_of,
    lengths_of,
    position_of,
    precedence_of,
    read_documents,
    read_vectors,
)
from docvecs.text.tokenizer import Tokenizer

BLOCK_DOCUMENTS, BLOCK_CHARACTERS = 65_536, 64_000_000
MOST_JOINED = 2_000_000  # words; small blocks are joined up to this size, which an add can afford


class Changes:
    def __init__(
        self, database: sqlite3.Connection, tokenizer: Tokenizer, encode: Callable[[list[str]], np.ndarray]
    ) -> None:
        self.database, self.tokenizer, self.encode = database, tokenizer, encode
        self.axes = axes_of(database)
        self.end = self.first_new = len(lengths_of(database))
        self.added = self.replaced = self.removed = 0
        self._last_number = int(setting(database, "last_number"))
        self._doubtful: set[int] = set()  # the numbers of words that have left a block

    def add(self, documents: Iterable[Document]) -> None:
        for block in _blocks(documents):
            earlier = self._positions(document.id for document in block)
            if len({str(document.id) for document in block}) < len(block) or max(earlier, default=-1) >= self.first_new:
                raise self._repeated(block)
            self._erase(earlier)
            self._append(block, self.encode([document.text for document in block]))
            self.added += len(block) - len(earlier)
            self.replaced += len(earlier)

    def _repeated(self, block: list[Document]) -> DocvecsError:
        seen = set()
        for id in (str(document.id) for document in block):
            if id in seen or max(self._positions([id]), default=-1) >= self.first_new:
                break
            seen.add(id)
        return DocvecsError(f"Several of the new documents have the id {id!r}. Give each an id of its own, or none.")

    def remove(self, ids: list[Id]) -> list[str]:
        """Returns those of the ids that no document has."""
        absent = [str(id) for id in ids if position_of(self.database, id) is None]
        positions = self._positions(ids)
        self._erase(positions)
        self.removed += len(positions)
        return absent

    def numbered(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Give each a free number as its id. No number is given twice, even after a removal."""
        for document in documents:
            self._last_number += 1
            while position_of(self.database, self._last_number) is not None:
                self._last_number += 1
            document.id = self._last_number
            yield document

    def finish(self) -> None:
        self.database.execute("UPDATE settings SET value = ? WHERE name = 'last_number'", [self._last_number])
        lengths = lengths_of(self.database)
        if 2 * np.count_nonzero(lengths < 0) > len(lengths):
            return self._compact(np.flatnonzero(lengths >= 0))
        self._join_small_blocks(lengths)
        unused = self.database.execute(
            "DELETE FROM words WHERE number IN (SELECT value FROM json_each(?)) AND NOT EXISTS "
            "(SELECT 1 FROM blocks CROSS JOIN postings ON key = (first << 32) + number)",
            [as_json(list(self._doubtful))],
        )
        if unused.rowcount:
            with renewed(self.database, "words"):
                self.database.execute("INSERT INTO words SELECT * FROM old_words")

    def _positions(self, ids: Iterable[Id]) -> list[int]:
        return sorted({position for id in ids if (position := position_of(self.database, id)) is not None})

    def _append(self, documents: list[Document], vectors: np.ndarray) -> None:
        first, self.end = self.end, self.end + len(documents)
        rows = zip(range(first, self.end), documents, vectors.astype("<f4", copy=False), strict=True)
        self.database.executemany(
            "INSERT INTO documents VALUES (?, ?, ?, ?)",
            (
                (at, each.id, as_json(each.labels) if each.labels else None, vector.tobytes())
                for at, each, vector in rows
            ),
        )
        self.database.executemany(
            "INSERT INTO texts VALUES (?, ?)", enumerate((each.text.encode() for each in documents), first)
        )
        inverted = self._invert(documents, np.arange(first, self.end))
        # Ties go by the ids, so that results do not depend on the order in which documents came.
        precedence = np.array([zlib.crc32(str(document.id).encode()) for document in documents], "<u4")
        self._write_block(first, inverted.lengths, precedence, vectors)
        self._write_postings(first, inverted)

    def _write_block(self, first: int, lengths: np.ndarray, precedence: np.ndarray, vectors: np.ndarray) -> None:
        arrays = lengths.astype("<i4"), precedence, *Sketches.of(vectors, self.axes).arrays
        self.database.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)", [first, *(a.tobytes() for a in arrays)])

    def _write_postings(self, first: int, inverted: Inverted) -> None:
        numbers = self._numbers(inverted.words)
        order = np.argsort(numbers)
        positions, counts = (array.tobytes() for array in inverted.postings)
        keys, starts, stops = (first << 32) + numbers[order], inverted.offsets[order], inverted.offsets[order + 1]
        self.database.executemany(
            "INSERT INTO postings VALUES (?, ?, ?)",
            (
                (key, positions[4 * start : 4 * stop], counts[start:stop])
                for key, start, stop in zip(keys.tolist(), starts.tolist(), stops.tolist(), strict=True)
            ),
        )

    def _invert(self, documents: list[Document], positions: np.ndarray) -> Inverted:
        texts, labels = [each.text for each in documents], [each.labels for each in documents]
        return invert(texts, labels, positions, self.tokenizer)

    def _numbers(self, words: list[str]) -> np.ndarray:
        """New words are given theirs."""
        rows = self.database.execute(
            "SELECT coalesce(number, 0) FROM json_each(?) LEFT JOIN words ON word = value", [as_json(words)]
        )
        numbers = np.array([number for (number,) in rows], np.int64)
        (last,) = self.database.execute("SELECT coalesce(max(number), 0) FROM words").fetchone()
        new = sorted(np.flatnonzero(numbers == 0).tolist(), key=words.__getitem__)
        numbers[new] = np.arange(last + 1, last + 1 + len(new))
        self.database.executemany(
            "INSERT INTO words VALUES (?, ?, ?)",
            ((number, words[at], words[at][::-1]) for number, at in enumerate(new, last + 1)),
        )
        return numbers

    def _erase(self, positions: list[int]) -> None:
        for first, end in pairwise([*self._firsts(), self.end]):
            if len(own := np.array(positions[slice(*np.searchsorted(positions, [first, end]))], int)):
                self._erase_postings(first, own)
                with self.database.blobopen("blocks", "lengths", first) as blob:
                    lengths = np.frombuffer(blob.read(), "<i4").copy()
                    lengths[own - first] = -1
                    blob.seek(0)
                    blob.write(lengths.tobytes())
        for position in positions:
            with self.database.blobopen("texts", "text", position) as blob:
                blob.write(bytes(len(blob)))
        self.database.executemany("DELETE FROM documents WHERE position = ?", zip(positions))

    def _erase_postings(self, first: int, positions: np.ndarray) -> None:
        is_kept = np.ones(self.end, bool)
        is_kept[positions] = False
        words = self._invert(read_documents(self.database, positions), positions).words
        for key in np.sort((first << 32) + self._numbers(words)).tolist():
            row = self.database.execute("SELECT positions, counts FROM postings WHERE key = ?", [key]).fetchone()
            postings = as_postings(*row or (b"", b""))
            if (kept := is_kept[postings.positions]).any():
                arrays = (array[kept].tobytes() for array in postings)
                self.database.execute("UPDATE postings SET positions = ?, counts = ? WHERE key = ?", [*arrays, key])
            else:
                self.database.execute("DELETE FROM postings WHERE key = ?", [key])
                self._doubtful.add(key - (first << 32))

    def _firsts(self) -> list[int]:
        return [first for (first,) in self.database.execute("SELECT first FROM blocks ORDER BY first")]

    def _join_small_blocks(self, lengths: np.ndarray) -> None:
        """A query looks into every block. Joining the last ones, as a binary counter carries, keeps them few."""
        firsts, sizes = self._firsts(), lengths + 20  # a document costs about as much as 20 words
        joined = len(firsts) - 1
        while joined > 0:
            before, after = sizes[firsts[joined - 1] : firsts[joined]].sum(), sizes[firsts[joined] :].sum()
            if before > 1.5 * after or before + after > MOST_JOINED:
                break
            joined -= 1
        if joined >= len(firsts) - 1:
            return
        first, later = firsts[joined], firsts[joined + 1]
        live = np.flatnonzero(lengths[first:] >= 0)
        vectors = np.zeros((self.end - first, len(self.axes)), np.float32)
        vectors[live] = read_vectors(self.database, first + live, len(self.axes))
        precedence = precedence_of(self.database)[first:]
        self.database.execute("DELETE FROM blocks WHERE first >= ?", [first])
        self._write_block(first, lengths[first:], precedence, vectors)
        self.database.execute(
            "INSERT INTO postings SELECT ? + key % (1 << 32), positions, counts FROM postings WHERE key >= ? "
            "ORDER BY key ON CONFLICT (key) DO UPDATE SET positions = CAST(positions || excluded.positions AS BLOB), "
            "counts = CAST(counts || excluded.counts AS BLOB)",
            [first << 32, later << 32],
        )
        self.database.execute("DELETE FROM postings WHERE key >= ?", [later << 32])

    def _compact(self, live: np.ndarray) -> None:
        """Write everything again without the gaps, once they are most of it."""
        self.end = done = 0
        with renewed(self.database, "documents", "texts", "words", "blocks", "postings"):
            for block in _blocks(stored_documents(self.database, live, "old_")):
                start, done = done, done + len(block)
                self._append(block, read_vectors(self.database, live[start:done], len(self.axes), "old_"))


def stored_documents(database: sqlite3.Connection, positions: np.ndarray, prefix: str = "") -> Iterator[Document]:
    for start in range(0, len(positions), 100):
        yield from read_documents(database, positions[start : start + 100], prefix)


def _blocks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    block, size = [], 0
    for document in documents:
        block.append(document)
        size += len(document.text)
        if len(block) == BLOCK_DOCUMENTS or size >= BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block
