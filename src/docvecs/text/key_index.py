"""Finding 64-bit keys among known ones, as fast for ten keys as for ten million.

A polars `Enum` costs milliseconds a call, and a binary search is several times slower for each key.
"""

import numpy as np

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class KeyIndex:
    """Buckets of keys. The first key of a bucket, the one given earliest, is found in one step."""

    def __init__(self, keys: np.ndarray) -> None:
        bits = (4 * len(keys) + 1).bit_length()
        self._shift = np.uint64(64 - bits)
        self._keys = np.append(keys.view(np.uint64), np.uint64(0))  # position -1 is "none"
        buckets = self._bucket(self._keys[:-1])
        order = np.argsort(buckets, kind="stable")
        follows = np.diff(buckets[order], prepend=-1) == 0
        self._first = np.full(1 << bits, -1, np.int32)
        self._first[buckets[order[~follows]]] = order[~follows]
        self._next = np.full(len(self._keys), -1, np.int32)
        self._next[order[np.flatnonzero(follows) - 1]] = order[follows]

    def _bucket(self, keys: np.ndarray) -> np.ndarray:
        return ((keys * _GOLDEN_RATIO) >> self._shift).view(np.int64)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The position of each key, or -1."""
        keys = keys.view(np.uint64)
        found = self._first.take(self._bucket(keys))
        wrong = np.flatnonzero((self._keys.take(found) != keys) & (found >= 0))
        while len(wrong):
            found[wrong] = candidates = self._next[found[wrong]]
            wrong = wrong[(self._keys[candidates] != keys[wrong]) & (candidates >= 0)]
        return found
