"""What every format is turned into, and the bounded frames that it is read in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from docvecs.files.limits import FRAME_BYTES, FRAME_ROWS
from docvecs.strings import repaired

SAMPLE_ROWS = 1_000
T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    """Its columns are String or List(String)."""

    description: str
    sample: pl.DataFrame | None  # the first rows, to choose columns from; None if they are text, id and label already
    read: Callable[[list[str]], Iterator[pl.DataFrame]]  # all rows of these columns
    paths: list[Path] | None = None  # of files that are each a document


def batches(rows: Iterable[T], size: Callable[[T], int], most: int = FRAME_ROWS) -> Iterator[list[T]]:
    batch, total = [], 0
    for row in rows:
        batch.append(row)
        total += size(row)
        if len(batch) == most or total > FRAME_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def strings(values: Sequence[Any]) -> pl.Series:
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeEncodeError:  # half an emoji, as in a truncated post
        return strings([value and repaired(value) for value in values])
