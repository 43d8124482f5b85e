"""The Stanford Sentiment Treebank (Socher et al., 2013): whole sentences in five classes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from docvecs.data.archives import fetch, zip_files
from docvecs.data.corpus import Corpus, Record, frames

URL = "https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip"
SHA256 = "5c613a4f673fc74097d523a2c83f38e0cc462984d847b82c7aaf36b01cbbbfcc"
CLASSES = ["very negative", "negative", "neutral", "positive", "very positive"]
_LEAF = re.compile(r"\(\d ([^()]+)\)")


@dataclass(eq=False, kw_only=True)
class Sst(Corpus):
    is_public = True

    def sources(self) -> list[Path]:
        return [fetch("trainDevTestTrees_PTB.zip", URL, SHA256)]

    def read(self) -> Iterable[pl.DataFrame]:
        return frames(self._records())

    def _records(self) -> Iterator[Record]:
        # The MLDV paper trains on the development sentences too.
        for part, split in ("train", "train"), ("dev", "train"), ("test", "test"):
            ((_, content),) = zip_files(self.sources()[0], f"trees/{part}.txt".__eq__)
            for number, tree in enumerate(content.splitlines(), 1):
                text = " ".join(_LEAF.findall(tree.decode()))
                yield Record(f"{part}/{number}", text, [CLASSES[int(tree[1:2])]], split)
