"""CSV and TSV. polars reads a file for as long as it is regular, and the stricter `csv` module the rest."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files.frames import Table
from docvecs.files.layout import Layout, Row
from docvecs.files.names import choice, recognised
from docvecs.files.options import NONE, QUOTES, SEPARATORS
from docvecs.files.streams import TextFile, chunks, format_suffix
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, too_long
from docvecs.threads import map_ahead

_BLOCK = 1 << 21


class Dialect:
    """A file, as it reads with one separator."""

    def __init__(self, file: TextFile, separator: str, skipped: int, spaced: bool = False) -> None:
        self.file, self.by, self.spaced, self.tabs = file, separator, spaced, separator == "\t"
        self.name = next((name for name, each in SEPARATORS.items() if each == separator), repr(separator))
        self.byte = separator if separator.isascii() else "\0"  # polars takes no other
        self.quote = QUOTES[file.options.quote or (NONE if self.tabs and not _has_quoting(file) else "double")]
        self.failure = DocvecsError("it is empty.")  # the cause, if it turns out to have no rows
        self.layout = layout = Layout(self._top(skipped), file.options, not self.quote)
        # The lines before the first document.
        self.above = skipped + sum(1 + "".join(row).count("\n") for row in layout.top[: layout.start])
        regular = 1 - layout.misfits / (len(layout.top) or 1)
        self.known = recognised(layout.cells, file.options) if layout.for_header else 0
        self.is_table = len(layout.cells) > 1 and (regular >= 0.5 or self.known > 0)
        self.score = self.known, self.is_table, self.is_table and layout.has_header, regular, len(layout.cells)

    def _top(self, skipped: int) -> Iterator[Row]:
        try:
            yield from (row for _, row in self._rows(skipped))
        except DocvecsError as error:  # it matters only if this separator is chosen
            self.failure = error

    def _rows(self, skipped: int) -> Iterator[tuple[int, Row]]:
        csv.field_size_limit(MAX_DOCUMENT_CHARACTERS)
        lines, line = self.file.lines(skipped), skipped + 1
        reader = csv.reader(lines, delimiter=self.by, quotechar=self.quote, skipinitialspace=self.spaced, strict=True)
        try:
            for row in reader:
                yield line, row
                line = skipped + reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise too_long(f"the row that starts on line {line:,} has an unclosed quote, or") from None
            raise DocvecsError(
                f'the row that starts on line {line:,} has an unbalanced quote. Quote the whole field and write "" '
                f"for a quote in it, or if quotes are only text, use {self.file.options.spell('quote', NONE)}."
            ) from None

    def table(self) -> Table:
        if not (layout := self.layout).cells:
            raise self.failure
        sentences = self.spaced and not layout.for_header and (bool(layout.title) or not layout.has_header)
        description = f"{'TSV' if self.tabs else 'CSV'}, {self.file.description}, separator {self.name}{layout.notes}"
        return Table(description, layout.sample(self._rows(self.above), doubtful=sentences), self._read)

    def _read(self, wanted: list[str]) -> Iterator[pl.DataFrame]:
        done, places, width = self.above, self.layout.columns(), len(self.layout.cells)
        if width <= 100 and not self.spaced:
            for lines, frame in map_ahead(partial(self._parse, {n: places[n] for n in wanted}, width), self._blocks()):
                if frame is None:
                    break
                done += lines
                yield frame
            else:
                return
        yield from self.layout.frames(self._rows(done), wanted, self.file.path)

    def _blocks(self) -> Iterator[bytes]:
        """Each ends with a row, if its quotes come in pairs."""
        as_is = "latin-1" if self.file.encoding == "utf-8" and self.above else None  # bytes pass through, for speed
        head = f"{self.byte.join(map(str, range(len(self.layout.cells))))}\n"
        with self.file.open(as_is) as text:
            next(islice(text, self.above, self.above), None)
            while block := text.read(_BLOCK):
                parts, size, odd = [head, block], len(block), self.quote and block.count(self.quote) % 2
                while (odd or parts[-1][-1] != "\n") and size < 2 * _BLOCK:
                    parts.append(text.readline(_BLOCK) or "\n")
                    size, odd = size + len(parts[-1]), self.quote and odd != parts[-1].count(self.quote) % 2
                yield "".join(parts).encode(as_is or "utf-8")

    def _parse(self, places: dict[str, int], width: int, content: bytes) -> tuple[int, pl.DataFrame | None]:
        """Its lines, and its rows if all are whole and well quoted: polars would pad a short or blank row."""
        s, q = (rf"\x{ord(each):02x}" for each in (self.byte, self.quote or self.byte))
        cell, filled, inside = rf"[^{s}{q}\n]*", rf" *[^{s}{q}\s][^{s}{q}\n]*", f"(?:[^{q}]|{q}{q})*{q}"
        if self.quote:
            cell, filled = f"(?:{cell}|{q}{inside})", rf"(?:{filled}|{q}\s*(?:[^{q}\s]|{q}{q}){inside})"
        row = f"(?:{filled}{s}{cell}|{cell}{s}{filled})(?:{s}{cell}){{{width - 2}}}" if width > 1 else filled
        with suppress(pl.exceptions.ComputeError):  # a bad byte, which the other reader will place
            if pl.Series([content]).cast(pl.String).str.contains(rf"^(?:{row}\n)*$").item():
                frame = pl.read_csv(content, separator=self.byte, quote_char=self.quote, infer_schema=False)
                lines = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n"))) - 1  # faster than count
                return lines, pl.DataFrame({name: frame[:, place] for name, place in places.items()})
        return 0, None


def _has_quoting(file: TextFile) -> bool:
    """Many programs only join cells with tabs. So a TSV's quotes are text, unless all fit and some are needed."""
    lines = file.lines() if any(b'"' in chunk for chunk in chunks(file.path)) else iter(())
    tabs, needed, likely, swallows = None, False, False, False
    for line in lines:
        if not (quotes := line.count('"')):
            tabs = line.count("\t") or tabs or (None if line.isspace() else 0)
            continue
        record = [line]
        while quotes % 2 and len(record) < 100_000 and (line := next(lines, "")):
            record.append(line)
            quotes += line.count('"')
        if not re.fullmatch(r'(?:(?:"(?:[^"]++|"")*+"|[^"\t\n]*+)(?:[\t\n]|\Z))*+', text := "".join(record)):
            return False
        inside, outside = ("".join(text.split('"')[start::2]) for start in (1, 0))
        # A text that starts with a quote and one that ends with a quote would swallow the rows between them.
        numbered = re.compile(r'[^"\t]*\d[^"\t]*\t').match
        rows = [each for each in record if 0 < each.count("\t") == (tabs or outside.count("\t")) or each == "\n"]
        if sum(map(bool, map(numbered, rows))) > 1 if numbered(text) else len(rows) == len(record) > 1:
            swallows = True
        else:
            needed |= bool(re.search(r'[^\t]""|^""\n', text) or re.search("[\t\n]", inside))
            likely |= "," in inside or tabs is None or (not tabs and "\t" in outside)  # Excel, or a quoted header
    return needed or (likely and not swallows)


