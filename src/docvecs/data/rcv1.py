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
_DAY = "[0-9]" * 8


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
        if place and (found := sorted(place.glob("rcv1.tar.xz")) or sorted(place.rglob(f"{_DAY}.zip"))):
            return found
        if place and (found := sorted(place.rglob(f"{_DAY}/*newsML.xml"))):
            return found
        raise DocvecsError(
            f"Found no copy of RCV1{f' in {place}' if place else ''}. It is licensed: request it from NIST at "
            "https://trec.nist.gov/data/reuters/reuters.html, then put rcv1.tar.xz, the daily YYYYMMDD.zip "
            "files or the unpacked rcv1 folder in DOCVECS_DATA, or set data.path. "
            "data=reuters is a free corpus of the same kind."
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
        topics, seen = self._topics(), set[int]()
        for frame in frames(self._articles()):
            articles = frame.select(pl.col("id").cast(pl.Int64), "text")
            seen.update(articles["id"])
            yield articles.join(topics, "id", maintain_order="left")
        if missing := sorted(set(topics["id"]) - seen):
            raise DocvecsError(
                f"This copy of RCV1 lacks {len(missing):,} of the {len(topics):,} articles of version 2, such as "
                f"{missing[0]}newsML.xml, so its scores would compare with no others. Copy all of it again."
            )

    def _articles(self) -> Iterator[Record]:
        for path in self._archives():
            unpack = zip_files if path.suffix == ".zip" else tar_files
            files = [(path.name, path.read_bytes())] if _ARTICLE.search(path.name) else unpack(path, _ARTICLE.search)
            for name, content in files:
                try:
                    article = ElementTree.fromstring(content)
                except ElementTree.ParseError as error:
                    raise damaged(path, f"{name}: {error}") from error
                parts = [*article.iterfind("headline"), *article.iterfind("text/p")]
                text = "\n".join("".join(part.itertext()) for part in parts)
                yield Record(_ARTICLE.findall(name)[0], text, [], "")
