"""A program's own texts, as a corpus that leaves nothing in the cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from docvecs.data.corpus import Corpus


@dataclass(eq=False, kw_only=True, repr=False)
class Texts(Corpus):
    texts: Iterator[pl.Series]
    folder: Path  # empty and temporary, as nothing in the cache's key tells these texts from others

    def __post_init__(self) -> None:
        super().__post_init__()
        self.cache = self.folder

    def sources(self) -> list[Path]:
        return []

    def reading_settings(self) -> dict[str, Any]:
        return {}

    def read(self) -> Iterator[pl.DataFrame]:
        for texts in self.texts:
            yield pl.DataFrame({"text": texts}).with_columns(
                id=pl.lit(""), labels=pl.lit([], pl.List(pl.String)), split=pl.lit("train")
            )
