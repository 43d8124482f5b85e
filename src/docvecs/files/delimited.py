"""CSV and TSV. The standard library's reader is used because polars pads a short row silently."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from docvecs.errors import DocvecsError
from docvecs.files.grid import Row, find_header, grid_table, is_blank, top_rows
from docvecs.files.names import recognised
from docvecs.files.options import NONE
from docvecs.files.streams import TextFile
from docvecs.files.table import Table
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, too_long

_ONE_COLUMN = "\uffff"  # not a character, so it splits nothing
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", NONE: _ONE_COLUMN}


@dataclass(frozen=True)
class _Dialect:
    separator: str
    skipped_lines: int
    quoted: bool = True
    spaced: bool = False  # a space follows each separator

    @property
    def name(self) -> str:
        return next((k for k, v in _SEPARATORS.items() if v == self.separator), repr(self.separator))

    def reader(self, file: TextFile) -> Any:
        csv.field_size_limit(MAX_DOCUMENT_CHARACTERS)
        return csv.reader(
            islice(file.lines(), self.skipped_lines, None),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=True,
        )


class _Trial(NamedTuple):
    """The top of the file, read in one dialect."""

    dialect: _Dialect
    top: list[Row]
    header: int
    known_names: int
    regular: float  # the share of rows as wide as the header

    @property
    def is_table(self) -> bool:
        return len(self.top[self.header]) > 1 and self.regular >= 0.5

    @property
    def is_unsplit(self) -> bool:
        names = self.top[self.header]
        return len(names) == 1 and not self.known_names and any(s in names[0] for s in _SEPARATORS.values())

    @property
    def score(self) -> tuple[float, ...]:
        return self.known_names, self.is_table, self.regular, -self.header, len(self.top[self.header])


def open_delimited(file: TextFile) -> Table:
    trials = _trials(file)
    if not trials:
        raise DocvecsError("it is empty, or starts with a quote that is never closed.")
    best = trials[0]
    rivals = {trial.dialect.name for trial in trials if trial.score == best.score}
    if best.is_table and len(rivals) > 1:
        raise DocvecsError(
            f"the separator could be {' or '.join(sorted(rivals))}. Choose with {file.options.spell('separator')}."
        )
    separator = best.dialect.name
    description = f"{'TSV' if separator == 'tab' else 'CSV'}, {file.encoding}, separator {separator}"
    return grid_table(description, best.top, best.header, lambda: _body(file, best), file.options)


def looks_delimited(file: TextFile) -> bool:
    """For a .txt, which is also what spreadsheets call a table with tabs."""
    if not (trials := _trials(file)) or not (best := trials[0]).is_table:
        return False
    if best.known_names >= 2 or (best.known_names and best.dialect.name == "tab"):
        return True
    if best.dialect.name == "tab" and best.regular == 1 and len(best.top) > 1:
        raise DocvecsError(
            f"every line has tabs. Use {file.options.spell('separator', 'tab')} for a table with a header, "
            f"or {file.options.spell('separator', NONE)} for one document a line."
        )
    return False


def _trials(file: TextFile) -> list[_Trial]:
    """The best first."""
    options = file.options
    declared = re.fullmatch(r'"?sep=(.)"?\W*', next(file.lines(), ""), re.IGNORECASE)
    separators = [declared[1]] if declared else list(_SEPARATORS.values())
    if given := options.separator:
        separators = [{**_SEPARATORS, r"\t": "\t"}.get(given.lower(), given)]
        if len(separators[0]) != 1 or given in '"\r\n':
            raise DocvecsError(
                f"{options.spell('separator', given)} must be one character, or one of {', '.join(_SEPARATORS)}."
            )
    dialects = [_Dialect(separator, int(bool(declared))) for separator in separators]
    # Many programs write TSV without quoting, so that a quote is part of the text.
    dialects += [replace(dialect, quoted=False) for dialect in dialects if dialect.separator == "\t"]
    trials = [trial for dialect in dialects if (trial := _try(file, dialect))]
    if not given:  # or else a ragged table would pass for one column of whole lines
        trials = [trial for trial in trials if not trial.is_unsplit] or trials
    return sorted(trials, key=lambda trial: trial.score, reverse=True)


def _try(file: TextFile, dialect: _Dialect) -> _Trial | None:
    def rows() -> Iterator[Row]:
        with suppress(csv.Error):  # reported with its line if this dialect is chosen
            yield from dialect.reader(file)
            return
        broken.append(0)

    broken: list[int] = []
    top = top_rows(rows())
    if (header := find_header(top, file.options)) is None:
        return None
    names = top[header]
    if not dialect.spaced and len(names) > 1 and all(name.startswith(" ") for name in names[1:]):
        return _try(file, replace(dialect, spaced=True))
    widths = [len(row) for row in top[header:] if not is_blank(row)] + broken
    return _Trial(dialect, top, header, recognised(names, file.options), widths.count(len(names)) / len(widths))


def _body(file: TextFile, trial: _Trial) -> Iterator[Row]:
    dialect, names = trial.dialect, trial.top[trial.header]
    # The header or all the rows may end in stray separators. One row that differs from the rest may not.
    widths = Counter(len(row) for row in trial.top[trial.header + 1 :] if not is_blank(row))
    width = next((usual for usual, _ in widths.most_common(1) if is_blank(names[usual:])), len(names))
    extra = width > len(names)
    reader, read = dialect.reader(file), 0
    try:
        for _ in islice(reader, trial.header + 1):
            read = reader.line_num
        for row in reader:
            if (len(row) != width or (extra and any(row[len(names) :]))) and not is_blank(row):
                expected = len(names) if len(row) == width else width
                raise DocvecsError(
                    f"line {dialect.skipped_lines + read + 1:,} has {len(row)} "
                    f"field{'s' * (len(row) != 1)}, but the table has {expected} "
                    f"(separator {dialect.name}). Complete the row, or put quotes around a text that holds "
                    "the separator or a line break."
                )
            read = reader.line_num
            yield row
    except csv.Error as error:
        row_name = f"the row that starts on line {dialect.skipped_lines + read + 1:,}"
        if "field limit" in str(error):
            raise too_long(f"{row_name} has an unclosed quote, or") from None
        raise DocvecsError(
            f'{row_name} has an unbalanced quote. Quote the whole field, and write "" for a quote in it.'
        ) from None
