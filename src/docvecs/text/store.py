"""The token store: a corpus as flat, memory-mapped ids, built by streaming."""

import json
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import chain, compress
from pathlib import Path
from typing import Any

import numpy as np

from docvecs.text.documents import Documents, Spelled
from docvecs.text.inputs import text_chunks, text_lists
from docvecs.text.numbering import Numbering
from docvecs.text.row_files import read_rows, write_rows
from docvecs.text.rows import Rows
from docvecs.text.splitting import numbered_words
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary, WordLimits
from docvecs.threads import map_ahead

Parts = Iterable[Iterable[Any]]  # of a corpus, each with its texts


def build_store(texts: Parts, tokenizer: Tokenizer, limits: WordLimits, counted: np.ndarray, folder: Path) -> None:
    """Tokenise once, choose the vocabulary from the documents that `counted` marks, and write the ids."""

    def choose(words: list[str], draft: Rows) -> Vocabulary:
        counts, docs = np.zeros(len(words), np.int64), np.zeros(len(words), np.int64)
        for bag in map_ahead(lambda part: part.counts, Documents(draft).take(np.flatnonzero(counted)).chunks()):
            np.add.at(counts, bag.ids, bag.values.astype(np.int64))
            np.add.at(docs, bag.ids, 1)
        return Vocabulary(limits.choose(words, counts, docs, int(counted.sum())), tokenizer)

    _build(texts, tokenizer, choose, folder)


def build_store_for(vocabulary: Vocabulary, texts: Parts, folder: Path) -> None:
    """Write the ids under a vocabulary that is already fixed."""
    _build(texts, vocabulary.tokenizer, lambda words, draft: vocabulary, folder)


def open_store(folder: Path) -> tuple[Vocabulary, Documents]:
    saved = json.loads((folder / "vocabulary.json").read_bytes())
    unknown = Spelled(read_rows(folder / "unknown"), cache(lambda: json.loads((folder / "unknown.json").read_bytes())))
    documents = Documents(read_rows(folder / "tokens"), read_rows(folder / "counts"), unknown=unknown)
    return Vocabulary(saved["words"], Tokenizer(saved["tokenizer"])), documents


def _build(texts: Parts, tokenizer: Tokenizer, choose: Callable[[list[str], Rows], Vocabulary], folder: Path) -> None:
    numbering, chunks = Numbering(), text_chunks(chain.from_iterable(map(text_lists, texts)))
    split = map_ahead(partial(_split, tokenizer), chunks)
    draft = write_rows((Rows(numbering(words).take(rows.ids), rows.offsets) for words, rows in split), folder / "draft")
    words = numbering.new_words
    vocabulary = choose(words, draft)
    ids = vocabulary.find(words)
    tokens = _write_renamed(draft, ids, folder / "tokens")
    _write_renamed(draft, np.where(ids < 0, np.cumsum(ids < 0) - 1, -1), folder / "unknown")
    write_rows(map_ahead(Rows.counted, tokens.chunks()), folder / "counts")
    (folder / "unknown.json").write_text(json.dumps(list(compress(words, ids < 0))))
    (folder / "vocabulary.json").write_text(json.dumps({"tokenizer": tokenizer.kind, "words": vocabulary.words}))
    del draft
    for path in folder.glob("draft.*"):
        path.unlink()


def _split(tokenizer: Tokenizer, texts: list[str]) -> tuple[list[str], Rows]:
    """As `Tokenizer.split`, but a word may be listed twice: all are numbered afterwards anyway."""
    listed: list[str] = []

    def append(words: list[str]) -> np.ndarray:
        listed.extend(words)
        return np.arange(len(listed) - len(words), len(listed), dtype=np.int32)

    return listed, numbered_words(texts, tokenizer.rules, append)


def _write_renamed(draft: Rows, ids: np.ndarray, stem: Path) -> Rows:
    return write_rows((chunk.renamed(ids.take(chunk.ids)) for chunk in draft.chunks()), stem)