def _dialects(file: TextFile) -> list[Dialect]:
    """The best first."""
    start = "".join(line[:10_000] for line in islice(file.lines(), 50))
    declared = re.match(r'(?i)"?sep=(.)"?[^\w\n]*\n', start)
    is_tsv = format_suffix(file.path.name) in (".tsv", ".tab")
    separators = [each for name, each in SEPARATORS.items() if each in start or name == ("tab" if is_tsv else NONE)]
    if given := file.options.separator or (declared and declared[1]):
        separators = [SEPARATORS.get(given, given)]

    def dialect(separator: str) -> Dialect:
        plain = Dialect(file, separator, bool(declared))
        spaced = not plain.tabs and all(cell[:1] == " " for cell in plain.layout.cells[1:])
        return Dialect(file, separator, bool(declared), spaced=True) if spaced and plain.is_table else plain

    def is_likely(each: Dialect) -> bool:
        # Or else a ragged table would pass for one column of whole lines.
        unsplit = len(cells := each.layout.cells) == 1 and not each.known and any(s in cells[0] for s in separators)
        misnamed = each.known or (each.layout.has_header and not each.spaced and "\t" not in start)
        return each.tabs or bool(each.is_table and misnamed) if is_tsv else not unsplit

    return sorted(map(dialect, separators), key=lambda each: (is_likely(each), each.score), reverse=True)


def open_delimited(file: TextFile) -> Table:
    best, *others = _dialects(file)
    if best.is_table and not best.tabs and others and others[0].score == best.score:
        raise choice("it has two likely separators", [best.name, others[0].name], file.options.spell("separator"))
    return best.table()


def table_in_text(file: TextFile) -> Table | None:
    """For a .txt, which is also what spreadsheets call a table with tabs. Prose that holds a table is none."""
    layout = (best := _dialects(file)[0]).layout
    if not best.is_table or layout.misfits > 2 or not (layout.cells[0].strip() or (best.tabs and best.known)):
        return None
    if best.known + best.tabs >= 2 or (best.tabs and layout.for_data and not layout.has_header and not layout.misfits):
        return best.table()
    if best.tabs and not layout.misfits and len(layout.top) > 1:
        table, lines = (file.options.spell("separator", value) for value in ("tab", NONE))
        raise DocvecsError(f"every line has tabs. Use {table} for a table, or {lines} for one document a line.")
    return None
