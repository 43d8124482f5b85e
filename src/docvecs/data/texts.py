"""A program's own texts, as a corpus. Nothing tells them from others in a cache, so each needs a new scratch folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from docvecs.data.corpus import Corpus


@dataclass(eq=False, kw_only=True, repr=False)
class Texts(Corpus):
    batches: Iterator[pl.Series]

    def sources(self) -> list[Path]:
        return []

    def read(self) -> Iterator[pl.DataFrame]:
        for texts in self.batches:
            yield pl.DataFrame({"text": texts}).with_columns(
                id=pl.lit(""), labels=pl.lit([], pl.List(pl.String)), split=pl.lit("train")
            )
