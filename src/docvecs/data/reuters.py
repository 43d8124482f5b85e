"""Reuters-21578 (David Lewis), in the ModApte split, on the 90 topics that both splits have."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from docvecs.data.archives import fetch, tar_files
from docvecs.data.corpus import Corpus, Record, frames

URL = "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz"
SHA256 = "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30"
# The files are SGML that XML parsers refuse, but their layout is fixed.
_ARTICLE = re.compile(
    r'<REUTERS TOPICS="YES" LEWISSPLIT="(TRAIN|TEST)"[^>]*NEWID="(\d+)">'
    r".*?<TOPICS>(.*?)</TOPICS>.*?<TEXT[^>]*>(.*?)</TEXT>",
    re.DOTALL,
)


@dataclass(eq=False, kw_only=True)
class Reuters(Corpus):
    is_public = True

    def sources(self) -> list[Path]:
        return [fetch("reuters21578.tar.gz", URL, SHA256)]

    def read(self) -> Iterable[pl.DataFrame]:
        articles = sorted(self._articles(), key=lambda article: int(article.id))
        train, test = (
            {label for article in articles if article.split == split for label in article.labels}
            for split in ("train", "test")
        )
        shared = train & test
        narrowed = (article._replace(labels=sorted(shared.intersection(article.labels))) for article in articles)
        return frames(article for article in narrowed if article.labels)

    def _articles(self) -> Iterator[Record]:
        for _, content in tar_files(self.sources()[0], lambda name: name.endswith(".sgm")):
            for split, number, topics, markup in _ARTICLE.findall(content.decode("latin-1")):
                parts = re.findall(r"<(?:TITLE|BODY)>([^<]*)", markup) or [markup]
                text = html.unescape("\n".join(parts)).strip()
                yield Record(number, text, re.findall("<D>(.*?)</D>", topics), split.lower())
