"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import fastexcel
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files import limits
from docvecs.files.frames import Table
from docvecs.files.layout import Layout
from docvecs.files.names import choice, listed, matching, recognised
from docvecs.files.options import Options
from docvecs.files.streams import whole_file
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, too_long

_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]+)(\d+)["'][^<>]*+(?<!/)>""")
_SHARED_STRING = re.compile(rb""" t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d+)""")


def open_excel(path: Path, options: Options) -> Table:
    content = whole_file(path)
    try:
        if content.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(content)))
        sheets = _sheets(fastexcel.read_excel(content), options)
    except (fastexcel.FastExcelError, zipfile.BadZipFile):
        raise DocvecsError("it is damaged, protected by a password, or not a workbook. Save it again.") from None
    layouts = {name: each for name, cells in sheets.items() if (each := Layout(cells.iter_rows(), options)).cells}
    if not layouts:
        raise DocvecsError("it is empty." if options.sheet is None else f"sheet {options.sheet!r} is empty.")
    # A cover has no column names that we know, and a legend is not the largest sheet.
    name = max(layouts, key=lambda name: sheets[name].estimated_size())
    others = [other for other in layouts if other != name]
    if others and [each for each, layout in layouts.items() if recognised(layout.cells, options)] != [name]:
        raise choice("it has several sheets", layouts, options.spell("sheet"))
    layout, body = layouts[name], sheets[name][layouts[name].start :]
    description = f"Excel, sheet {name!r}{f' and not {listed(others)}' if others else ''}{layout.notes}"
    sample = layout.sample(enumerate(body.iter_rows()))
    return Table(description, sample, lambda wanted: layout.frames(enumerate(body.iter_rows()), wanted, path))


def _sheets(book: fastexcel.ExcelReader, options: Options) -> dict[str, pl.DataFrame]:
    """The named sheet or the visible ones, as text and without their empty columns."""
    names = book.sheet_names
    if options.sheet is not None and not (names := matching(options.sheet, names)):
        raise choice(f"no sheet is named {options.sheet!r}", book.sheet_names, options.spell("sheet"))
    sheets = (book.load_sheet(name, header_row=None, dtypes="string") for name in names)
    shown = (sheet for sheet in sheets if sheet.visible == "visible" or options.sheet is not None)
    return {sheet.name: pl.DataFrame([c.fill_null("") for c in sheet.to_polars() if c.count()]) for sheet in shown}


def _check_size(archive: zipfile.ZipFile) -> None:
    """fastexcel fills the rectangle around a sheet's cells, and copies a shared string to each use."""
    size, lengths = sum(member.file_size for member in archive.infolist()), list[int]()
    for name in sorted(archive.namelist(), key=lambda name: "sharedstrings" not in name.lower()):
        if size > limits.MAX_WORKBOOK_BYTES:
            break
        if "sharedstrings" in name.lower() and name.endswith(".xml"):
            for piece in _pieces(archive, name, rb"</(?:\w+:)?si>"):
                lengths += map(len, re.findall(rb"(?s)<(?:\w+:)?si(?:/>|>.*?si>)", piece))
        elif "worksheets/" in name.lower():
            rows = columns = 0
            for piece in _pieces(archive, name, rb"</"):
                size += sum(lengths[i] for i in map(int, _SHARED_STRING.findall(piece)) if i < len(lengths))
                if cells := _FILLED_CELL.findall(piece):
                    letters, numbers = zip(*cells, strict=True)
                    rows = max(rows, *map(int, set(numbers)))
                    last = max(map(bytes.upper, set(letters)), key=lambda name: (len(name), name))
                    columns = max(columns, sum((c - ord("A") + 1) * 26**place for place, c in enumerate(last[::-1])))
            if rows * columns > limits.MAX_SHEET_CELLS:
                cause = f"a sheet spans {rows:,} rows and {columns:,} columns, or over {limits.MAX_SHEET_CELLS:,} cells"
                raise DocvecsError(f"{cause}, which is the limit. Delete stray cells, or save it as CSV.")
    if size > limits.MAX_WORKBOOK_BYTES:
        raise DocvecsError(f"it expands to over {limits.MAX_WORKBOOK_BYTES // 10**6:,} MB, the limit. Save it as CSV.")


def _pieces(archive: zipfile.ZipFile, name: str, end: bytes) -> Iterator[bytes]:
    """The XML in pieces that each close with the pattern `end`."""
    closing, rest = re.compile(rb"(?s).*" + end), b""
    with archive.open(name) as file:
        while chunk := file.read(1 << 22):
            if whole := closing.match(rest := rest + chunk):
                yield whole[0]
                rest = rest[whole.end() :]
            if len(rest) > MAX_DOCUMENT_CHARACTERS:
                raise too_long("a cell")
