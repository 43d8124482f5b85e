"""all-MiniLM-L6-v2 as a peer. It is slow, so each text is encoded once, whichever tasks have it."""

import time

import numpy as np
import polars as pl

from benchmarks.runs import OUT
from docvecs.disk.atomic import atomic
from docvecs.disk.digests import key_of
from docvecs.models.sentence_model import SentenceModel

MINILM = SentenceModel("sentence-transformers/all-MiniLM-L6-v2")
TEXTS_AT_ONCE = 500


def minilm_rows(texts, folder):
    """Each text's `vector`, and the CPU `seconds` that it took. Those that `folder` lacks are added to it."""
    wanted = pl.DataFrame({"text": texts})
    folder.mkdir(parents=True, exist_ok=True)
    missing = wanted.unique()
    if any(folder.glob("*.parquet")):
        missing = missing.join(pl.read_parquet(folder / "*.parquet", columns=["text"]), "text", "anti")
    for part in missing.sort(pl.col("text").str.len_chars(), "text").iter_slices(TEXTS_AT_ONCE):
        some = part["text"].to_list()
        MINILM.encode(some[:1])  # so that loading it is not timed
        started = time.process_time()
        part = part.with_columns(vector=MINILM.encode(some), seconds=(time.process_time() - started) / len(some))
        with atomic(folder / f"{key_of(some)}.parquet") as draft:
            part.write_parquet(draft)
    known = pl.read_parquet(folder / "*.parquet").unique("text")
    return wanted.join(known, "text", "left", maintain_order="left")


def pretrained_vectors(task):
    """The gallery's and the queries' vectors, and the CPU seconds for the queries."""
    gallery, queries = (minilm_rows(task.texts(rows), OUT / "minilm") for rows in (task.gallery, task.queries))
    return np.array(gallery["vector"]), np.array(queries["vector"]), queries["seconds"].sum()
