"""Runs of neighbouring words as features.

A phrase is a word or a shorter phrase, and the word after it. Its key holds those two ids, and its own id is its
place among the keys, counted on from the last word's.
"""

import numpy as np

from docvecs.text.key_index import KeyIndex
from docvecs.text.rows import Rows, count_entries


def common_phrases(tokens: Rows, n_words: int, longest: int, limit: int, min_count: int) -> np.ndarray:
    """The keys of the commonest phrases, with at most `limit` of each length."""
    phrases, ends, ids = np.zeros(0, np.int64), np.arange(len(tokens.ids), dtype=np.int32), tokens.ids
    goes_on = _goes_on(tokens.owners)
    for length in range(2, longest + 1):
        ends, keys = _extended(tokens.ids, goes_on, ends, ids)
        distinct, counts = np.unique(keys, return_counts=True)
        distinct, counts = distinct[counts >= min_count], counts[counts >= min_count]
        phrases = np.append(phrases, distinct[np.argsort(-counts, kind="stable")[:limit]])
        if length < longest:
            ends, ids = _known(ends, keys, KeyIndex(phrases), n_words)
    return phrases


def count_with_phrases(
    words: np.ndarray, parts: np.ndarray, n_parts: int, phrases: KeyIndex, n_words: int, longest: int
) -> Rows:
    """A bag of words and phrases for each part, given the part of each word. No phrase spans two parts."""
    levels, goes_on = [(np.arange(len(words)), words)], _goes_on(parts)
    for _ in range(longest - 1):
        levels.append(_known(*_extended(words, goes_on, *levels[-1]), phrases, n_words))
    ends, ids = (np.concatenate(column) for column in zip(*levels, strict=True))
    return count_entries(parts[ends], ids, n_parts)


def _goes_on(parts: np.ndarray) -> np.ndarray:
    return np.diff(parts, append=-1) == 0


def _extended(
    words: np.ndarray, goes_on: np.ndarray, ends: np.ndarray, ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For the features `ids` that end at `ends`: where each ends with the next word added, and its key then."""
    kept = goes_on[ends]
    ends, keys = ends[kept] + 1, ids[kept].astype(np.int64) << 32
    keys |= words[ends]
    return ends, keys


def _known(ends: np.ndarray, keys: np.ndarray, phrases: KeyIndex, n_words: int) -> tuple[np.ndarray, np.ndarray]:
    found = phrases.find(keys)
    known = found >= 0
    return ends[known], found[known] + n_words
