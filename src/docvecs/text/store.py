"""The token store: a corpus as flat, memory-mapped ids, built by streaming."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from docvecs.text.documents import Documents
from docvecs.text.row_files import read_rows, write_rows
from docvecs.text.rows import Rows, spans
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary, WordLimits
from docvecs.threads import map_ahead

THREADS = min(pl.thread_pool_size(), 8)


def text_chunks(texts: pl.Series, size: int = 1 << 20) -> Iterator[pl.Series]:
    """Parts of about `size` bytes: enough of them to share between threads, each small enough for a cache."""
    return (texts[span] for span in spans(texts.str.len_bytes().fill_null(0).to_numpy() + 256, size))


def build_store(
    texts: Iterable[pl.Series], tokenizer: Tokenizer, limits: WordLimits, counted: np.ndarray, folder: Path
) -> None:
    """Tokenise once, choose the vocabulary from the documents that `counted` marks, and write the ids."""
    categories = pl.Categories.random()
    every_word = pl.Series(dtype=pl.Categorical(categories))  # while a series lives, so do its categories

    def provisional(chunk: pl.Series) -> Rows:
        words, offsets = tokenizer.split(chunk)
        return Rows(words.cast(every_word.dtype).to_physical().to_numpy().view(np.int32), offsets)

    draft = write_rows(map_ahead(provisional, _rechunk(texts), THREADS), folder / "draft")
    words = categories.to_series()
    counts, docs = np.zeros(len(words), np.int64), np.zeros(len(words), np.int64)
    parts = Documents(draft).take(np.flatnonzero(counted)).chunks()
    for bag in map_ahead(lambda part: part.counts, parts, THREADS):
        np.add.at(counts, bag.ids, bag.values.astype(np.int64))
        np.add.at(docs, bag.ids, 1)
    chosen = limits.choose(pl.DataFrame({"word": words, "count": counts, "docs": docs}), int(counted.sum()))
    vocabulary = Vocabulary(chosen, tokenizer)
    final_ids = vocabulary.find(words)
    _write((chunk.renamed(final_ids.take(chunk.ids)) for chunk in draft.chunks()), vocabulary, folder)
    del draft, parts
    for path in folder.glob("draft.*"):
        path.unlink()


def build_store_for(vocabulary: Vocabulary, texts: Iterable[pl.Series], folder: Path) -> None:
    """Write the ids under a vocabulary that is already fixed."""
    _write(map_ahead(vocabulary.tokens, _rechunk(texts), THREADS), vocabulary, folder)


def open_store(folder: Path) -> tuple[Vocabulary, Documents]:
    saved = json.loads((folder / "vocabulary.json").read_bytes())
    documents = Documents(read_rows(folder / "tokens"), read_rows(folder / "counts"))
    return Vocabulary(saved["words"], Tokenizer(saved["tokenizer"])), documents


def _rechunk(texts: Iterable[pl.Series]) -> Iterator[pl.Series]:
    return (chunk for series in texts for chunk in text_chunks(series))


def _write(chunks: Iterable[Rows], vocabulary: Vocabulary, folder: Path) -> None:
    tokens = write_rows(chunks, folder / "tokens")
    write_rows(map_ahead(Rows.counted, tokens.chunks(), THREADS), folder / "counts")
    saved = {"tokenizer": vocabulary.tokenizer.kind, "words": vocabulary.words}
    (folder / "vocabulary.json").write_text(json.dumps(saved))
