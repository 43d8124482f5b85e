"""The words of a collection that a query's word stands for: its inflections, and what a typo was meant to be.

Words are stored as they were written, and all of this happens at query time. So no language has to be named, and a
new release of the stemmer changes no index.
"""

import math
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from typing import Protocol

from Stemmer import Stemmer

from docvecs.threads import lazy

SAME_STEM, SAME_LETTERS = 0.8, 0.7  # how much another form counts, at most
FEWEST_SHARED, LONGEST = 4, 100  # letters
LEAST_SHARE = 0.5  # of the longer word's letters
MOST_FORMS = 16
LAST_CHARACTER = "\U0010ffff"


class Lexicon(Protocol):
    def starting(self, start: str) -> list[str]: ...

    def ending(self, end: str) -> list[str]: ...


class WordList:
    """A `Lexicon` in memory."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(words)

    @lazy
    def _backwards(self) -> list[str]:
        return sorted(word[::-1] for word in self._words)

    def starting(self, start: str) -> list[str]:
        return _starting(self._words, start)

    def ending(self, end: str) -> list[str]:
        return [word[::-1] for word in _starting(self._backwards, end[::-1])]


def _starting(words: list[str], start: str) -> list[str]:
    return words[bisect_left(words, start) : bisect_left(words, start + LAST_CHARACTER)]


def forms(word: str, lexicon: Lexicon) -> dict[str, float]:
    """How much each word counts as this one. A code has no other forms."""
    if not 3 <= len(word) <= LONGEST or not _is_letters(word):
        return {word: 1.0}
    fewest = max(min(FEWEST_SHARED, len(word)), math.ceil(LEAST_SHARE * len(word)))
    stemmer = Stemmer("english", 0)  # one cannot be shared between threads
    stem = stemmer.stemWord(word)
    root = word[: max(2, _shared(word, stem.rstrip("eiy")))]
    alike = lexicon.starting(word[: min(fewest, len(root))])

    start, found = word[:fewest], {}
    for other in alike:
        if other.startswith(root) and stemmer.stemWord(other) == stem:
            found[other] = SAME_STEM
        elif other.startswith(start) and len(other) * LEAST_SHARE <= len(word):
            found[other] = _likeness(word, other)
    # A compound ends in its main word. Arabic and Hebrew also join articles and prepositions to a word's front.
    joins_in_front = unicodedata.bidirectional(word[0]) in ("AL", "R")
    for other in lexicon.ending(word[-max(fewest, len(word) - 3) :] if joins_in_front else word):
        if other != word:
            found[other] = max(found.get(other, 0), _likeness(word[::-1], other[::-1]))
    found[word] = 1.0

    ranked = sorted(found.values(), reverse=True)
    floor = ranked[MOST_FORMS] if len(ranked) > MOST_FORMS else 0
    return {other: weight for other, weight in sorted(found.items()) if weight > floor or weight >= SAME_STEM}


def _likeness(word: str, other: str) -> float:
    share = _shared(word, other) / max(len(word), len(other))
    return SAME_LETTERS * share**3 if share >= LEAST_SHARE else 0


def respellings(word: str, lexicon: Lexicon) -> list[str]:
    """The words that are one slip away: a letter added, dropped, changed, or swapped with the next."""
    if not 4 <= len(word) <= LONGEST or not _is_letters(word):
        return []
    middle = len(word) // 2  # a slip leaves the letters before this one as they were, or else those after it
    near = {*lexicon.starting(word[:middle]), *lexicon.ending(word[middle + 1 :])}
    return sorted(other for other in near if abs(len(other) - len(word)) < 2 and _is_one_slip(word, other))


def _is_one_slip(word: str, other: str) -> bool:
    at = _shared(word, other)
    a, b = word[at:], other[at:]
    return a != b and (a[1:] in (b, b[1:]) or a == b[1:] or a[1::-1] + a[2:] == b)


def _shared(word: str, other: str) -> int:
    """The length of their common start."""
    at = min(len(word), len(other))
    while word[:at] != other[:at]:
        at -= 1
    return at


def _is_letters(word: str) -> bool:
    return word.isalpha() or all(unicodedata.category(char)[0] in "LM" for char in word)
