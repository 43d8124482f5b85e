"""Numbers for words."""

from itertools import repeat

import numpy as np


def look_up(words: list[str], numbers: dict[str, int]) -> np.ndarray:
    """The number of each word, or -1."""
    return np.fromiter(map(numbers.get, words, repeat(-1)), np.int32, len(words))


class Numbering:
    """Gives each word its number in `known`, or else the next that is free, counting from `first`."""

    def __init__(self, known: dict[str, int] | None = None, first: int = 0) -> None:
        self._known, self._first = known or {}, first
        self._new: dict[str, int] = {}

    @property
    def new_words(self) -> list[str]:
        return list(self._new)

    def __call__(self, words: list[str]) -> np.ndarray:
        if not self._known:
            return self._number(words)
        numbers = look_up(words, self._known)
        if len(missing := (numbers < 0).nonzero()[0]):
            numbers[missing] = self._number([words[at] for at in missing.tolist()])
        return numbers

    def _number(self, words: list[str]) -> np.ndarray:
        new = self._new
        return np.array([new.setdefault(word, len(new)) for word in words], np.int32) + self._first
