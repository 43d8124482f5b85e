"""Any file or folder of documents, as frames of ids, texts and labels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.files import limits
from docvecs.files.columns import Columns, choose
from docvecs.files.delimited import open_delimited, table_in_text
from docvecs.files.excel import open_excel
from docvecs.files.failures import blamed_on
from docvecs.files.folders import OFFICE_SUFFIXES, TEXT_SUFFIXES, format_of, open_folder
from docvecs.files.frames import Table, batches, strings
from docvecs.files.json_records import open_json
from docvecs.files.names import label_key
from docvecs.files.options import NONE, Options
from docvecs.files.parquet import open_parquet
from docvecs.files.streams import TextFile
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, too_long
from docvecs.terminal.progress import log


@dataclass(frozen=True)
class DocumentFile:
    path: Path
    paths: list[Path]  # the files that are read
    summary: str  # and how
    frames: Callable[[], Iterator[pl.DataFrame]] = field(repr=False)  # with the columns id, text and labels
    columns: Columns | None
    numbered: bool  # its ids are only row or line numbers


def open_documents(
    path: Path,
    *,
    text: str | Sequence[str] | None = None,
    label_separator: str | None = None,
    labels_wanted: bool = True,
    option_style: str = "data.{}=",
    like: Columns | None = None,
    spellings: dict[str, str] | None = None,  # files that share one spell each label alike
    **given: str | None,  # the other fields of Options
) -> DocumentFile:
    """Find out how to read `path`. Columns that no option names are those of `like`, where it has them."""
    given |= {} if labels_wanted else {"label": NONE}
    options = Options(text=(text,) if isinstance(text, str) else tuple(text or ()), style=option_style, **given)
    with blamed_on(path := typed_path(path)):
        table = _open(path, options)
        columns = None if table.sample is None else choose(table.sample, options, like)

    def frames() -> Iterator[pl.DataFrame]:
        with blamed_on(path):
            raw, empty = _by_role(table, columns) if columns else table.read([]), 0
            for frame in _documents(raw, label_separator, {} if spellings is None else spellings):
                empty += len((frame["text"] == "").arg_true())
                yield frame
        if empty:
            log.info(f"{path}: documents with no text: {empty:,}")

    summary = f"{path}: {table.description}{f'; {columns}' if columns else ''}"
    numbered = not (table.paths or (columns and columns.id))
    return DocumentFile(path, table.paths or [path], summary, frames, columns, numbered)


def _open(path: Path, options: Options) -> Table:
    if not path.is_file() and not path.is_dir():
        pipe = "it is a pipe or a device. Save its content to a file first."
        raise DocvecsError(pipe if path.exists() else "there is no such file or folder.")
    if (suffix := format_of(path)) in OFFICE_SUFFIXES or path.is_dir():
        return open_folder(path, options)
    if suffix in (".parquet", ".pq"):
        return open_parquet(path)
    if suffix in (".xlsx", ".xlsm", ".xls"):
        return open_excel(path, options)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return open_json(TextFile(path, options))
    if suffix not in (".csv", ".tsv", ".tab", *TEXT_SUFFIXES):
        known = ", ".join([".csv, .tsv, .xlsx, .json, .jsonl, .parquet, .txt", *OFFICE_SUFFIXES])
        raise DocvecsError(f"{suffix} is not a known format of texts. Use {known} or a folder.")
    file, is_lines = TextFile(path, options), options.separator == NONE
    if suffix not in TEXT_SUFFIXES or (not is_lines and (options.separator or options.header or options.columns)):
        return open_delimited(file)

    def read(_: list[str]) -> Iterator[pl.DataFrame]:
        return (strings(batch).str.strip_suffix("\n").to_frame("text") for batch in batches(file.lines(), len))

    table = None if is_lines or suffix in (".md", ".markdown", ".rst") else table_in_text(file)
    return table or Table(f"one document a line, {file.description}; line numbers as ids", None, read)


def _by_role(table: Table, columns: Columns) -> Iterator[pl.DataFrame]:
    roles = {role: name for role in ("id", "label") if (name := getattr(columns, role))}
    for frame in table.read(list(dict.fromkeys([*columns.text, *roles.values()]))):
        if lists := [name for name in (*columns.text, columns.id) if name and frame[name].dtype != pl.String]:
            raise DocvecsError(f"{lists[0]!r} holds lists or objects. Each text or id must be one string.")
        parts = [frame[name].replace("", None) if columns.text[1:] else frame[name] for name in columns.text]
        text = pl.concat_str(map(pl.lit, parts), separator="\n", ignore_nulls=True) if parts[1:] else parts[0]
        yield pl.select(text=text, **{role: frame[name] for role, name in roles.items()})


def _documents(frames: Iterable[pl.DataFrame], separator: str | None, seen: dict[str, str]) -> Iterator[pl.DataFrame]:
    """From frames with the column text, and perhaps id and label."""
    done = 0
    for frame in frames:
        numbers = pl.int_range(done + 1, done + 1 + len(frame), dtype=pl.Int64).cast(pl.String)
        documents = frame.select(
            id=pl.col("id").fill_null("") if "id" in frame else numbers,
            text=pl.col("text").fill_null(""),
            labels=_labels(frame["label"], separator, seen) if "label" in frame else pl.lit([], pl.List(pl.String)),
        )
        sizes = documents["text"].str.len_bytes().cast(pl.Int64)
        for row in (sizes > MAX_DOCUMENT_CHARACTERS).arg_true():
            if len(documents["text"][row]) > MAX_DOCUMENT_CHARACTERS:
                raise too_long(f"document {done + row + 1:,}")
        done, start = done + len(frame), 0
        for length in (sizes.cum_sum() // limits.FRAME_BYTES).unique_counts():
            yield from documents.slice(start, length).iter_slices(limits.FRAME_ROWS)
            start += length


def _labels(labels: pl.Series, separator: str | None, seen: dict[str, str]) -> pl.Series:
    """Labels that differ only in how they were typed take the spelling that came first."""
    if labels.dtype == pl.String:
        labels = labels.str.split(separator) if separator else labels.reshape((-1, 1)).arr.to_list()
    written = labels.explode(empty_as_null=False).unique(maintain_order=True).fill_null("").to_list()
    spelt = [seen.setdefault(label_key(label), label.strip()) for label in written]
    if spelt == written and all(spelt):
        return labels
    each = pl.element().replace(dict(zip(written, spelt, strict=True)))
    return labels.list.eval(each.filter(each != "")).fill_null([])
