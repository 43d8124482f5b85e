"""The user's own documents, in any format that `docvecs.files` reads."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from docvecs.data.corpus import Corpus
from docvecs.errors import DocvecsError
from docvecs.files.reading import DocumentFile, open_documents

_OPTIONS = ("text", "label", "id", "encoding", "separator", "quote", "header", "sheet", "label_separator")


@dataclass(eq=False, kw_only=True)
class Files(Corpus):
    path: str | None
    test_path: str | None
    text: str | list[str] | None
    label: str | None
    id: str | None
    encoding: str | None
    separator: str | None
    sheet: str | None
    label_separator: str | None
    quote: str | None = None  # with defaults, as older runs lack them
    header: str | None = None

    def __post_init__(self) -> None:
        for name in ("path", "test_path", *_OPTIONS):
            # A config gives a column named 2024 as a number.
            if isinstance(value := getattr(self, name), int | float | Path):
                setattr(self, name, str(value))
        if self.text is not None and not isinstance(self.text, str):
            self.text = [str(name) for name in self.text]
        super().__post_init__()
        if not self.path:
            raise DocvecsError("data=files needs a file or a folder, as in data.path=tickets.csv.")

    @cached_property
    def _splits(self) -> dict[str, DocumentFile]:
        options: dict[str, Any] = {name: getattr(self, name) for name in _OPTIONS} | {"spellings": {}}
        splits: dict[str, DocumentFile] = {}
        for split, path in (("train", self.path), ("test", self.test_path)):
            if path:
                splits[split] = open_documents(Path(path), like=splits["train"].columns if splits else None, **options)
                logging.getLogger("docvecs").info(splits[split].summary)
        return splits

    def sources(self) -> list[Path]:
        return [path for file in self._splits.values() for path in file.paths]

    def record(self) -> dict[str, Any]:
        columns = self._splits["train"].columns
        return {"columns": {"text": list(columns.text), "label": columns.label, "id": columns.id}} if columns else {}

    def read(self) -> Iterator[pl.DataFrame]:
        for split, file in self._splits.items():
            for frame in file.frames():
                yield frame.with_columns(split=pl.lit(split))

    def __getstate__(self) -> dict[str, Any]:
        # Open files cannot be sent to another process, and are found again on use.
        return {name: value for name, value in vars(self).items() if name != "_splits"}
