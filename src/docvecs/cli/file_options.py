"""What `encode` and `search` share: the options for a file of documents, and encoding it as a stream."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from docvecs.errors import DocvecsError

if TYPE_CHECKING:
    import numpy as np
    import polars as pl

    from docvecs.files.columns import Columns
    from docvecs.files.reading import DocumentFile
    from docvecs.inference.model import Model

INDEX_COLUMNS = "columns.json"
_OPTIONS = {
    "text": ("COLUMN", "the column of texts; repeat it to join several"),
    "id": ("COLUMN", "the column of ids, or none to number the rows"),
    "encoding": ("NAME", "such as utf-8 or cp1252"),
    "separator": ("CHARACTER", "one character, or comma, semicolon, tab, pipe or none"),
    "quote": ("KIND", "around a cell: double, single or none"),
    "header": ("ROW", "the number of the row with the columns' names, or none"),
    "sheet": ("NAME", "the sheet of a workbook"),
}
_LABEL_OPTIONS = {
    "label": ("COLUMN", "the column of labels, or none"),
    "label_separator": ("TEXT", "between several labels in one cell"),
}


def add_file_options(parser: argparse.ArgumentParser, labels: bool = False) -> None:
    group = parser.add_argument_group("reading the file (what is left out is detected)")
    for name, (metavar, purpose) in (_OPTIONS | _LABEL_OPTIONS if labels else _OPTIONS).items():
        action = "append" if name == "text" else "store"
        group.add_argument(f"--{name.replace('_', '-')}", action=action, metavar=metavar, help=purpose)


def refuse_file_options(options: argparse.Namespace, way_out: str) -> None:
    for name in _OPTIONS:
        if getattr(options, name) is not None:
            raise DocvecsError(f"--{name} says how to read a file, and none is given. {way_out}")


def open_file(path: Path, options: argparse.Namespace, labels_wanted: bool = False) -> "DocumentFile":
    """Read with the columns that the options name, or else those of the run or the index."""
    from docvecs.files.reading import open_documents
    from docvecs.terminal.progress import log

    given = {name: getattr(options, name, None) for name in (_OPTIONS | _LABEL_OPTIONS if labels_wanted else _OPTIONS)}
    like = columns_of(options.run)
    file = open_documents(path, labels_wanted=labels_wanted, option_style="--{} ", like=like, **given)
    log.info(file.summary)
    return file


def columns_of(run: Path) -> "Columns | None":
    """The columns that the run read, or the index's first file. Runs of format version 1 kept only named ones."""
    from docvecs.files.columns import Columns
    from docvecs.runs.folder import RunFolder

    if folder := RunFolder.around(run):
        names = folder.record.get("columns") or folder.read("config.yaml").get("data") or {}
    elif (run / INDEX_COLUMNS).is_file():
        names = RunFolder(run).read(INDEX_COLUMNS)
    else:
        return None
    text = names.get("text") or []
    texts = tuple(map(str, text if isinstance(text, list) else [text]))
    return Columns(texts, str(names.get("label") or ""), str(names.get("id") or ""))


def encoded(model: "Model", file: "DocumentFile") -> Iterator[tuple["pl.DataFrame", "np.ndarray"]]:
    """Each frame of the file with its vectors. At the end, says how many are zeros."""
    from tqdm import tqdm

    from docvecs.inference.model import count_zeros, zeros_message
    from docvecs.terminal.progress import log

    total = zeros = 0
    with tqdm(desc="Encoding", unit=" documents", delay=1, leave=False, disable=None) as bar:
        for frame in file.frames():
            vectors = model.encode_strings(frame["text"].to_list())
            total, zeros = total + len(frame), zeros + count_zeros(vectors)
            bar.update(len(frame))
            yield frame, vectors
    if zeros:
        log.warning(zeros_message(zeros, total))
