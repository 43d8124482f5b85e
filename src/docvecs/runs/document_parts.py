"""Reading parts of a run's documents, which may not fit in memory with their texts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.runs.folder import RunFolder

ROWS_AT_ONCE = 20_000
UNREADABLE = (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)


def scan_parquet(path: Path) -> pl.LazyFrame:
    """By its name as it stands, in which polars would give ~, * and key=value a meaning."""
    return pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)


class DocumentParts:
    def __init__(self, run: RunFolder) -> None:
        self.path = run.documents

    @contextmanager
    def scan(self) -> Iterator[pl.LazyFrame]:
        try:
            yield scan_parquet(self.path)
        except UNREADABLE as error:
            raise DocvecsError(f"{self.path} is missing or damaged. Finish the run, or train again.") from error

    def __len__(self) -> int:
        with self.scan() as table:
            return table.select(pl.len()).collect().item()

    def select(self, *columns: str | pl.Expr, rows: np.ndarray | None = None) -> pl.DataFrame:
        """Of these rows in the file's order, or of all."""
        with self.scan() as table:
            wanted = table if rows is None else table.filter(pl.row_index().is_in(rows.tolist()))
            return wanted.select(columns).collect(engine="streaming")

    def frames(self, *columns: str, wanted: pl.Expr | None = None) -> Iterator[pl.DataFrame]:
        """Of bounded size, and never empty. There is also a column row, counted from 1."""
        with self.scan() as table:
            table = table.with_row_index("row", 1)
            table = table if wanted is None else table.filter(wanted)
            yield from filter(len, table.select(columns).collect_batches(chunk_size=ROWS_AT_ONCE))

    def vectors(self) -> np.ndarray:
        """Read in parts, since polars would hold a second copy."""
        with self.scan() as table:
            vectors, done = np.empty((len(self), *table.collect_schema()["vector"].shape), np.float32), 0  # type: ignore[attr-defined]
        for frame in self.frames("vector"):
            vectors[done : (done := done + len(frame))] = frame["vector"].to_numpy()
        return vectors
