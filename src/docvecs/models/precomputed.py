"""Vectors that the user has made by any means, matched to the documents by id."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from docvecs.data.corpus import Corpus
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.files.vectors import some_of, vectors_by_id
from docvecs.models.outside import OutsideModel
from docvecs.terminal.progress import log


@dataclass(eq=False, kw_only=True)
class Precomputed(OutsideModel):
    path: str | None
    test_path: str | None
    queries_path: str | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.path:
            raise DocvecsError("model=precomputed needs a file of vectors, as in model.path=vectors.parquet.")

    @property
    def outside_knowledge(self) -> list[str]:
        return [self.sources[0].name]  # nothing says what made them

    @property
    def sources(self) -> list[Path]:
        return [typed_path(path) for path in (self.path, self.test_path, self.queries_path) if path]

    def document_vectors(self, corpus: Corpus, rows: np.ndarray) -> np.ndarray:
        ids = corpus.table().select("id").collect()["id"].gather(rows)
        in_test_file = np.isin(rows, corpus.test_rows) & bool(self.test_path)
        parts = [(self.path, ~in_test_file), (self.test_path, in_test_file)]
        found = [(chosen, _matched(str(path), ids.filter(chosen))) for path, chosen in parts if chosen.any()]
        vectors = np.empty((len(rows), found[0][1].shape[1]), np.float32)
        for chosen, part in found:
            if part.shape[1] != vectors.shape[1]:
                raise DocvecsError(f"The vectors in {self.path} and in {self.test_path} differ in length.")
            vectors[chosen] = part
        return vectors

    def query_vectors(self, corpus: Corpus, queries: pl.DataFrame) -> np.ndarray | None:
        if not self.queries_path:
            log.warning("The queries are not scored. Give their vectors with model.queries_path.")
            return None
        return vectors_by_id(typed_path(self.queries_path), queries["id"])


def _matched(path: str, ids: pl.Series) -> np.ndarray:
    if len(repeated := ids.filter(ids.is_duplicated())):
        raise DocvecsError(
            f"Several documents have the same id ({some_of(repeated)}), so {path} cannot be matched to them. "
            "Give each its own id, or give the test split's vectors apart with model.test_path."
        )
    return vectors_by_id(typed_path(path), ids)
