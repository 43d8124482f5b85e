"""Numbers for words."""

from collections import defaultdict
from itertools import count, repeat

import numpy as np


def look_up(words: list[str], numbers: dict[str, int]) -> np.ndarray:
    """The number of each word, or -1."""
    return np.fromiter(map(numbers.get, words, repeat(-1)), np.int32, len(words))


class Numbering:
    """Gives each word its number in `known`, or else the next that is free, counting from `first`."""

    def __init__(self, known: dict[str, int] | None = None, first: int = 0) -> None:
        self._known = known
        self._new: dict[str, int] = defaultdict(count(first).__next__)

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
        return np.fromiter(map(self._new.__getitem__, words), np.int32, len(words))
