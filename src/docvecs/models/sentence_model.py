"""A model of the sentence-transformers library, which is an extra."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError

BATCH_SIZE = 16  # on a CPU, larger batches only pad more


@dataclass
class SentenceModel:
    """It is loaded, and if need be downloaded, only when it first encodes."""

    source: str  # a folder, or else a name on the Hugging Face Hub

    def __post_init__(self) -> None:
        if not find_spec("sentence_transformers"):
            raise DocvecsError(
                f"{self.source} needs sentence-transformers. Run: pip install 'sentence-transformers>=6'"
            )

    @property
    def files(self) -> list[Path]:
        """None, unless it is the user's own folder."""
        return sorted(path for path in typed_path(self.source).rglob("*") if path.is_file())

    @property
    def name(self) -> str:
        """For leaderboards, so without the folders above it."""
        return typed_path(self.source).resolve().name if self.files else self.source

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        if not sys.stderr.isatty():
            logging.disable_progress_bar()
        try:
            return SentenceTransformer(str(typed_path(self.source)), trust_remote_code=False)
        except Exception as error:  # the hub, the files and the libraries each have errors of their own
            cause = re.split(r"\.\s|\n|\.$", str(error).strip())[0][:200] or type(error).__name__
            raise DocvecsError(
                f"Cannot load {self.source}: {cause}. Give the name of a sentence-transformers model that runs "
                "no code of its own, or a folder that holds one."
            ) from error

    def encode(self, texts: list[str], are_queries: bool = False) -> np.ndarray:
        """A float32 row for each of one or more texts. Some models put a prompt before queries or documents."""
        encode = self._model.encode_query if are_queries else self._model.encode_document
        return np.asarray(encode(texts, batch_size=BATCH_SIZE, show_progress_bar=False), np.float32)
