"""The Large Movie Review Dataset (Maas et al., 2011)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from docvecs.data.archives import fetch, tar_files
from docvecs.data.corpus import Corpus, Record, frames

URL = "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz"
SHA256 = "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe"
_REVIEW = re.compile(r"aclImdb/(train|test)/(pos|neg|unsup)/(\w+)\.txt$")


@dataclass(eq=False, kw_only=True)
class Imdb(Corpus):
    is_public = True

    def sources(self) -> list[Path]:
        return [fetch("aclImdb_v1.tar.gz", URL, SHA256)]

    def read(self) -> Iterable[pl.DataFrame]:
        reviews = []
        for name, content in tar_files(self.sources()[0], _REVIEW.search):
            ((split, label, stem),) = _REVIEW.findall(name)
            text = content.decode().replace("<br />", "\n")
            reviews.append(Record(f"{split}/{label}/{stem}", text, [] if label == "unsup" else [label], split))
        return frames(sorted(reviews, key=lambda review: (review.split == "test", review.id)))
