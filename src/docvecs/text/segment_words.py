"""The words of distinct segments. The rules cost microseconds a segment, so a table of characters does most."""

import sys
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain
from typing import TypeVar

import numpy as np

from docvecs.text.rows import Rows, offsets_of
from docvecs.text.rules import Rules
from docvecs.text.segments import SPACE

REMEMBERED_SEGMENTS, LONGEST_REMEMBERED = 1 << 17, 40
_UNSEEN, _HARD = 0, 1  # in the table, where any other number is the code point that a character becomes

Result = TypeVar("Result")


def segment_words(segments: str, rules: Rules) -> tuple[list[str], np.ndarray, np.ndarray]:
    """For segments that each end with a space: their words, and the first place and the number of each one's."""
    codes = np.frombuffer(segments.encode("utf-32-le"), "<u4")
    characters = Rows(_translated(codes, rules), np.append(0, np.flatnonzero(codes == SPACE) + 1))
    filled = np.concatenate([[False], characters.ids != SPACE, [False]])
    alone = filled[1:-1] > (filled[:-2] | filled[2:])  # one letter is no word to some rules
    is_hard = characters.keep((characters.ids == _HARD) | alone).lengths > 0
    blanked = characters.spread(is_hard)
    characters.ids[blanked], filled[1:-1][blanked] = SPACE, False

    words = characters.ids.tobytes().decode("utf-32-le").split()
    places = np.flatnonzero(filled[1:] > filled[:-1]).searchsorted(characters.offsets)
    firsts, lengths = places[:-1], np.diff(places)
    lists = applied(rules.words, codes[blanked].tobytes().decode("utf-32-le").split(" ")[:-1])
    lengths[is_hard] = list(map(len, lists))
    firsts[is_hard] = offsets_of(lengths[is_hard])[:-1] + len(words)
    words += chain.from_iterable(lists)
    return words, firsts, lengths


def _translated(codes: np.ndarray, rules: Rules) -> np.ndarray:
    table = _table(rules)
    if not (translated := table.take(codes)).all():
        for code in np.unique(codes[translated == _UNSEEN]).tolist():
            table[code] = _translation(chr(code), rules)
        return table.take(codes)
    return translated


@cache
def _table(rules: Rules) -> np.ndarray:
    return np.zeros(sys.maxunicode + 1, "<u4")


def _translation(character: str, rules: Rules) -> int:
    """A letter or a space, if that is what the rules make of the character wherever it stands."""
    if rules.contextual.match(character) or rules.contextual.search(rules.normalised(character)):
        return _HARD
    words = rules.words(f"aa{character}aa {character}{character}")
    if words == ["aa", "aa"]:
        return SPACE
    letter = words[-1][0]
    return ord(letter) if words == [f"aa{letter}aa", letter * 2] and letter.isprintable() else _HARD


def applied(rule: Callable[[str], Result], segments: list[str]) -> list[Result]:
    """The rule's result for each segment. Those for the latest short ones are remembered."""
    remembering = _remembering(rule)
    return [remembering(segment) if len(segment) <= LONGEST_REMEMBERED else rule(segment) for segment in segments]


@cache
def _remembering(rule: Callable[[str], Result]) -> Callable[[str], Result]:
    return lru_cache(REMEMBERED_SEGMENTS)(rule)
