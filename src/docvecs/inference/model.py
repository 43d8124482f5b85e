"""A trained model: all that is needed to turn texts into vectors."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from docvecs.disk.paths import typed_path
from docvecs.disk.privacy import as_private_as
from docvecs.errors import DocvecsError, NoKnownWordsWarning
from docvecs.inference.encoder import Encoder
from docvecs.inference.products import unit
from docvecs.inference.storage import Tables, read_model, write_model
from docvecs.text.documents import Documents
from docvecs.text.inputs import text_chunks, text_lists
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

    def encode(
        self,
        texts: Iterable[Any],
        batch_size: int | None = None,
        *,
        show_progress_bar: bool | None = False,
        normalize_embeddings: bool = False,
        convert_to_numpy: bool = True,
    ) -> np.ndarray:
        """A float32 row for each text, in order. A text with no known word gets zeros, with a warning.

        The keywords are sentence-transformers'. `batch_size` and `convert_to_numpy` change nothing.
        """
        parts = self._encoded(text_lists(texts))
        if show_progress_bar:
            parts = _with_progress_bar(parts, len(texts) if isinstance(texts, Sized) else None)
        vectors = self._join(list(map(unit, parts) if normalize_embeddings else parts))
        if zeros := count_zeros(vectors):
            warnings.warn(zeros_message(zeros, len(vectors)), NoKnownWordsWarning, stacklevel=2)
        return vectors

    def encode_strings(self, texts: list[str]) -> np.ndarray:
        """`encode` for a list that is known to hold strings, without the warning."""
        return self._join(list(self._encoded([texts])))

    def _encoded(self, parts: Iterable[list[str]]) -> Iterator[np.ndarray]:
        chunks = text_chunks(parts)
        first = list(islice(chunks, 2))
        return map_ahead(self._encode_chunk, chain(first, chunks), None if len(first) > 1 else 1)

    def _encode_chunk(self, texts: list[str]) -> np.ndarray:
        if self.encoder.reads_unknown:
            return self.encoder.encode(self.vocabulary.documents(texts))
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


def _with_progress_bar(parts: Iterable[np.ndarray], total: int | None) -> Iterator[np.ndarray]:
    from tqdm import tqdm

    with tqdm(total=total, unit="text") as bar:
        for part in parts:
            bar.update(len(part))
            yield part


def count_zeros(vectors: np.ndarray) -> int:
    return len(vectors) - int(np.count_nonzero(vectors.any(1)))


def zeros_message(zeros: int, total: int) -> str:
    return f"{zeros:,} of {total:,} texts have no known word, and got a vector of zeros."


def load(path: str | os.PathLike[str]) -> Model:
    """Open a run's folder, or the model/ folder in it."""
    folder = typed_path(path)
    if (folder / "model").is_dir():
        folder /= "model"
    elif (folder / "documents.parquet").is_file():
        raise DocvecsError(
            f"{folder} scored vectors from an outside model, so it has no model to load. "
            "Its vectors are in documents.parquet."
        )
    if not (folder / "model.json").is_file():
        cause = "has no model.json" if folder.exists() else "does not exist"
        raise DocvecsError(f"{folder} {cause}. Give the folder of a finished run, or of a saved model.")
    return Model(*read_model(folder), sources=list(folder.absolute().iterdir()))
