"""Any file or folder of documents, as frames of ids, texts and labels."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.files import limits
from docvecs.files.columns import Columns, choose
from docvecs.files.delimited import looks_delimited, open_delimited
from docvecs.files.excel import open_excel
from docvecs.files.failures import blamed_on
from docvecs.files.options import NONE, Options
from docvecs.files.parquet import open_parquet
from docvecs.files.plain import TEXT_SUFFIXES, Folder, line_frames
from docvecs.files.records import open_json
from docvecs.files.streams import TextFile, format_suffix
from docvecs.files.table import Table
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, too_long


@dataclass(frozen=True)
class DocumentFile:
    path: Path
    paths: list[Path]  # the files that are read
    description: str  # how they are read
    frames: Callable[[], Iterator[pl.DataFrame]] = field(repr=False)  # with the columns id, text and labels
    columns: Columns | None = None

    @property
    def summary(self) -> str:
        return f"{self.path}: {self.description}"


def open_documents(
    path: Path,
    *,
    text: str | None = None,
    label: str | None = None,
    id: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    label_separator: str | None = None,
    labels_wanted: bool = True,
    option_style: str = "data.{}=",
    like: Columns | None = None,
) -> DocumentFile:
    """Find out how to read `path`. Columns that no option names are those of `like`, where it has them."""
    label = label if labels_wanted else NONE
    options = Options(text, label, id, encoding, separator, sheet, option_style)
    path = typed_path(path)
    _check(path, options)

    if path.is_dir():
        folder = Folder(path, options)
        return DocumentFile(
            path, folder.paths, folder.description, lambda: _documents(folder.frames(), label_separator)
        )

    with blamed_on(path):
        source = _open_file(path, options)
        if isinstance(source, TextFile):
            columns, description = None, f"one document a line, {source.encoding}; line numbers as ids"
        elif source.sample.width == 0:
            raise DocvecsError("it is empty.")
        else:
            columns = choose(source.sample, options, like)
            description = f"{source.description}; {columns}"

    def frames() -> Iterator[pl.DataFrame]:
        with blamed_on(path):
            raw = line_frames(source) if isinstance(source, TextFile) else _by_role(source, columns)
            yield from _documents(raw, label_separator)

    return DocumentFile(path, [path], description, frames, columns)


def _check(path: Path, options: Options) -> None:
    with blamed_on(path):
        if not path.exists():
            raise DocvecsError("there is no such file or folder.")
        if not path.is_file() and not path.is_dir():
            raise DocvecsError("it is a pipe or a device. Save its content to a file first.")
    try:
        "a".encode(codecs.lookup(options.encoding or "utf-8").name)
    except LookupError:
        raise DocvecsError(
            f"There is no encoding {options.encoding!r}. Try {options.spell('encoding', 'utf-8')} or cp1252."
        ) from None


def _open_file(path: Path, options: Options) -> Table | TextFile:
    """A table, or a text with one document a line."""
    suffix = format_suffix(path)
    if suffix in (".parquet", ".pq"):
        return open_parquet(path)
    if suffix in (".xlsx", ".xlsm", ".xls"):
        return open_excel(path, options)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return open_json(TextFile.at(path, options))
    if suffix in (".csv", ".tsv", ".tab"):
        return open_delimited(TextFile.at(path, options))
    if suffix not in TEXT_SUFFIXES:
        raise DocvecsError(
            f"{suffix} is not a known format. Use .csv, .tsv, .xlsx, .json, .jsonl, .parquet or .txt, "
            "which may be gzipped, or a folder of text files."
        )
    file = TextFile.at(path, options)
    if options.separator != NONE and (options.separator or options.columns or looks_delimited(file)):
        return open_delimited(file)
    return file


def _by_role(table: Table, columns: Columns | None) -> Iterator[pl.DataFrame]:
    roles = {role: name for role in ("id", "text", "label") if (name := getattr(columns, role))}
    for frame in table.read(list(dict.fromkeys(roles.values()))):
        for role, name in roles.items():
            if role != "label" and frame[name].dtype != pl.String:
                raise DocvecsError(f"{name!r} holds lists or objects. Each {role} must be one string.")
        yield pl.DataFrame({role: frame[name] for role, name in roles.items()})


def _documents(frames: Iterable[pl.DataFrame], label_separator: str | None) -> Iterator[pl.DataFrame]:
    """From frames with the column text, and perhaps id and label."""
    done = 0
    for frame in frames:
        numbers = pl.int_range(done + 1, done + 1 + len(frame), dtype=pl.Int64).cast(pl.String)
        documents = frame.select(
            id=pl.col("id").fill_null("") if "id" in frame else numbers,
            text=pl.col("text").fill_null(""),
            labels=_labels(frame.schema.get("label"), label_separator),
        )
        sizes = documents["text"].str.len_bytes().cast(pl.Int64)
        for row in (sizes > MAX_DOCUMENT_CHARACTERS).arg_true():
            if len(documents["text"][row]) > MAX_DOCUMENT_CHARACTERS:
                raise too_long(f"document {done + row + 1:,}")
        done += len(frame)
        start = 0
        for length in (sizes.cum_sum() // limits.FRAME_BYTES).unique_counts():
            yield documents.slice(start, length)
            start += length


def _labels(dtype: pl.DataType | None, separator: str | None) -> pl.Expr:
    none = pl.lit([], pl.List(pl.String))
    if dtype is None:
        return none
    labels, each = pl.col("label"), pl.element().str.strip_chars()
    if dtype == pl.String:
        labels = labels.str.split(separator) if separator else pl.concat_list(labels)
    return labels.list.eval(each.filter(each != "")).fill_null(none)
