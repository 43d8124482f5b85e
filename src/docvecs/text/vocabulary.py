"""The words that a model knows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.text.ascii_keys import WORD, ascii_keys
from docvecs.text.key_index import KeyIndex
from docvecs.text.rows import Rows, stack
from docvecs.text.tokenizer import Tokenizer


class Vocabulary:
    """Turns texts into ids: a word's id is its place in `words`, and unknown words are dropped."""

    def __init__(self, words: list[str], tokenizer: Tokenizer) -> None:
        self.words, self.tokenizer = words, tokenizer

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(pl.Series(self.words, dtype=pl.String).hash().to_numpy())

    @cached_property
    def _ascii_index(self) -> tuple[KeyIndex, np.ndarray]:
        """The keys of the words that an ASCII text can hold, and their ids, followed by -1."""
        words = pl.Series(self.words, dtype=pl.String)
        ids = words.str.contains(f"^{WORD}$").arg_true()
        keys, _ = ascii_keys(words.gather(ids).to_list())
        return KeyIndex(keys), np.append(ids.to_numpy(), -1).astype(np.int32)

    def __reduce__(self) -> tuple[type, tuple[list[str], Tokenizer]]:
        # polars' hashes may change between its versions, so they are never stored.
        return Vocabulary, (self.words, self.tokenizer)

    def __len__(self) -> int:
        return len(self.words)

    def find(self, words: pl.Series) -> np.ndarray:
        """The id of each word, or -1."""
        return self._index.find(words.hash().to_numpy())

    def tokens(self, texts: pl.Series) -> Rows:
        if not self.tokenizer.splits_ascii_plainly:
            return self._any_tokens(texts)
        strings = [text or "" for text in texts.to_list()]
        is_ascii = np.fromiter(map(str.isascii, strings), bool, len(strings))
        if is_ascii.all():
            return self._ascii_tokens(strings)
        if not is_ascii.any():
            return self._any_tokens(texts)
        others = self._any_tokens(texts.gather(np.flatnonzero(~is_ascii)))
        both = stack([others, self._ascii_tokens(list(compress(strings, is_ascii)))])
        return Rows(both.ids, both.offsets).take(is_ascii.argsort(kind="stable").argsort())

    def _any_tokens(self, texts: pl.Series) -> Rows:
        words, offsets = self.tokenizer.split(texts)
        return _known(self.find(words), offsets)

    def _ascii_tokens(self, texts: list[str]) -> Rows:
        (keys, offsets), (index, ids) = ascii_keys(texts), self._ascii_index
        return _known(ids.take(index.find(keys)), offsets)


def _known(ids: np.ndarray, offsets: np.ndarray) -> Rows:
    return Rows(ids, offsets).keep(ids >= 0)


@dataclass(frozen=True)
class WordLimits:
    """Which words of a corpus enter its vocabulary."""

    max_words: int | None
    min_docs: int | None
    min_count: int

    def choose(self, table: pl.DataFrame, n_docs: int) -> list[str]:
        """From the columns word, count and docs: the commonest first, and ties in alphabetical order."""
        # A small corpus has too few words to spare its rare ones.
        min_docs = self.min_docs or (1 if n_docs < 2_000 else 2)
        kept = table.filter(pl.col("docs") >= min_docs, pl.col("count") >= self.min_count)
        if kept.is_empty() and not table["count"].sum():
            raise DocvecsError(f"None of the {n_docs:,} training texts has a word. Check the input's text.")
        if kept.is_empty():
            raise DocvecsError(
                f"No word is in {min_docs} or more of the {n_docs:,} training texts and occurs "
                f"{self.min_count} or more times. Lower data.min_docs or data.min_count."
            )
        return kept.sort("count", "word", descending=[True, False])["word"][: self.max_words].to_list()
