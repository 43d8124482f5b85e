"""Finding 64-bit keys among known ones, as fast for ten keys as for ten million.

A binary search, or a sort, is several times slower for each key.
"""

import numpy as np

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class KeyIndex:
    """Buckets of keys. The first key of a bucket, the one given earliest, is found in one step."""

    def __init__(self, keys: np.ndarray) -> None:
        self._bits = bits = (4 * len(keys) + 1).bit_length()
        self._keys = np.append(keys.view(np.uint64), np.uint64(0))  # position -1 is "none"
        buckets = _buckets(self._keys[:-1], bits)
        order = np.argsort(buckets, kind="stable")
        follows = np.diff(buckets[order], prepend=-1) == 0
        self._first = np.full(1 << bits, -1, np.int32)
        self._first[buckets[order[~follows]]] = order[~follows]
        self._next = np.full(len(self._keys), -1, np.int32)
        self._next[order[np.flatnonzero(follows) - 1]] = order[follows]

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The position of each key, or -1."""
        keys = keys.view(np.uint64)
        found = self._first.take(_buckets(keys, self._bits))
        wrong = np.flatnonzero((self._keys.take(found) != keys) & (found >= 0))
        while len(wrong):
            found[wrong] = candidates = self._next[found[wrong]]
            wrong = wrong[(self._keys[candidates] != keys[wrong]) & (candidates >= 0)]
        return found


def distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position of one example of each distinct key, and for each key, which of those examples it equals."""
    keys, positions = keys.view(np.uint64), np.arange(len(keys))
    equals = _last_in_bucket(keys, positions)
    wrong = np.flatnonzero(keys.take(equals) != keys)
    while len(wrong):  # each round settles one key of each bucket
        equals[wrong] = candidates = _last_in_bucket(_GOLDEN_RATIO * keys[wrong], wrong)
        wrong = wrong[keys[candidates] != keys[wrong]]
    examples = np.flatnonzero(equals == positions)
    positions[examples] = np.arange(len(examples))
    return examples, positions.take(equals)


def _last_in_bucket(keys: np.ndarray, positions: np.ndarray) -> np.ndarray:
    bits = max(len(keys).bit_length(), 8)
    buckets, table = _buckets(keys, bits), np.empty(1 << bits, np.int64)
    table[buckets] = positions
    return table.take(buckets)


def _buckets(keys: np.ndarray, bits: int) -> np.ndarray:
    return ((keys * _GOLDEN_RATIO) >> np.uint64(64 - bits)).view(np.int64)
