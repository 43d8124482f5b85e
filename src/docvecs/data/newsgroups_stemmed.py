"""An approximation of Ana Cardoso-Cachopo's stemmed 20 Newsgroups, which the MLDV paper uses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from Stemmer import Stemmer

from docvecs.data.cachopo import MIN_TOKENS
from docvecs.data.corpus import Corpus, Record, frames
from docvecs.data.newsgroups import archive, posts, subject
from docvecs.data.stop_words import stop_list, stop_words


@dataclass(eq=False, kw_only=True)
class StemmedNewsgroups(Corpus):
    is_public = True

    def sources(self) -> list[Path]:
        return [archive(), stop_list()]

    def read(self) -> Iterable[pl.DataFrame]:
        return frames(self._records())

    def _records(self) -> Iterator[Record]:
        stop, stemmer = stop_words(), Stemmer("porter")
        for post in posts():
            text = subject(post.text) + "\n" + post.text.partition("\n\n")[2]
            words = [word for word in re.findall("[a-z]{3,}", text.lower()) if word not in stop]
            if len(words) >= MIN_TOKENS:
                yield post._replace(text=" ".join(stemmer.stemWords(words)))
