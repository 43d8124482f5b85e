"""Text without columns: one document a line, or one a file in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files.failures import blamed_on
from docvecs.files.names import listed
from docvecs.files.options import NONE, Options
from docvecs.files.streams import TextFile, format_suffix
from docvecs.files.table import batches, strings
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, too_long

TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst", ".log", ".eml", "")


def line_frames(file: TextFile) -> Iterator[pl.DataFrame]:
    for batch in batches(file.lines(), len):
        yield pl.DataFrame({"text": strings(batch).str.strip_suffix("\n")})


class Folder:
    def __init__(self, root: Path, options: Options) -> None:
        with blamed_on(root):
            if options.columns:
                raise DocvecsError(f"a folder has no column {options.columns[0]!r}. Leave that option out.")
            found = sorted(_walk(root, set()), key=lambda path: path.parts)
            suffixes = list(map(format_suffix, found))
            self.paths = [path for path, suffix in zip(found, suffixes, strict=True) if suffix in TEXT_SUFFIXES]
            if not self.paths:
                raise DocvecsError(
                    f"it holds no text files ({', '.join(filter(None, TEXT_SUFFIXES))}, or no suffix). "
                    "For a table, give the path of the file itself."
                )
        self.files = []
        for path in self.paths:
            with blamed_on(path):
                self.files.append(TextFile.at(path, options))
        self.ids = ["/".join(path.parts[len(root.parts) :]) for path in self.paths]
        self.labelled = options.label != NONE and any("/" in name for name in self.ids)

        encodings = sorted({file.encoding for file in self.files})
        self.description = (
            f"a folder of {len(self.paths):,} text files, {', '.join(encodings)}; "
            f"{'subfolders as labels' if self.labelled else 'no labels'}, paths as ids"
        )
        if others := [suffix for suffix in suffixes if suffix not in TEXT_SUFFIXES]:
            self.description += f"; skipped {len(others):,} not text ({listed(sorted(set(others)), 5)})"

    def frames(self) -> Iterator[pl.DataFrame]:
        for batch in batches(zip(self.ids, map(_read, self.files), strict=True), lambda row: len(row[1])):
            ids, texts = zip(*batch, strict=True)
            frame = pl.DataFrame({"id": strings(ids), "text": strings(texts)})
            yield frame.with_columns(label=pl.col("id").str.extract("^([^/]+)/")) if self.labelled else frame


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link back up
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name == "__MACOSX":
                continue
            if entry.is_dir():
                yield from _walk(Path(entry), above | {real})
            elif entry.is_file():
                yield Path(entry)


def _read(file: TextFile) -> str:
    with blamed_on(file.path), file.open() as text:
        if len(content := text.read(MAX_DOCUMENT_CHARACTERS + 1)) > MAX_DOCUMENT_CHARACTERS:
            raise too_long("it")
        return content
