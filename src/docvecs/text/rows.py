"""Rows of ids of unequal lengths: token sequences, bags of words, and any other sparse matrix."""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from docvecs.threads import lazy


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def spans(sizes: np.ndarray, budget: int) -> Iterator[slice]:
    """Cut items into runs whose sizes add up to about `budget`. No item is split."""
    cuts = np.flatnonzero(np.diff(offsets_of(sizes)[:-1] // budget, prepend=-1))
    return (slice(start, stop) for start, stop in pairwise([*cuts.tolist(), len(sizes)]))


@dataclass(frozen=True)
class Rows:
    """Row `i` holds `ids[offsets[i] : offsets[i + 1]]`, each with its weight if there are weights."""

    ids: np.ndarray  # int32
    offsets: np.ndarray  # int64, from 0
    weights: np.ndarray | None = None  # float32

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @lazy
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    @lazy
    def owners(self) -> np.ndarray:
        """The row of each entry."""
        return self.spread(np.arange(len(self), dtype=np.int32))

    @property
    def values(self) -> np.ndarray:
        return np.ones(len(self.ids), np.float32) if self.weights is None else self.weights

    def spread(self, per_row: np.ndarray) -> np.ndarray:
        return per_row.repeat(self.lengths)

    def sums(self) -> np.ndarray:
        sums = np.zeros(len(self), np.float32)
        filled = self.lengths.nonzero()[0]
        sums[filled] = np.add.reduceat(self.values, self.offsets[filled])
        return sums

    def weighted(self, weights: np.ndarray) -> "Rows":
        return Rows(self.ids, self.offsets, weights.astype(np.float32, copy=False))

    def scaled(self, per_row: np.ndarray) -> "Rows":
        return self.weighted(self.values * self.spread(per_row.astype(np.float32)))

    def ranges(self, starts: np.ndarray, lengths: np.ndarray) -> "Rows":
        """New rows, each a range of this one's entries."""
        offsets = offsets_of(lengths)
        entries = np.repeat(starts - offsets[:-1], lengths)
        entries += np.arange(len(entries))
        return self._pick(entries, offsets)

    def take(self, rows: np.ndarray | slice) -> "Rows":
        if isinstance(rows, slice):
            offsets = self.offsets[rows.start : rows.stop + 1]
            return self._pick(slice(offsets[0], offsets[-1]), offsets - offsets[0])
        starts = self.offsets[rows]
        return self.ranges(starts, self.offsets[rows + 1] - starts)

    def apart(self) -> "Rows":
        """The same entries, each in a row of its own."""
        return Rows(self.ids, np.arange(len(self.ids) + 1), self.weights)

    def keep(self, mask: np.ndarray) -> "Rows":
        """The same rows with only some of their entries."""
        entries = mask.nonzero()[0]
        return self._pick(entries, entries.searchsorted(self.offsets))

    def _pick(self, entries: np.ndarray | slice, offsets: np.ndarray) -> "Rows":
        return Rows(self.ids[entries], offsets, None if self.weights is None else self.weights[entries])

    def normalised(self, power: int = 1) -> "Rows":
        """Each row divided by its L1 or L2 norm."""
        norms = self.weighted(self.values**power).sums() ** (1 / power)
        return self.scaled(1 / np.maximum(norms, 1e-12))

    def renamed(self, ids: np.ndarray) -> "Rows":
        """Give each entry a new id, and drop those whose new id is negative."""
        return Rows(ids, self.offsets, self.weights).keep(ids >= 0)

    def counted(self) -> "Rows":
        """Each row's distinct ids in ascending order, weighted by how often they occur."""
        return count_entries(self.owners, self.ids, len(self))

    def matrix(self, n_columns: int) -> Any:
        """The same as a SciPy CSR array."""
        from scipy.sparse import csr_array  # slow to import, and one text does not need it

        offsets = self.offsets.astype(np.int32) if len(self.ids) < 2**31 else self.offsets
        return csr_array((self.values, self.ids, offsets), shape=(len(self), n_columns))

    def windows(self, entries: np.ndarray, owners: np.ndarray, before: int, after: int = 0) -> "Rows":
        """A row for each of `entries`, with its neighbours. A window never crosses its row's ends."""
        places = entries[:, None] + np.array([*range(-before, 0), *range(1, after + 1)], np.int64)
        inside = (places >= self.offsets[owners, None]) & (places < self.offsets[owners + 1, None])
        return self._pick(places[inside], offsets_of(inside.sum(1)))

    def chunks(self, entries: int = 1 << 19) -> Iterator["Rows"]:
        for span in spans(self.lengths + 1, entries):
            yield self.take(span)
            self.release()

    def release(self) -> None:
        """Hand back the pages that have been read from mapped files. They are read again when needed."""
        for array in self.ids, self.weights:
            if isinstance(mapping := getattr(array, "base", None), mmap.mmap) and hasattr(mapping, "madvise"):
                mapping.madvise(mmap.MADV_DONTNEED)


def count_entries(owners: np.ndarray, ids: np.ndarray, n_rows: int) -> Rows:
    """Bags from (row, id) pairs in any order."""
    bits = int(ids.max(initial=0)).bit_length()
    kind: Any = np.int32 if n_rows << bits < 2**31 else np.int64  # short keys sort several times faster
    keys: np.ndarray = owners.astype(kind) << bits
    keys |= ids
    keys.sort()
    is_edge = np.empty(len(keys) + 1, bool)
    is_edge[0] = is_edge[-1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
    edges = is_edge.nonzero()[0]
    distinct = keys[edges[:-1]]
    offsets = distinct.searchsorted(np.arange(n_rows + 1, dtype=kind) << bits)
    distinct &= (1 << bits) - 1
    return Rows(distinct.astype(np.int32, copy=False), offsets, (edges[1:] - edges[:-1]).astype(np.float32))


def stack(parts: list[Rows]) -> Rows:
    return Rows(
        np.concatenate([part.ids for part in parts]),
        offsets_of(np.concatenate([part.lengths for part in parts])),
        np.concatenate([part.values for part in parts]),
    )
