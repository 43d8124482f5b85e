"""Where the title, the header, the documents and the footer are among the rows of a CSV or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from pathlib import Path

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files.frames import SAMPLE_ROWS, batches, strings
from docvecs.files.names import listed, recognised
from docvecs.files.options import NONE, Options
from docvecs.terminal.progress import log

Row = Sequence[str]
Rows = Iterable[tuple[int, Row]]  # each with the number of its line
TOP_ROWS = 200  # enough to find the layout in
_MARGIN = 30  # the most rows in a title or a footer
_NUMBER = re.compile(r"-?\d[\d.,]*")


def is_blank(row: Row) -> bool:
    return not any(map(str.strip, row))


def _size(row: Row) -> int:
    return len(row) + sum(map(len, row))


def _is_prose(cell: str) -> bool:
    return len(cell.encode()) > 40 or len(cell.split()) > 3


class Layout:
    def __init__(self, rows: Iterable[Row], options: Options, unquoted: bool = False) -> None:
        self.options, self.unquoted, self.top = options, unquoted, next(batches(rows, _size, TOP_ROWS), [])
        if any(len(row) > 20_000 for row in self.top):
            raise DocvecsError("it has over 20,000 columns, which is the limit. Remove some.")
        filled = {number: row for number, row in enumerate(self.top) if not is_blank(row)}
        first = self._find_header(filled) if filled else 0
        self.cells = filled.get(first, ())
        self.for_header, self.for_data = self._signs(first) if filled else (0, 0)
        is_named = self.for_header > 0 or not (self.for_data or any(map(_is_prose, self.cells)))
        self.has_header = options.header != NONE if options.header else is_named
        # The header or all the rows may end in stray separators. One row that differs from the rest may not.
        widths = Counter(len(row) for number, row in filled.items() if number > first)
        self.width = next((n for n, _ in widths.most_common(1) if is_blank(self.cells[n:])), len(self.cells))
        self.start = first + 1 if self.has_header else next((n for n in filled if len(filled[n]) == self.width), first)
        self.title = [row for number, row in filled.items() if number < min(first, self.start)]
        self.misfits = len(self.title) + widths.total() - widths[self.width]
        self.notes = f", title rows skipped: {len(self.title)}" if self.title else ""
        self.notes += "" if self.has_header else ", no header"

    def _find_header(self, filled: dict[int, Row]) -> int:
        """The first row that spans the table, unless one that comes before any data is more like a header."""
        if (given := self.options.header) and given != NONE:
            if not given.isdecimal() or int(given) - 1 not in filled:
                raise DocvecsError(f"{self.options.spell('header', given)} must be none, or a row's number up to 200.")
            return int(given) - 1
        places = {number: {i for i, cell in enumerate(row) if cell.strip()} for number, row in filled.items()}
        votes = [each for each in places.values() for _ in range(min(len(each), 2))]  # a title has only one
        used = {i for i, count in Counter(chain(*votes)).items() if count >= len(votes) / 2}
        top = [number for number in islice(filled, _MARGIN) if len(places[number]) > len(used) // 2] or [min(filled)]
        best = first = next((n for n in top if places[n] >= used - {0}), top[0])  # pandas' index has no name
        most = 0
        for number in [] if given else top:
            for_header, for_data = self._signs(number)
            if number >= first and for_data > for_header:
                break
            # Right under a possible header, one sign alone is more likely an odd value.
            apart = number <= first or number - 1 not in filled or (len(used) == 1 and number == first + 1)
            if (number == first and for_header >= most) or (not for_data and for_header > max(most, not apart)):
                best, most = number, for_header
        return best

    def _signs(self, number: int) -> tuple[int, int]:
        """How many of a row's cells speak for a header, and how many for data, given the cells under them."""
        row, for_header, for_data = self.top[number], 0, 0
        below = [other for other in self.top[number + 1 :] if len(other) >= len(row) and other != row]
        for place, cell in enumerate(map(str.strip, row)):
            if cell and (not _is_prose(cell) or cell in self.options.columns):
                values = Counter(other[place][:60].strip() for other in below if other[place])
                shapes = {_NUMBER.sub("0", value) for value in islice(values, 20)}
                numbers = len(shapes) == 1 and "0" in min(shapes) and not _is_prose(min(shapes))
                classes = values.total() >= 20 and min(values.values()) > 1 and not any(map(_is_prose, row))
                known = recognised([cell], self.options)
                if known < 2 and (cell in values or (numbers and _NUMBER.sub("0", cell) in shapes)):
                    for_data += 1
                else:
                    for_header += known or classes or (numbers and not _NUMBER.search(cell))
        return for_header, for_data

    def columns(self, doubtful: bool = False) -> dict[str, int]:
        """The place of each, by its name. A header in doubt is refused, as taking it might drop a document."""
        odd_title = not self.has_header and any(row[1:] or recognised(row, self.options) for row in self.title)
        if (doubtful or odd_title or 0 < self.for_header < self.for_data) and not self.options.header:
            spell = self.options.spell
            ways = f"{spell('header', 'ROW')}, {spell('header', NONE)}, or for one column {spell('separator', NONE)}"
            raise DocvecsError(f"it is not clear that the row {listed(self.cells, 5)} is a header. Use {ways}.")
        names = [cell.strip() for cell in self.cells] if self.has_header else [""] * self.width
        while self.has_header and not names[-1]:  # stray separators
            names.pop()
        counts = Counter(names)  # twins are both renamed, so that neither is taken for the other
        return {n if n and counts[n] == 1 else f"{n or 'column'} {i + 1}": i for i, n in enumerate(names)}

    def sample(self, rows: Rows, doubtful: bool = False) -> pl.DataFrame:
        none = pl.DataFrame(schema=dict.fromkeys(self.columns(doubtful), pl.String))
        return next(self.frames(islice(rows, SAMPLE_ROWS), none.columns, None), none)

    def frames(self, rows: Rows, wanted: list[str], path: Path | None) -> Iterator[pl.DataFrame]:
        """From the rows under the header. With a path, it says what was skipped."""
        places = self.columns()
        for batch in batches(self._documents(rows, len(places) == 1, path), _size):
            yield pl.DataFrame({name: strings([row[places[name]] for row in batch]) for name in wanted})

    def _documents(self, rows: Rows, one_column: bool, path: Path | None) -> Iterator[Row]:
        quarter = sum(map(_size, self.top)) / 4
        texts_first, texts_last = (sum(len(row[i]) for row in self.top if row[1:]) > quarter for i in (0, -1))
        footer: list[tuple[int, Row]] = []
        blanks, apart = 0, False
        for line, row in rows:
            if not (row and row[0].strip()) and is_blank(row):
                blanks, apart = blanks + (not one_column), not one_column
                yield from [row or [""]] * one_column  # where it is an empty document
                continue
            footer.append((line, row))
            # Without quotes, a lone cell right under a row may be the rest of its text.
            lone = len(row) == 1 < self.width and not (self.unquoted and texts_last)
            odd = len(row) != self.width or not (texts_first or any(row[1:])) or (footer[1:] and row[1][:1] == " ")
            if not (lone or (apart and odd)) or len(footer) > _MARGIN:
                yield from starmap(self._fitting, footer)
                footer, apart = [], False
        if path and footer:
            log.warning(f"{path}: skipped a footer (rows: {len(footer)}) that starts with {listed(footer[0][1][:1])}")
        if path and blanks:
            log.info(f"{path}: skipped blank rows: {blanks:,}")

    def _fitting(self, line: int, row: Row) -> Row:
        if len(row) == self.width and not any(row[len(self.cells) :]):
            return row
        width = len(self.cells) if len(row) == self.width else self.width
        raise DocvecsError(
            f"line {line:,} has {len(row)} field{'s' * (len(row) != 1)}, but the table has {width}. Mend or delete "
            f"it. Quote each text that holds the separator or a line break ({self.options.spell('quote', 'double')})."
        )
