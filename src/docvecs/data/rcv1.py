"""Reuters Corpus Volume 1, version 2 (Lewis et al., 2004), from the user's own licensed copy."""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl

from docvecs.data.archives import damaged, fetch, find_local, tar_files, zip_files
from docvecs.data.corpus import Corpus, Record, frames
from docvecs.errors import DocvecsError

TOPICS_URL = "https://ndownloader.figshare.com/files/5976048"
TOPICS_SHA256 = "2a98e5e5d8b770bded93afc8930d88299474317fe14181aee1466cc754d0d1c1"
_ARTICLE = re.compile(r"(?:^|/)(\d+)newsML\.xml$")
_DAY = "[0-9]" * 8 + ".zip"


@dataclass(eq=False, kw_only=True)
class Rcv1(Corpus):
    path: str | None
    test_size: int

    is_public = True

    def sources(self) -> list[Path]:
        return [*self._archives(), self._topics_file()]

    def _archives(self) -> list[Path]:
        place = Path(self.path).expanduser() if self.path else find_local("rcv1.tar.xz", "rcv1", ".")
        if place and place.is_file():
            return [place]
        if place and (found := sorted(place.glob("rcv1.tar.xz")) or sorted(place.rglob(_DAY))):
            return found
        raise DocvecsError(
            f"Found no copy of RCV1{f' in {place}' if place else ''}. It is licensed: request it from NIST at "
            "https://trec.nist.gov/data/reuters/reuters.html, then put rcv1.tar.xz or the daily YYYYMMDD.zip "
            "files in DOCVECS_DATA, or set data.path. data=reuters is a free corpus of the same kind."
        )

    def _topics_file(self) -> Path:
        return fetch("rcv1-v2.topics.qrels.gz", TOPICS_URL, TOPICS_SHA256)

    def _topics(self) -> pl.DataFrame:
        """The ids of version 2, in order, with their labels and split."""
        try:
            lines = gzip.decompress(self._topics_file().read_bytes())
            schema = {"labels": pl.String, "id": pl.Int64, "one": pl.Int8}
            table = pl.read_csv(lines, separator=" ", has_header=False, schema=pl.Schema(schema))
        except (OSError, EOFError, zlib.error, pl.exceptions.PolarsError) as error:
            raise damaged(self._topics_file(), str(error).splitlines()[0]) from error
        table = table.group_by("id").agg("labels").sort("id")
        is_test = pl.Series(np.random.default_rng(0).permutation(len(table)) < self.test_size)
        return table.with_columns(split=pl.when(is_test).then(pl.lit("test")).otherwise(pl.lit("train")))

    def read(self) -> Iterable[pl.DataFrame]:
        topics = self._topics()
        for frame in frames(self._articles()):
            articles = frame.select(pl.col("id").cast(pl.Int64), "text")
            yield articles.join(topics, "id", maintain_order="left")

    def _articles(self) -> Iterator[Record]:
        for path in self._archives():
            for name, content in (zip_files if path.suffix == ".zip" else tar_files)(path, _ARTICLE.search):
                try:
                    article = ElementTree.fromstring(content)
                except ElementTree.ParseError as error:
                    raise damaged(path, f"{name}: {error}") from error
                parts = [*article.iterfind("headline"), *article.iterfind("text/p")]
                text = "\n".join("".join(part.itertext()) for part in parts)
                yield Record(_ARTICLE.findall(name)[0], text, [], "")
