"""Finding the nearest documents of a run or of a file, in one pass and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files.failures import blamed_on
from docvecs.files.table import strings
from docvecs.inference.nearest import nearest
from docvecs.runs.folder import RunFolder

if TYPE_CHECKING:
    from docvecs.files.reading import DocumentFile
    from docvecs.inference.model import Model

SNIPPET_CHARACTERS = 100
ROWS_AT_ONCE = 20_000
Batch = tuple[pl.DataFrame, np.ndarray]


class Collection(Protocol):
    """Rows are counted from 1."""

    def batches(self) -> Iterable[Batch]:
        """All the vectors in order, with a frame that has a row for each."""

    def complete(self, found: pl.DataFrame) -> pl.DataFrame:
        """Some rows of those frames, numbered in the column row, with at least the id and text of each."""

    def find(self, id: str | None, row: int | None) -> tuple[int, np.ndarray]:
        """The row and the vector of the one document with this id, or else in this row."""


class RunDocuments:
    """Only the vectors are read throughout. Texts are fetched for the results."""

    def __init__(self, path: Path) -> None:
        run = RunFolder.around(path)
        if not run and (path / "model.json").is_file():
            raise DocvecsError(f"{path} is a model without documents. Name a file to search with --in.")
        self.path = RunFolder.open(run.path if run else path).documents
        if not self.path.is_file():
            raise DocvecsError(f"{self.path} is missing. Finish the run, or name a file to search with --in.")
        self.table = pl.scan_parquet(self.path.absolute(), glob=False, hive_partitioning=False)

    def batches(self) -> Iterator[Batch]:
        with blamed_on(self.path):
            for frame in self.table.select("vector").collect_batches(chunk_size=ROWS_AT_ONCE):
                yield pl.DataFrame(height=len(frame)), frame["vector"].to_numpy()

    def complete(self, found: pl.DataFrame) -> pl.DataFrame:
        wanted = self.table.with_row_index("row", 1).filter(pl.col("row").is_in(found["row"].to_list()))
        with blamed_on(self.path):
            details = wanted.select("row", "id", "text", "labels", "split").collect(engine="streaming")
        return found.join(details, "row", maintain_order="left")

    def find(self, id: str | None, row: int | None) -> tuple[int, np.ndarray]:
        with blamed_on(self.path):
            matches = self.table.with_row_index("row", 1).filter(_is_wanted(id, row)).select("row", "split")
            places = matches.collect()
        row = _only(places, id, row)
        with blamed_on(self.path):
            return row, self.table.select("vector").slice(row - 1, 1).collect()["vector"].to_numpy()[0]


@dataclass
class FileDocuments:
    file: "DocumentFile"
    model: "Model"
    encoded: Callable[["Model", "DocumentFile"], Iterable[Batch]]

    def batches(self) -> Iterable[Batch]:
        return self.encoded(self.model, self.file)

    def complete(self, found: pl.DataFrame) -> pl.DataFrame:
        return found.drop("labels")

    def find(self, id: str | None, row: int | None) -> tuple[int, np.ndarray]:
        rows, done = [], 0
        for frame in self.file.frames():
            matches = frame.with_row_index("row", done + 1).filter(_is_wanted(id, row))
            if len(matches):
                text = matches["text"]
            rows += matches["row"].to_list()
            done += len(frame)
        return _only(pl.DataFrame({"row": rows}), id, row), self.model.encode_strings(text.to_list())[0]


def _is_wanted(id: str | None, row: int | None) -> pl.Expr:
    return pl.col("row") == min(row, 2**62) if row else pl.col("id") == strings([id])[0]


def _only(matches: pl.DataFrame, id: str | None, row: int | None) -> int:
    if len(matches) == 1:
        return matches["row"][0]
    if matches.is_empty():
        cause = f"There is no row {row}." if row else f"No document has the id {id!r}."
        raise DocvecsError(f"{cause} A search for a text shows the rows and ids of its results.")
    places = [" in ".join(map(str, place)) for place in matches.head(10).rows()]
    raise DocvecsError(
        f"{len(matches):,} documents have the id {id!r}: rows {', '.join(places)}"
        f"{' and more' if len(matches) > len(places) else ''}. Choose one with --row."
    )


def search(documents: Collection, query: np.ndarray, k: int, skip: int | None = None) -> list[dict[str, Any]]:
    """The `k` nearest documents but the one in row `skip`: best first, and ties in their rows' order."""
    best: list[pl.DataFrame] = []
    first = 1
    for frame, vectors in documents.batches():
        if vectors.shape[1:] != query.shape:
            raise DocvecsError("The run's vectors are not its model's. Restore the run or train again.")
        own = skip - first if skip and first <= skip < first + len(frame) else None
        if found := nearest(query, vectors, k, own):
            rows, scores = map(list, zip(*found, strict=True))
            numbered = frame.with_row_index("row", first)[rows].with_columns(score=pl.Series(scores))
            best = [pl.concat([*best, numbered]).sort("score", descending=True, maintain_order=True)[:k]]
        first += len(frame)
    results = documents.complete(best[0]).to_dicts() if best else []
    for result in results:
        result.update(score=round(result["score"], 6), snippet=snippet(result.pop("text")))
    return results


def snippet(text: str) -> str:
    """The start of the text, on one line."""
    start = " ".join(text.split(maxsplit=SNIPPET_CHARACTERS)[:SNIPPET_CHARACTERS])
    return start if len(start) <= SNIPPET_CHARACTERS else start[: SNIPPET_CHARACTERS - 3] + "..."
