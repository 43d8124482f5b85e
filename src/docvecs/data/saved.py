"""The documents that a run saved, as a corpus, so that the run can be scored again without its sources."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from docvecs.data.corpus import SCHEMA, Corpus
from docvecs.errors import DocvecsError
from docvecs.files.failures import blamed_on
from docvecs.runs.document_parts import DocumentParts
from docvecs.runs.folder import RunFolder


@dataclass(eq=False, kw_only=True)
class SavedDocuments(Corpus):
    run: RunFolder

    def sources(self) -> list[Path]:
        if not (path := self.run.documents).is_file():
            raise DocvecsError(f"{path} is missing. Finish the run with resume=, or name a corpus with data=.")
        return [path]

    def read(self) -> Iterable[pl.DataFrame]:
        return DocumentParts(self.run).frames(*SCHEMA)

    def read_queries(self) -> pl.DataFrame:
        with blamed_on(self.run.table_path("queries")):
            queries = self.run.read_table("queries")
        return super().read_queries() if queries is None else queries

    def vectors(self) -> np.ndarray:
        """As the run's model gave them."""
        return DocumentParts(self.run).vectors()
