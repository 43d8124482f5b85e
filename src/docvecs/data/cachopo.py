"""R8 and WebKB as prepared by Ana Cardoso-Cachopo, filtered to give the MLDV paper's Table 1."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from docvecs.data.archives import damaged, fetch, find_local, tar_files
from docvecs.data.corpus import Corpus, Record, frames
from docvecs.data.stop_words import stop_list, stop_words
from docvecs.errors import DocvecsError

URL = "https://raw.githubusercontent.com/DeepK/hoDMD-experiments/f8f584147972637f7e0a245059ef8241e6aeb5bd/datasets/"
SHA256 = {
    "r8-train-stemmed.txt": "52d8f626d6b3d71c4ac859d84e9b5fd5469a3f4948ca25e46a4d0ddeedab52b6",
    "r8-test-stemmed.txt": "bac15782889426df2fb8414a154330c7fafd9cc7e7bc3d3669f6fc78d069313e",
    "webkb-train-stemmed.txt": "bcfab4aaab816ce289409b0ad7926f8a3c21bc4cd78dbfec1a2f394717db1f0d",
    "webkb-test-stemmed.txt": "2ecc8135835fa2151080488524eaeda757e254160a93d21eac951b13357a0df9",
}
ARCHIVE = "cardoso-cachopo.tar.xz"
MIN_TOKENS = 6


@dataclass(eq=False, kw_only=True)
class Cachopo(Corpus):
    collection: str

    def _source(self, split: str) -> tuple[Path, str]:
        name = f"{self.collection}-{split}-stemmed.txt"
        if name not in SHA256:
            raise DocvecsError(f"data.collection must be r8 or webkb, not {self.collection!r}.")
        return find_local(ARCHIVE) or fetch(name, URL + name, SHA256[name]), name

    is_public = True

    def sources(self) -> list[Path]:
        return [self._source("train")[0], self._source("test")[0], stop_list()]

    def read(self) -> Iterable[pl.DataFrame]:
        return frames(self._records())

    def _records(self) -> Iterator[Record]:
        stop, known = stop_words(), set[str]()
        for split in "train", "test":
            path, name = self._source(split)
            files = dict(tar_files(path, name.__eq__)) if path.name == ARCHIVE else {name: path.read_bytes()}
            for number, line in enumerate(files[name].splitlines(), 1):
                label, tab, text = line.decode("latin-1").partition("\t")
                if not tab:
                    raise damaged(path, f"line {number} has no label")
                words = [word for word in text.split() if (word in known if split == "test" else word not in stop)]
                if len(words) >= MIN_TOKENS:
                    known.update(words)
                    yield Record(f"{split}/{number}", " ".join(words), [label], split)
