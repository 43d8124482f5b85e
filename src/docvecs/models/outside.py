"""Models whose vectors come from elsewhere. They are scored like any other, but learn and save nothing."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from hydra.utils import get_class

from docvecs.config.composing import choices, group_defaults
from docvecs.data.corpus import Corpus
from docvecs.data.saved import SavedDocuments
from docvecs.errors import DocvecsError
from docvecs.inference.model import Model
from docvecs.models.base import DocumentModel


@dataclass(eq=False, kw_only=True)
class OutsideModel(DocumentModel):
    """A subclass gives `document_vectors` and `outside_knowledge`, and the other two if it can."""

    dim: int | None  # type: ignore[assignment]  # keep only the first so many dimensions

    has_encoder = False

    def document_vectors(self, corpus: Corpus, rows: np.ndarray) -> np.ndarray:
        """Of these ascending rows."""
        raise NotImplementedError

    def query_vectors(self, corpus: Corpus, queries: pl.DataFrame) -> np.ndarray | None:
        """Of these rows of `corpus.queries`."""
        return None

    def text_vectors(self, corpus: Corpus, texts: list[str]) -> np.ndarray | None:
        """Of parts of the corpus's documents."""
        return None

    def build(self) -> None:
        pass

    def vectors(self, trained: Model | None, corpus: Corpus, rows: np.ndarray) -> np.ndarray:
        if isinstance(corpus, SavedDocuments):  # the run's own, so neither its model nor its files are needed
            return corpus.vectors()[rows]
        return self._cut(self.document_vectors(corpus, rows))

    def halves(self, corpus: Corpus, rows: np.ndarray) -> list[np.ndarray]:
        """The vectors of the first halves and of the second, or nothing."""
        halves = [half for texts in corpus.texts(rows) for text in texts for half in _halves(text)]
        vectors = self.text_vectors(corpus, halves)
        return [] if vectors is None else [self._cut(vectors[0::2]), self._cut(vectors[1::2])]

    def queries(self, corpus: Corpus, queries: pl.DataFrame) -> list[np.ndarray]:
        """The vectors of the queries and of any answers that they have, or nothing."""
        answers = queries["answer"].drop_nulls().to_list()
        parts = [self.text_vectors(corpus, answers)] if answers else []
        if any(part is None for part in parts) or (asked := self.query_vectors(corpus, queries)) is None:
            return []
        return [self._cut(part) for part in (asked, *parts) if part is not None]

    def _cut(self, vectors: np.ndarray) -> np.ndarray:
        if self.dim and self.dim > vectors.shape[1]:
            raise DocvecsError(f"model.dim is {self.dim}, but these vectors have {vectors.shape[1]}. Leave it null.")
        return np.require(vectors[:, : self.dim], np.float32, ["C", "W"])


def _halves(text: str) -> tuple[str, str]:
    """Cut at the last space before the middle, unless that is far off, as in scripts without spaces."""
    middle = len(text) // 2
    space = text.rfind(" ", middle // 2, middle + 1)
    cut = middle if space < 0 else space
    return text[:cut], text[cut:]


def models_that_learn() -> list[str]:
    """The names of all the other models."""
    return [name for name in choices("model") if get_class(group_defaults("model", name)["_target_"]).has_encoder]  # type: ignore[attr-defined]
