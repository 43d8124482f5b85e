"""The documents that a run saved, as a corpus, so that the run can be scored again without its sources."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from docvecs.data.corpus import SCHEMA, Corpus
from docvecs.errors import DocvecsError
from docvecs.runs.folder import RunFolder


@dataclass(eq=False, kw_only=True)
class SavedDocuments(Corpus):
    path: Path

    def sources(self) -> list[Path]:
        if not self.path.is_file():
            raise DocvecsError(f"{self.path} is missing. Finish the run with resume=, or name a corpus with data=.")
        return [self.path]

    def read(self) -> Iterable[pl.DataFrame]:
        with _naming_damage(self.path):
            yield from (pl.scan_parquet(self.path, glob=False).select(list(SCHEMA)).collect_batches(chunk_size=10_000))

    def read_queries(self) -> pl.DataFrame:
        path = RunFolder(self.path.parent).table_path("queries")
        with _naming_damage(path):
            return pl.read_parquet(path, glob=False) if path.exists() else super().read_queries()

    def vectors(self) -> np.ndarray:
        """As the run's model gave them."""
        with _naming_damage(self.path):
            return pl.read_parquet(self.path, columns=["vector"], glob=False)["vector"].to_numpy()


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise DocvecsError(f"{path} is damaged. Restore it, or name a corpus with data=.") from error
