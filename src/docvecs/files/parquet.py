"""Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files.limits import FRAME_BYTES, FRAME_ROWS
from docvecs.files.streams import is_gzipped, whole_file
from docvecs.files.table import SAMPLE_ROWS, Table


def open_parquet(path: Path) -> Table:
    source = whole_file(path) if is_gzipped(path) else path.absolute()
    scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
    columns = {}
    for index, (name, dtype) in enumerate(scan.collect_schema().items()):
        column = pl.nth(index)  # pl.col would take some names for patterns
        if _is_plain(dtype):
            columns[name] = (column.fill_nan(None) if dtype.is_float() else column).cast(pl.String)
        elif isinstance(dtype, pl.List | pl.Array) and _is_plain(dtype.inner):
            columns[name] = column.cast(pl.List(pl.String))
    if not columns:
        raise DocvecsError("it has no column of text. Save the documents in a column of strings.")

    sample = scan.select(columns.values()).head(SAMPLE_ROWS).collect()

    def read(wanted: list[str]) -> Iterator[pl.DataFrame]:
        # By slices, because polars' own batches read far ahead of a slow consumer.
        start, frame = 0, sample
        while len(frame):
            rows = min(int(2 * FRAME_BYTES * len(frame) / (frame.estimated_size() + 1)) + 1, 20 * FRAME_ROWS)
            frame = scan.slice(start, rows).select(columns[name] for name in wanted).collect()
            yield frame
            start += rows

    return Table("Parquet", sample, read)


def _is_plain(dtype: Any) -> bool:
    return not dtype.is_nested() and dtype not in (pl.Binary, pl.Duration)
