"""20 Newsgroups, collected by Ken Lang, in Jason Rennie's split by date."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl
from sklearn.datasets._twenty_newsgroups import (
    strip_newsgroup_footer,
    strip_newsgroup_header,
    strip_newsgroup_quoting,
)

from docvecs.data.archives import fetch, tar_files
from docvecs.data.corpus import Corpus, Record, frames

URL = "https://ndownloader.figshare.com/files/5975967"
MIRRORS = [
    "https://people.csail.mit.edu/jrennie/20Newsgroups/20news-bydate.tar.gz",
    "http://qwone.com/~jason/20Newsgroups/20news-bydate.tar.gz",  # the checksum makes plain HTTP safe
]
SHA256 = "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610"
PASSAGE_WORDS = 20
_POST = re.compile(r"20news-bydate-(train|test)/([^/]+)/(\d+)$")


def archive() -> Path:
    return fetch("20news-bydate.tar.gz", URL, SHA256, MIRRORS)


def posts() -> list[Record]:
    """Whole posts, sorted, so that the order does not depend on how the archive was packed."""
    records = []
    for name, content in tar_files(archive(), _POST.search):
        ((split, group, number),) = _POST.findall(name)
        records.append(Record(f"{split}/{group}/{number}", content.decode("latin-1"), [group], split))
    return sorted(records, key=lambda post: (post.split == "test", post.id))


def subject(post: str) -> str:
    found = re.search(r"^Subject:(.*)", post, re.MULTILINE)
    return found[1].strip() if found else ""


def without_metadata(post: str) -> str:
    # scikit-learn's rules define this version of the corpus.
    return strip_newsgroup_quoting(strip_newsgroup_footer(strip_newsgroup_header(post)))


def _passages(whole: list[Record], number: int) -> list[str]:
    """The opening words of some training posts."""
    training = [post.text for post in whole if post.split == "train"]
    random.Random(0).shuffle(training)
    openings = (without_metadata(text).split()[:PASSAGE_WORDS] for text in training)
    return list(islice((" ".join(words) for words in openings if len(words) == PASSAGE_WORDS), number))


@dataclass(eq=False, kw_only=True)
class Newsgroups(Corpus):
    metadata: bool  # keep headers, footers and quotes
    shuffle_words: bool  # destroy word order, to see what a model owes to it
    boilerplate: int | None  # end each post with one of this many passages, whatever its group

    is_public = True

    def sources(self) -> list[Path]:
        return [archive()]

    def read(self) -> Iterable[pl.DataFrame]:
        return frames(self._records())

    def _records(self) -> Iterator[Record]:
        rng, whole = random.Random(0), posts()
        passages = _passages(whole, self.boilerplate) if self.boilerplate else []
        for post in whole:
            text = post.text if self.metadata else without_metadata(post.text)
            if passages:
                text += f"\n{rng.choice(passages)}"
            if self.shuffle_words:
                rng.shuffle(words := re.findall(r"\w+", text))
                text = " ".join(words)
            yield post._replace(text=text)
