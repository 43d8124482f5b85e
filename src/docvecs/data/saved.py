"""The documents that a run saved, as a corpus, so that the run can be scored again without its sources."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from docvecs.data.corpus import SCHEMA, Corpus
from docvecs.errors import DocvecsError


@dataclass(eq=False, kw_only=True)
class SavedDocuments(Corpus):
    path: Path

    def sources(self) -> list[Path]:
        if not self.path.is_file():
            raise DocvecsError(f"{self.path} is missing. Finish the run with resume=, or name a corpus with data=.")
        return [self.path]

    def read(self) -> Iterable[pl.DataFrame]:
        try:
            yield from (pl.scan_parquet(self.path, glob=False).select(list(SCHEMA)).collect_batches(chunk_size=10_000))
        except pl.exceptions.PolarsError as error:
            raise DocvecsError(f"{self.path} is damaged. Restore it, or name a corpus with data=.") from error
