"""Rows of cells, from a CSV or a sheet, as a table: finding the header under any title."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from operator import itemgetter

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files.names import listed, recognised
from docvecs.files.options import Options
from docvecs.files.table import Table, batches, first_rows, strings

Row = list[str]
_MOST_TITLE_ROWS = 30
_MOST_COLUMNS = 20_000


def is_blank(row: Row) -> bool:
    return not any(map(str.strip, row))


def row_size(row: Row) -> int:
    return len(row) + sum(map(len, row))


def top_rows(rows: Iterable[Row]) -> list[Row]:
    """Enough rows to find the header in."""
    top = first_rows(islice(rows, 200), row_size)
    if any(len(row) > _MOST_COLUMNS for row in top):
        raise DocvecsError(f"it has over {_MOST_COLUMNS:,} columns, which is the limit. Remove some.")
    return top


def find_header(rows: list[Row], options: Options) -> int | None:
    """The row with the most names that we know, or else the first that spans the table."""
    filled = {n: {i for i, c in enumerate(row) if c.strip()} for n, row in enumerate(rows) if not is_blank(row)}
    if not filled:
        return None
    counts = Counter(column for columns in filled.values() for column in columns)
    used = {column for column, count in counts.items() if count >= len(filled) / 2}
    top = list(filled)[:_MOST_TITLE_ROWS]
    # pandas leaves its index column without a name.
    spanning = next((number for number in top if filled[number] >= used - {0}), top[0])
    known = {number: recognised(rows[number], options) for number in top}
    candidates = [
        number
        for number in top
        # Below the spanning row, one known word in a row is more likely a value than a name.
        if known[number] > (number > spanning and len(used) > 1) and len(filled[number]) >= len(used) / 2
    ]
    return max(candidates, key=lambda number: (known[number], number == spanning), default=spanning)


def grid_table(
    description: str, top: list[Row], header: int, body: Callable[[], Iterable[Row]], options: Options
) -> Table:
    """`body` yields the rows below `top[header]`."""
    _check_header(top, header, options)
    columns = _column_names(top[header])

    def rows() -> Iterable[Row]:
        # With one column, a blank row is an empty document.
        if len(columns) == 1:
            return (row or [""] for row in body())
        return (row for row in body() if row and (row[0].strip() or not is_blank(row)))

    def frame(batch: list[Row], wanted: list[str]) -> pl.DataFrame:
        return pl.DataFrame({n: strings(list(map(itemgetter(columns[n]), batch))) for n in wanted})

    def read(wanted: list[str]) -> Iterator[pl.DataFrame]:
        return (frame(batch, wanted) for batch in batches(rows(), row_size))

    if not all(map(is_blank, top[:header])):
        description += ", title skipped"
    return Table(description, frame(first_rows(rows(), row_size), list(columns)), read)


def _check_header(top: list[Row], header: int, options: Options) -> None:
    """Taking a document for the header would drop it."""
    cells = top[header]
    if recognised(cells, options):
        return
    like_data = any(len(cell.split()) > 3 or re.fullmatch(r"-?[\d.]+", cell) for cell in cells)
    repeated = any(a == b != "" for row in top[header + 1 :] for a, b in zip(cells, row, strict=False))
    # One column of sentences with a comma each looks like a title over two columns.
    if like_data or repeated or (len(cells) == 2 and not all(map(is_blank, top[:header]))):
        raise DocvecsError(
            f"it is not clear that the row {listed(cells, 5)} is a header. Add a row of column names, "
            f"or name the text's column with {options.spell('text')}."
        )


def _column_names(header: Row) -> dict[str, int]:
    """The position of each column. Blank names after the last real one are only stray separators."""
    width = max(number for number, cell in enumerate(header, 1) if cell.strip())
    cells = [cell.strip() for cell in header[:width]]
    counts = Counter(cells)
    # Twins are both renamed, so that neither is taken for the other.
    return {
        cell if cell and counts[cell] == 1 else f"{cell or 'column'} {index + 1}": index
        for index, cell in enumerate(cells)
    }
