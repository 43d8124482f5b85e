"""Estimating the cosines of very many vectors from 68 bytes of each.

A sketch is a vector's distance from the centre of its block, and two bits for each of 256 random axes. A query is
rounded to -1, 0 or 1 on each axis, so that a product is a count of bits. Nothing is trained, so documents can come
and go.
"""

from dataclasses import dataclass

import numpy as np

from docvecs.index.collection import norms_of
from docvecs.inference.products import times, unit

AXES = 256
# Coordinates are about normal. In standard deviations, a document's is rounded to 0.5 or 1.5, or their negatives.
_QUERY_ZERO = 0.6  # a query's is rounded to 0 below this
_KEPT = {1: 0.8, 2: 0.88}  # the mean product of a coordinate with its rounding to this many bits


def random_axes(dim: int) -> np.ndarray:
    """As columns. Axes at right angles give better estimates than independent ones."""
    squares = np.random.default_rng(0).standard_normal((-(-AXES // dim), dim, min(dim, AXES)))
    return np.hstack(list(np.linalg.qr(squares).Q))[:, :AXES].astype("<f4")


@dataclass
class Sketches:
    centre: np.ndarray
    distances: np.ndarray
    bits: np.ndarray  # (2, AXES / 64, vectors): the signs of the coordinates, and of what rounding to 1 or -1 leaves

    @classmethod
    def of(cls, vectors: np.ndarray, axes: np.ndarray) -> "Sketches":
        offsets = unit(vectors)
        offsets -= (centre := offsets.mean(0))
        coordinates = _standardised(offsets @ axes)
        signs = coordinates > 0
        bits = np.stack([_packed(signs).T, _packed(signs == (abs(coordinates) > 1)).T])
        return cls(centre, norms_of(offsets), bits)

    @classmethod
    def from_bytes(cls, centre: bytes, distances: bytes, bits: bytes) -> "Sketches":
        laid_out = np.frombuffer(bits, "<u8").reshape(2, AXES // 64, -1)
        return cls(np.frombuffer(centre, "<f4"), np.frombuffer(distances, "<f4"), laid_out)

    @property
    def arrays(self) -> list[np.ndarray]:
        return [self.centre.astype("<f4"), self.distances.astype("<f4"), self.bits]


def estimate_cosines(blocks: list[Sketches], query: np.ndarray, axes: np.ndarray, depth: int) -> np.ndarray:
    """From the first `depth` bits of each coordinate."""
    offsets = query - np.array([block.centre for block in blocks])
    distances, coordinates = norms_of(offsets), _standardised(times(offsets, axes))
    used = abs(coordinates) > _QUERY_ZERO
    signs, masks = _packed(coordinates > 0), _packed(used)
    # A block's estimate for the product of the two offsets is the document's distance * step * (middle - differing).
    halves = 2 ** (depth - 1)
    steps = 2 * distances / np.maximum((abs(coordinates) * used).sum(1) * _KEPT[depth] * halves, 1e-9)
    middles = used.sum(1) * (2**depth - 1) / 2

    cosines, stop = np.empty(sum(len(block.distances) for block in blocks), np.float32), 0
    for at, block in enumerate(blocks):
        start, stop = stop, stop + len(block.distances)
        differing, scratch = np.zeros(stop - start, np.uint16), np.empty(stop - start, np.uint64)
        for plane in block.bits[:depth]:
            differing += differing
            for row, sign, mask in zip(plane, signs[at], masks[at], strict=True):
                differing += np.bitwise_count(np.bitwise_and(np.bitwise_xor(row, sign, scratch), mask, scratch))
        # Between unit vectors, the cosine is 1 less half of the squared distance.
        own = np.subtract(np.float32(middles[at]), differing, cosines[start:stop])
        own *= float(steps[at])
        own -= block.distances / 2
        own *= block.distances
        own += 1 - distances[at] ** 2 / 2
    return cosines


def _standardised(coordinates: np.ndarray) -> np.ndarray:
    return unit(coordinates) * AXES**0.5


def _packed(bits: np.ndarray) -> np.ndarray:
    return np.packbits(bits, axis=-1).view("<u8")
