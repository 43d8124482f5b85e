"""Searching a run or files where they lie. Texts and vectors stream past, and only the postings are held."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.index.collection import Collection, Document, Id, Postings, Statistics, cosines_with, norms_of
from docvecs.index.counting import Inverted, invert
from docvecs.index.forms import WordList
from docvecs.runs.document_parts import DocumentParts
from docvecs.runs.folder import RunFolder
from docvecs.strings import repaired
from docvecs.terminal.progress import track
from docvecs.text.tokenizer import Tokenizer
from docvecs.threads import lazy

if TYPE_CHECKING:
    from docvecs.files.reading import DocumentFile
    from docvecs.inference.model import Model

MOST_KEPT = 100_000_000  # bytes; a search goes over its files several times, and some formats are slow to read
_Batch = tuple[np.ndarray, np.ndarray, Inverted]  # the numbers of its words in ascending order, and its own for them


class Source(Protocol):
    """Its frames have the columns row (counted from 1), id, text and labels. Any others say where a document is."""

    def frames(self, wanted: pl.Expr | None = None) -> Iterator[pl.DataFrame]: ...

    def vectors(self, wanted: pl.Expr | None = None) -> Iterator[np.ndarray]: ...


class RunDocuments:
    def __init__(self, path: Path) -> None:
        run = RunFolder.around(path)
        if not run and (path / "model.json").is_file():
            raise DocvecsError(f"{path} is a model without documents. Name a file to search with --in.")
        self.saved = DocumentParts(RunFolder.open(run.path if run else path))
        if not self.saved.path.is_file():
            raise DocvecsError(f"{self.saved.path} is missing. Finish the run, or name a file to search with --in.")

    def frames(self, wanted: pl.Expr | None = None) -> Iterator[pl.DataFrame]:
        return self.saved.frames("row", "id", "text", "labels", "split", wanted=wanted)

    def vectors(self, wanted: pl.Expr | None = None) -> Iterator[np.ndarray]:
        return (frame["vector"].to_numpy() for frame in self.saved.frames("vector", wanted=wanted))


class FileDocuments:
    """Rows are counted through all of the files."""

    def __init__(self, files: list["DocumentFile"], model: Callable[[], "Model"]) -> None:
        self.files, self.model = files, model
        self._kept: list[pl.DataFrame] = []

    def frames(self, wanted: pl.Expr | None = None) -> Iterator[pl.DataFrame]:
        return filter(len, (frame if wanted is None else frame.filter(wanted) for frame in self._kept or self._read()))

    def _read(self) -> Iterator[pl.DataFrame]:
        kept, first, size = list[pl.DataFrame](), 1, 0.0
        for file in self.files:
            for frame in file.frames():
                frame, first = frame.select("id", "text", "labels").with_row_index("row", first), first + len(frame)
                if len(self.files) > 1:
                    frame = frame.with_columns(file=pl.lit(repaired(str(file.path))))
                size += frame.estimated_size()
                kept = [*kept, frame] if size <= MOST_KEPT else []
                yield frame
        self._kept = kept

    def vectors(self, wanted: pl.Expr | None = None) -> Iterator[np.ndarray]:
        return (self.model().encode_strings(frame["text"].to_list()) for frame in self.frames(wanted))


class Scan(Collection):
    """The words are read only if a search asks for them."""

    is_exact = True

    def __init__(self, source: Source) -> None:
        self.source, self.tokenizer = source, Tokenizer()
        self._numbers: dict[str, int] = defaultdict(count().__next__)

    @lazy
    def _batches(self) -> list[_Batch]:
        batches = []
        for frame in track(self.source.frames(), "Reading the words, which an index would keep"):
            texts, labels = frame["text"].to_list(), frame["labels"].to_list()
            inverted = invert(texts, labels, frame["row"].to_numpy() - 1, self.tokenizer)
            numbers = np.fromiter(map(self._numbers.__getitem__, inverted.words), np.int32)
            order = np.argsort(numbers).astype(np.int32)
            batches.append((numbers[order], order, replace(inverted, words=[])))
        return batches

    @lazy
    def statistics(self) -> Statistics:
        return Statistics(np.concatenate([np.zeros(0, int), *(inverted.lengths for _, _, inverted in self._batches)]))

    @lazy
    def _lexicon(self) -> WordList:
        return WordList(self._numbers if self._batches else [])

    def starting(self, start: str) -> list[str]:
        return self._lexicon.starting(start)

    def ending(self, end: str) -> list[str]:
        return self._lexicon.ending(end)

    def postings(self, words: Iterable[str]) -> dict[str, Postings]:
        batches = self._batches
        return {word: _gather(batches, self._numbers[word]) for word in words if word in self._numbers}

    def cosines(self, queries: np.ndarray, alone: bool) -> Iterator[np.ndarray]:
        parts: list[list[np.ndarray]] = [[np.zeros(0, np.float32)] for _ in queries]
        for vectors in self.source.vectors():
            if vectors.shape[1] != queries.shape[1]:
                raise DocvecsError("The run's vectors are not its model's. Restore the run or train again.")
            norms = norms_of(vectors)
            for own, query in zip(parts, queries, strict=True):
                own.append(cosines_with(vectors, norms, query))
        return map(np.concatenate, parts)

    def vectors(self, positions: np.ndarray) -> np.ndarray:
        distinct, places = np.unique(positions, return_inverse=True)
        return np.concatenate(list(self.source.vectors(_among(distinct))))[places]

    def documents(self, positions: np.ndarray) -> list[Document]:
        frames = self.source.frames(_among(positions))
        found = {document.place["row"] - 1: document for document in documents_of(frames)}
        return [found[position] for position in positions]

    def precedence(self, positions: np.ndarray) -> np.ndarray:
        return positions

    def find(self, id: Id | None, row: int | None = None) -> int:
        wanted = pl.col("row") == min(row, 2**62) if row else pl.col("id") == str(id)
        places = [place for frame in self.source.frames(wanted) for place in frame.drop("id", "text", "labels").rows()]
        if len(places) == 1:
            return places[0][0] - 1
        if not places:
            cause = f"There is no row {row}." if row else f"No document has the id {id!r}."
            raise DocvecsError(f"{cause} A search for a text shows the rows and ids of its results.")
        some = ", ".join(" in ".join(map(str, place)) for place in places[:10])
        raise DocvecsError(
            f"{len(places):,} documents have the id {id!r}: rows {some}"
            f"{' and more' if len(places) > 10 else ''}. Choose one with --row."
        )


def documents_of(frames: Iterable[pl.DataFrame]) -> Iterator[Document]:
    rows = (row for frame in frames for row in frame.iter_rows(named=True))
    return (Document(row.pop("id"), row.pop("text"), row.pop("labels"), row) for row in rows)


def _among(positions: np.ndarray) -> pl.Expr:
    return pl.col("row").is_in((positions + 1).tolist())


def _gather(batches: list[_Batch], number: int) -> Postings:
    parts = []
    for numbers, order, inverted in batches:
        if (at := numbers.searchsorted(np.int32(number))) < len(numbers) and numbers[at] == number:
            parts.append(inverted.of(order[at]))
    return Postings(*map(np.concatenate, zip(*parts, strict=True)))
