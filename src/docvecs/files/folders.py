"""Files that are each a document, or a box of mails: a folder of them, or one alone."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files import mail, office
from docvecs.files.failures import FAILURES, cause_of
from docvecs.files.frames import Table, batches, strings
from docvecs.files.names import listed
from docvecs.files.options import NONE, Options
from docvecs.files.own_files import is_own_file, is_own_folder
from docvecs.files.streams import decoded, format_suffix, whole_file
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, printable, too_long
from docvecs.terminal.progress import log, track

TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst", ".log", "")
OFFICE_SUFFIXES = (".eml", ".mbox", ".html", ".htm", ".pdf", ".docx")
_READERS = {".eml": mail.text_of, ".mbox": mail.text_of, ".pdf": office.pdf_text, ".docx": office.docx_text}
_READERS |= {".html": office.html_text, ".htm": office.html_text} | dict.fromkeys(TEXT_SUFFIXES, decoded)


def format_of(path: Path) -> str:
    return format_suffix(path.name) or mail.suffix_by_content(path)


def open_folder(root: Path, options: Options) -> Table:
    if options.columns:
        raise DocvecsError(f"it is not a table, and has no column {options.columns[0]!r}. Leave that option out.")
    found = sorted(_walk(root), key=lambda name: name.split("/")) if (is_folder := root.is_dir()) else [root.name]
    paths = {name: root / name if is_folder else root for name in found}
    suffixes = {name: format_of(path) for name, path in paths.items()}
    files = [(name, end, paths[name]) for name, end in suffixes.items() if end in _READERS]
    if not files:
        known = ", ".join(filter(None, _READERS))
        raise DocvecsError(f"it holds no text files or other documents ({known}). For a table, give the file itself.")
    labelled = options.label != NONE and any("/" in name for name, _, _ in files)
    description = f"a folder of {len(files):,} files; {'subfolders as' if labelled else 'no'} labels, paths as ids"
    if others := [suffix for suffix in suffixes.values() if suffix not in _READERS]:
        description += f"; skipped {len(others):,} of other kinds ({listed(sorted(set(others)), 5)})"

    def read(_: list[str]) -> Iterator[pl.DataFrame]:
        for batch in batches(_texts(root, files, options), lambda row: len(row[1])):
            frame = pl.DataFrame(list(map(strings, zip(*batch, strict=True))), ["id", "text"])
            yield frame.with_columns(label=pl.col("id").str.extract("^([^/]+)/")) if labelled else frame

    alone = "a document for each mail" if files[0][1] == ".mbox" else "one document"
    return Table(description if is_folder else alone, None, read, [path for _, _, path in files])


def _texts(root: Path, files: list[tuple[str, str, Path]], options: Options) -> Iterator[tuple[str, str]]:
    skipped, count = defaultdict(list), 0
    for name, suffix, path in track(files, "Reading"):
        try:
            for key, content in mail.box(path, name) if suffix == ".mbox" else [(name, whole_file(path))]:
                try:
                    if len(text := _READERS[suffix](content, options)) > MAX_DOCUMENT_CHARACTERS:
                        raise too_long("it")
                    count += 1
                    yield key, text
                except DocvecsError as error:
                    skipped[str(error)].append(key)
        except FAILURES as error:
            skipped[cause_of(error)].append(name)
    for cause, names in skipped.items():
        if not count:
            raise DocvecsError(f"no file in it can be read. {listed(names, 3)}: {cause}" if root.is_dir() else cause)
        log.warning(printable(f"{root}: skipped {len(names):,} ({', '.join(names)}): {cause}"))


def _walk(root: Path) -> Iterator[str]:
    """The path from the root to each file, once. Links come last, so that a file keeps its own name."""
    seen, places = set(), deque([("", str(root.resolve()), True)])
    while places:
        name, real, is_folder = places.popleft()
        if real not in seen and is_folder:
            entries = {e.name: e for e in os.scandir(real) if not e.name.startswith(".") and e.name != "__MACOSX"}
            for inner, entry in [] if is_own_folder(Path(real), set(entries)) else sorted(entries.items()):
                if entry.is_dir() or entry.is_file():
                    target = os.path.realpath(entry) if (is_link := entry.is_symlink()) else entry.path
                    places.insert(len(places) * is_link, (f"{name}/{inner}".lstrip("/"), target, entry.is_dir()))
        elif real not in seen and not is_own_file(real):
            yield name
        seen.add(real)
