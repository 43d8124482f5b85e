"""A trained model: all that is needed to encode, and its folder."""

import hashlib
import json
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from docvecs.atomic import atomic
from docvecs.encoders.base import Encoder
from docvecs.encoders.fold_in import FoldInEncoder
from docvecs.encoders.mlp import MlpEncoder
from docvecs.encoders.pooling import PoolingEncoder
from docvecs.encoders.topics import TopicEncoder
from docvecs.errors import DocvecsError, NoKnownWordsWarning
from docvecs.paths import typed_path
from docvecs.text.documents import Documents
from docvecs.text.inputs import text_series
from docvecs.text.store import text_chunks
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary
from docvecs.threads import map_ahead

FORMAT_VERSION = 1
# A saved model names one of these, and never a class to import.
_ENCODERS: dict[str, Any] = {
    encoder.kind: encoder for encoder in (PoolingEncoder, MlpEncoder, FoldInEncoder, TopicEncoder)
}
_FILES = ("vocabulary.json", "encoder.safetensors", "words.safetensors")


@dataclass(repr=False, eq=False)
class Model:
    name: str
    vocabulary: Vocabulary
    encoder: Encoder
    tables: dict[str, Tensor] = field(default_factory=dict)  # word tables that the encoder does not hold

    def __repr__(self) -> str:
        return f"<docvecs model {self.name}: {self.dim} dimensions, {len(self.words):,} words>"

    @property
    def dim(self) -> int:
        return self.encoder.dim

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def word_tables(self) -> dict[str, np.ndarray]:
        """Vectors for `words`, by name. Every model has "global"."""
        tables = {"global": self.encoder.word_vectors(), **self.tables}
        return {name: table.detach().cpu().numpy() for name, table in tables.items()}

    def encode(self, texts: Iterable[Any]) -> np.ndarray:
        """A float32 row for each text, in order. A text with no known word gets zeros, with a warning."""
        vectors = self._join([self.encode_series(series) for series in text_series(texts)])
        if zeros := count_zeros(vectors):
            warnings.warn(zeros_message(zeros, len(vectors)), NoKnownWordsWarning, stacklevel=2)
        return vectors

    def encode_series(self, texts: pl.Series) -> np.ndarray:
        """`encode` for a polars series of strings, without the warning."""
        if len(texts) <= 16:  # threads would cost more than they save
            return self.encoder.encode(Documents(self.vocabulary.tokens(texts)))
        chunks = list(map_ahead(self._counted, text_chunks(texts), torch.get_num_threads()))
        return self._join([self.encoder.encode(documents) for documents in chunks])

    def _counted(self, texts: pl.Series) -> Documents:
        tokens = self.vocabulary.tokens(texts)
        return Documents(tokens, tokens.counted() if self.encoder.reads_counts else None)

    def _join(self, parts: list[np.ndarray]) -> np.ndarray:
        return parts[0] if len(parts) == 1 else np.concatenate([np.zeros((0, self.dim), np.float32), *parts])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model to a new folder."""
        folder = typed_path(folder)
        if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
            raise DocvecsError(f"{folder} exists already. Choose a new folder.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with atomic(folder) as draft:
            draft.mkdir()
            (draft / "vocabulary.json").write_text(json.dumps(self.words, ensure_ascii=False), "utf-8")
            save_tensors(self.encoder.state_dict(), draft / "encoder.safetensors")
            save_tensors(self.tables, draft / "words.safetensors")
            manifest = {
                "format_version": FORMAT_VERSION,
                "model": self.name,
                "tokenizer": self.vocabulary.tokenizer.kind,
                "encoder": self.encoder.kind,
                "settings": self.encoder.settings,
            }
            digests = {name: _sha256(draft / name) for name in _FILES}
            manifest["sha256"] = {"model.json": _digest(manifest), **digests}
            (draft / "model.json").write_text(json.dumps(manifest, indent=2) + "\n")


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
    try:
        return _read(folder)
    except (DocvecsError, PermissionError):
        raise
    except (ValueError, LookupError, TypeError, RuntimeError, OSError, SafetensorError) as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise DocvecsError(f"{folder / 'model.json'} is damaged ({cause}). Restore it or train again.") from error


def _read(folder: Path) -> Model:
    manifest = json.loads((folder / "model.json").read_bytes())
    if manifest["format_version"] > FORMAT_VERSION:
        raise DocvecsError(
            f"{folder} has format version {manifest['format_version']}, and this docvecs reads up to "
            f"{FORMAT_VERSION}. Upgrade docvecs."
        )
    if _digest(manifest) != manifest["sha256"]["model.json"]:
        raise ValueError("its content does not match its checksum")
    for name in _FILES:
        if not (folder / name).is_file() or _sha256(folder / name) != manifest["sha256"][name]:
            raise DocvecsError(f"{folder / name} is missing or damaged. Restore it or train again.")
    with torch.random.fork_rng(devices=[]):  # layers draw initial weights
        encoder = _ENCODERS[manifest["encoder"]](**manifest["settings"])
    encoder.load_state_dict(load_file(folder / "encoder.safetensors"))
    words = json.loads((folder / "vocabulary.json").read_bytes())
    vocabulary = Vocabulary(words, Tokenizer(manifest["tokenizer"]))
    tables = {name: table.clone() for name, table in load_file(folder / "words.safetensors").items()}
    return Model(manifest["model"], vocabulary, encoder.requires_grad_(False).eval(), tables)


def save_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    with atomic(path) as draft:
        draft.touch()
        mode = draft.stat().st_mode  # safetensors ignores the umask, and would lock colleagues out
        save_file({name: value.detach().cpu().contiguous() for name, value in tensors.items()}, draft)
        draft.chmod(mode)


def _digest(manifest: dict[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
