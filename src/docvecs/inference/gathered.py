"""Products between documents and their own words' vectors, for encoders that iterate."""

from itertools import pairwise

import numpy as np

from docvecs.inference.products import times
from docvecs.text.key_index import distinct
from docvecs.text.rows import Rows, offsets_of

NUMBERS_AT_ONCE = 1 << 23  # of gathered vectors


class Gathered:
    """The vectors that rows name, gathered once into blocks of rows of about one length.

    A row's padding depends on its own length alone, so its products are rounded alike in any batch. What belongs to
    a row is a row of a matrix here, and what belongs to an entry is in the order of `rows.ids`.
    """

    times, larger = staticmethod(times), np.maximum

    def __init__(self, rows: Rows, vectors: np.ndarray, repeats: bool) -> None:
        self._rows, self._repeats, self._dim, self.shape = rows, repeats, vectors.shape[1], (len(rows),)
        bags, entries = _without_repeats(rows) if repeats else (rows, slice(None))
        step = np.maximum(1 << np.frexp(bags.lengths)[1].astype(np.int64) >> 2, 8)  # two sizes to a doubling
        sizes = -(-bags.lengths // step) * step
        self._order = np.argsort(sizes, kind="stable")
        self._back, sizes = self._order.argsort(), sizes[self._order]
        starts = offsets_of(sizes)
        places = bags.spread(starts[self._back] - bags.offsets[:-1]) + np.arange(len(bags.ids))
        ids = np.zeros(starts[-1], np.int64)
        ids[places] = bags.ids
        self._places, self._size, gathered = places[entries], len(ids), vectors.take(ids, 0)
        self._blocks = [
            (slice(first, last), part, gathered[part].reshape(last - first, -1, self._dim))
            for first, last in pairwise([*np.flatnonzero(np.diff(sizes, prepend=0)).tolist(), len(sizes)])
            for part in [slice(starts[first], starts[last])]
        ]

    def dots(self, queries: np.ndarray) -> np.ndarray:
        """For each entry, the dot product of its row's query and its vector."""
        columns, products = queries[self._order, :, None], np.empty(self._size, np.float32)
        for rows, entries, block in self._blocks:
            np.matmul(block, columns[rows], out=products[entries].reshape(len(block), -1, 1))
        return products.take(self._places)

    def pool(self, weights: np.ndarray) -> np.ndarray:
        """For each row, the weighted sum of its vectors."""
        if self._repeats:
            padded = np.bincount(self._places, weights, self._size).astype(np.float32)
        else:
            padded = np.zeros(self._size, np.float32)
            padded[self._places] = weights
        pooled = np.empty((len(self._order), 1, self._dim), np.float32)
        for rows, entries, block in self._blocks:
            np.matmul(padded[entries].reshape(len(block), 1, -1), block, out=pooled[rows])
        return pooled[self._back, 0]

    def entry_dot(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """For each row, the sum of the products of its entries' numbers."""
        return np.add.reduceat(left * right, self._rows.offsets[:-1])[:, None]

    def row_dot(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.vecdot(left, right)[:, None]

    def spread(self, per_row: np.ndarray) -> np.ndarray:
        return self._rows.spread(per_row[:, 0])


class GatheredAlone(Gathered):
    """The same for one short row, without the axis of rows: NumPy's scalars cost a tenth of its smallest arrays."""

    def __init__(self, rows: Rows, vectors: np.ndarray) -> None:
        self._vectors, self.shape = vectors.take(rows.ids, 0), ()  # type: ignore[assignment]

    def dots(self, queries: np.ndarray) -> np.ndarray:
        return self._vectors.dot(queries)

    def pool(self, weights: np.ndarray) -> np.ndarray:
        return weights.dot(self._vectors)

    times = entry_dot = row_dot = staticmethod(np.ndarray.dot)  # type: ignore[assignment]
    larger = max  # type: ignore[assignment]

    def spread(self, per_row: np.ndarray) -> np.ndarray:
        return per_row


def gathered(rows: Rows, vectors: np.ndarray, repeats: bool = False) -> Gathered:
    """No row may be empty. With `repeats`, a row may name a vector many times, and it is gathered once."""
    return GatheredAlone(rows, vectors) if len(rows) == 1 and len(rows.ids) < 256 else Gathered(rows, vectors, repeats)


def _without_repeats(rows: Rows) -> tuple[Rows, np.ndarray]:
    examples, entries = distinct(rows.owners.astype(np.int64) << 32 | rows.ids)
    return Rows(rows.ids[examples], examples.searchsorted(rows.offsets)), entries
