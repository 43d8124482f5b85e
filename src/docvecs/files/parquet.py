"""Parquet."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files.frames import SAMPLE_ROWS, Table
from docvecs.files.limits import FRAME_BYTES, FRAME_ROWS
from docvecs.files.streams import is_gzipped, whole_file


def open_parquet(path: Path) -> Table:
    source = whole_file(path) if is_gzipped(path) else path.absolute()
    scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
    columns = {}
    for index, (name, dtype) in enumerate(scan.collect_schema().items()):
        column = pl.nth(index)  # pl.col would take some names for patterns
        inner = dtype.inner if isinstance(dtype, pl.List | pl.Array) else dtype
        if not inner.is_nested() and inner not in (pl.Binary, pl.Duration):
            column = column.fill_nan(None) if dtype.is_float() else column
            columns[name] = column.cast(pl.String if inner is dtype else pl.List(pl.String))
    if not columns:
        raise DocvecsError("it has no column of text. Save the documents in a column of strings.")
    sample = scan.select(columns.values()).head(SAMPLE_ROWS).collect()

    def read(wanted: list[str]) -> Iterator[pl.DataFrame]:
        # By slices, because polars' own batches read far ahead of a slow consumer.
        start, frame = 0, sample
        while len(frame):
            rows = min(int(2 * FRAME_BYTES * len(frame) / (frame.estimated_size() + 1)) + 1, 20 * FRAME_ROWS)
            yield (frame := scan.slice(start, rows).select(columns[name] for name in wanted).collect())
            start += rows

    return Table("Parquet", sample, read)
