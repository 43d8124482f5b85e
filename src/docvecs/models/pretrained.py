"""A sentence-transformers model, as it was published."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from docvecs.data.cache import cached
from docvecs.data.corpus import Corpus
from docvecs.disk.digests import file_digest, key_of
from docvecs.errors import DocvecsError
from docvecs.models.outside import OutsideModel
from docvecs.models.sentence_model import SentenceModel
from docvecs.terminal.progress import track

TEXTS_AT_ONCE = 1_000  # each such part is cached, so a stopped run loses little


@dataclass(eq=False, kw_only=True)
class Pretrained(OutsideModel):
    source: str

    def __post_init__(self) -> None:
        super().__post_init__()
        self.outside = SentenceModel(self.source)

    @property
    def outside_knowledge(self) -> list[str]:
        return [self.outside.name]

    @property
    def sources(self) -> list[Path]:
        return self.outside.files

    def document_vectors(self, corpus: Corpus, rows: np.ndarray) -> np.ndarray:
        return self.text_vectors(corpus, [*chain.from_iterable(corpus.texts(rows))])

    def query_vectors(self, corpus: Corpus, queries: pl.DataFrame) -> np.ndarray:
        return self.text_vectors(corpus, queries["text"].to_list(), are_queries=True)

    def text_vectors(self, corpus: Corpus, texts: list[str], are_queries: bool = False) -> np.ndarray:
        parts = [texts[start : start + TEXTS_AT_ONCE] for start in range(0, len(texts), TEXTS_AT_ONCE)]
        return np.concatenate([self._cached(part, are_queries, corpus.places) for part in track(parts, "Encoding")])

    @cached_property
    def _identity(self) -> list[str]:
        return [file_digest(path) for path in self.sources] or [self.source]

    def _cached(self, texts: list[str], are_queries: bool, places: list[Path]) -> np.ndarray:
        def encode(folder: Path) -> None:
            if not np.isfinite(vectors := self.outside.encode(texts, are_queries)).all():
                raise DocvecsError(f"{self.source} gives vectors that are not finite. Choose another model.source.")
            np.save(folder / "vectors.npy", vectors)

        return np.load(cached(f"vectors-{key_of(self._identity, are_queries, texts)}", places, encode) / "vectors.npy")
