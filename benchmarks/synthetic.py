"""A synthetic corpus of RCV1's shape, in RCV1's file format, from a seed. It says nothing of quality on real news."""

import gzip
import zipfile
from datetime import date, timedelta

import numpy as np
import polars as pl

from docvecs.data.cache import cache_root, cached

RCV1_DOCUMENTS, DOCUMENTS_A_DAY = 804_414, 2_204
N_WORDS, N_LABELS, WORDS_A_LABEL = 200_000, 103, 2_000
COMMON_WORDS = 100  # no label favours these
LABEL_SHARE, STORY_SHARE, STORY_WORDS = 0.2, 0.1, 6
ARTICLE = (
    '<?xml version="1.0" encoding="iso-8859-1" ?>\n<newsitem itemid="{}"><title>Synthetic</title>'
    "<headline>{}</headline>\n<text><p>{}</p></text></newsitem>"
)


def zipf(rng, n, size):
    """Ranks from 0, with chances of about 1 / (rank + 1)."""
    return ((n + 1) ** rng.random(size)).astype(np.int64) - 1


def days(n_documents, seed=0):
    """Frames of id, text and labels. A text mixes common words, its labels' words, and a few names of its own."""
    rng = np.random.default_rng(seed)
    syllables = [consonant + vowel for consonant in "bcdfghjklmnprstvz" for vowel in "aeiou"]
    digits = np.unravel_index(np.arange(N_WORDS), [len(syllables)] * 3)
    words = pl.Series(["".join(syllables[d] for d in word if d) or "an" for word in zip(*digits, strict=True)])
    words += pl.Series(np.where(np.min(digits[1:], 0) == 0, np.arange(N_WORDS).astype(str), ""))  # keeps all distinct
    parents = np.concatenate([np.arange(4), rng.integers(4, size=55), rng.integers(4, 59, size=44)])
    popularity = rng.permutation(np.arange(4, N_LABELS))
    favourites = COMMON_WORDS + rng.integers(20_000, size=(N_LABELS, WORDS_A_LABEL))
    for first in range(0, n_documents, DOCUMENTS_A_DAY):
        size = min(DOCUMENTS_A_DAY, n_documents - first)
        topics = popularity[zipf(rng, len(popularity), (size, 2))]
        topics[:, 1] = np.where(rng.random(size) < 0.4, topics[:, 1], topics[:, 0])
        labels = np.hstack([topics, parents[topics], parents[parents[topics]]])
        owners = np.repeat(np.arange(size), 10 + rng.lognormal(5, 0.7, size).astype(int))
        n, kinds = len(owners), rng.random(len(owners))
        of_label = favourites[labels[owners, rng.integers(6, size=n)], zipf(rng, WORDS_A_LABEL, n)]
        names = COMMON_WORDS + zipf(rng, N_WORDS - COMMON_WORDS, (size, STORY_WORDS))
        of_story = names[owners, zipf(rng, STORY_WORDS, n)]
        ids = np.select([kinds < LABEL_SHARE, kinds > 1 - STORY_SHARE], [of_label, of_story], zipf(rng, N_WORDS, n))
        texts = pl.DataFrame({"id": first + owners + 1, "text": words.gather(ids)}).set_sorted("id")
        texts = texts.group_by("id", maintain_order=True).agg(pl.col("text").str.join(" "))
        yield texts.with_columns(labels=pl.Series([[f"T{label}" for label in sorted({*row})] for row in labels]))


def rcv1_folder(n_documents):
    """A folder for DOCVECS_DATA, written once."""

    def write(folder):
        with gzip.open(folder / "rcv1-v2.topics.qrels.gz", "wt") as topics:
            for day, frame in enumerate(days(n_documents)):
                name = folder / f"{date(1996, 8, 20) + timedelta(day):%Y%m%d}.zip"
                with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    for number, text, labels in frame.iter_rows():
                        archive.writestr(f"{number}newsML.xml", ARTICLE.format(number, *text.split(" ", 1)))
                        topics.writelines(f"{label} {number} 1\n" for label in labels)

    return cached(f"synthetic-{n_documents}", [cache_root()], write)
