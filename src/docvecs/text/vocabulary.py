"""The words that a model knows."""

from dataclasses import dataclass

import numpy as np

from docvecs.errors import DocvecsError
from docvecs.text.documents import Documents, Spelled
from docvecs.text.key_index import KeyIndex
from docvecs.text.numbering import Numbering, look_up
from docvecs.text.rows import Rows
from docvecs.text.segments import cut, joined
from docvecs.text.splitting import numbered_words
from docvecs.text.tokenizer import Tokenizer
from docvecs.threads import lazy


class Vocabulary:
    """Turns texts into ids: a word's id is its place in `words`."""

    def __init__(self, words: list[str], tokenizer: Tokenizer) -> None:
        self.words, self.tokenizer = words, tokenizer

    @lazy
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self)), strict=True))

    @lazy
    def _plain(self) -> tuple[KeyIndex, np.ndarray]:
        """The keys of the words that are whole segments as they stand, and their ids, followed by -1."""
        words = list(filter(self.tokenizer.rules.plain.fullmatch, self.words))
        keys = cut(*joined(list(map(str.encode, words)))).keys()
        return KeyIndex(keys), np.append(self.find(words), np.int32(-1))

    def __reduce__(self) -> tuple[type, tuple[list[str], Tokenizer]]:
        return Vocabulary, (self.words, self.tokenizer)  # without the indexes

    def __len__(self) -> int:
        return len(self.words)

    def find(self, words: list[str]) -> np.ndarray:
        """The id of each word, or -1."""
        return look_up(words, self._ids)

    def _find_keys(self, keys: np.ndarray) -> np.ndarray:
        index, ids = self._plain
        return ids.take(index.find(keys))

    def tokens(self, texts: list[str]) -> Rows:
        """The known words of each text, in order."""
        words = numbered_words(texts, self.tokenizer.rules, self.find, self._find_keys)
        return words.keep(words.ids >= 0)

    def all_tokens(self, texts: list[str]) -> tuple[list[str], Rows]:
        """The distinct unknown words, and all the words of each text. The unknown ones' ids follow the known."""
        numbering = Numbering(self._ids, len(self))
        words = numbered_words(texts, self.tokenizer.rules, numbering, self._find_keys)
        return numbering.new_words, words

    def documents(self, texts: list[str]) -> Documents:
        """With their unknown words."""
        spellings, words = self.all_tokens(texts)
        unknown = Spelled(words.renamed(words.ids - len(self)), lambda: spellings)
        return Documents(words.keep(words.ids < len(self)), unknown=unknown)


@dataclass(frozen=True)
class WordLimits:
    """Which words of a corpus enter its vocabulary."""

    max_words: int | None
    min_docs: int | None
    min_count: int

    def choose(self, words: list[str], counts: np.ndarray, docs: np.ndarray, n_docs: int) -> list[str]:
        """Given how often and in how many documents each occurs: the commonest first, ties in alphabetical order."""
        # A small corpus has too few words to spare its rare ones.
        min_docs = self.min_docs or (1 if n_docs < 2_000 else 2)
        kept = np.flatnonzero((docs >= min_docs) & (counts >= self.min_count))
        if not counts.any():
            raise DocvecsError(f"None of the {n_docs:,} training texts has a word. Check the input's text.")
        if not len(kept):
            raise DocvecsError(
                f"No word is in {min_docs} or more of the {n_docs:,} training texts and occurs "
                f"{self.min_count} or more times. Lower data.min_docs or data.min_count."
            )
        alphabetical = np.array(sorted(kept.tolist(), key=words.__getitem__))
        chosen = alphabetical[np.argsort(-counts[alphabetical], kind="stable")[: self.max_words]]
        return [words[at] for at in chosen.tolist()]
