"""A trained model: all that is needed to turn texts into vectors."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from docvecs.disk.paths import typed_path
from docvecs.disk.privacy import as_private_as
from docvecs.errors import DocvecsError, NoKnownWordsWarning
from docvecs.inference.encoder import Encoder
from docvecs.inference.storage import Tables, read_model, write_model
from docvecs.text.documents import Documents
from docvecs.text.inputs import text_series
from docvecs.text.store import THREADS, text_chunks
from docvecs.text.vocabulary import Vocabulary
from docvecs.threads import map_ahead


@dataclass(repr=False, eq=False)
class Model:
    name: str
    vocabulary: Vocabulary
    encoder: Encoder
    tables: Tables = field(default_factory=dict)  # word tables that the encoder does not hold
    sources: list[Path] = field(default_factory=list)  # the files that it was loaded from

    def __repr__(self) -> str:
        return f"<docvecs model {self.name}: {self.dim} dimensions, {len(self.words):,} words>"

    @property
    def dim(self) -> int:
        return self.encoder.dim

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def word_tables(self) -> Tables:
        """Vectors for `words`, by name. Every model has "global"."""
        return {"global": self.encoder.word_vectors(), **self.tables}

    def encode(self, texts: Iterable[Any]) -> np.ndarray:
        """A float32 row for each text, in order. A text with no known word gets zeros, with a warning."""
        vectors = self._join([self.encode_strings(series.to_list()) for series in text_series(texts)])
        if zeros := count_zeros(vectors):
            warnings.warn(zeros_message(zeros, len(vectors)), NoKnownWordsWarning, stacklevel=2)
        return vectors

    def encode_strings(self, texts: list[str]) -> np.ndarray:
        """`encode` for a list that is known to hold strings, without the warning."""
        return self._join(list(map_ahead(self._encode_chunk, text_chunks(pl.Series(texts, dtype=pl.String)), THREADS)))

    def _encode_chunk(self, texts: pl.Series) -> np.ndarray:
        return self.encoder.encode(Documents(self.vocabulary.tokens(texts)))

    def _join(self, parts: list[np.ndarray]) -> np.ndarray:
        return parts[0] if len(parts) == 1 else np.concatenate([np.zeros((0, self.dim), np.float32), *parts])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model to a new folder."""
        folder = typed_path(folder)
        if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
            raise DocvecsError(f"{folder} exists already. Choose a new folder.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with as_private_as(self.sources, folder):
            write_model(folder, self.name, self.vocabulary, self.encoder, self.tables)


def count_zeros(vectors: np.ndarray) -> int:
    return len(vectors) - int(np.count_nonzero(vectors.any(1)))


def zeros_message(zeros: int, total: int) -> str:
    return f"{zeros:,} of {total:,} texts have no known word, and got a vector of zeros."


def load(path: str | os.PathLike[str]) -> Model:
    """Open a run's folder, or the model/ folder in it."""
    folder = typed_path(path)
    if (folder / "model").is_dir():
        folder /= "model"
    if not (folder / "model.json").is_file():
        cause = "has no model.json" if folder.exists() else "does not exist"
        raise DocvecsError(f"{folder} {cause}. Give the folder of a finished run, or of a saved model.")
    return Model(*read_model(folder), sources=list(folder.absolute().iterdir()))
