"""Estimating the cosines of very many vectors from 100 bytes of each.

A sketch is a vector's distance from the centre of its block, and three bits for each of 256 random axes. A query is
rounded to -1, 0 or 1 on each axis, so that a product is a count of bits. Nothing is trained, so documents can come
and go.
"""

from dataclasses import dataclass

import numpy as np

from docvecs.index.collection import norms_of
from docvecs.inference.products import times, unit

AXES, DEPTH = 256, 3
# Coordinates are about normal. In standard deviations, a document's is rounded to _STEP * (±1 ± 1/2 ± 1/4).
_STEP = 1.15
_QUERY_ZERO = 0.6  # a query's is rounded to 0 below this
_KEPT = {1: 0.798, 2: 0.81, 3: 0.833}  # the mean product of a coordinate with this many terms of that sum
_SIGNS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], 1).astype(np.float32) * 2 - 1
REFINED = 0.008  # of the vectors


def random_axes(dim: int) -> np.ndarray:
    """As columns. Axes at right angles give better estimates than independent ones."""
    squares = np.random.default_rng(0).standard_normal((-(-AXES // dim), dim, min(dim, AXES)))
    return np.hstack(list(np.linalg.qr(squares).Q))[:, :AXES].astype("<f4")


@dataclass
class Sketches:
    centre: np.ndarray
    distances: np.ndarray
    bits: np.ndarray  # (DEPTH, AXES / 64, vectors): those signs

    @classmethod
    def of(cls, vectors: np.ndarray, axes: np.ndarray) -> "Sketches":
        offsets = unit(vectors)
        offsets -= (centre := offsets.mean(0))
        steps = _standardised(offsets @ axes) * (2 ** (DEPTH - 2) / _STEP) + 2 ** (DEPTH - 1)
        levels = steps.clip(0, 2**DEPTH - 1).astype(np.uint8)
        return cls(
            centre, norms_of(offsets), np.stack([_packed(levels & 1 << bit).T for bit in reversed(range(DEPTH))])
        )

    @classmethod
    def from_bytes(cls, centre: bytes, distances: bytes, bits: bytes) -> "Sketches":
        laid_out = np.frombuffer(bits, "<u8").reshape(DEPTH, AXES // 64, -1)
        return cls(np.frombuffer(centre, "<f4"), np.frombuffer(distances, "<f4"), laid_out)

    @property
    def arrays(self) -> list[np.ndarray]:
        return [self.centre.astype("<f4"), self.distances.astype("<f4"), self.bits]


def estimate_cosines(blocks: list[Sketches], query: np.ndarray, axes: np.ndarray, finely: bool) -> np.ndarray:
    """From one bit for each axis. Or `finely`: from two, and for the nearest vectors from all, with the exact query."""
    offsets = query - np.array([block.centre for block in blocks])
    distances, coordinates = norms_of(offsets), _standardised(times(offsets, axes))
    cosines = np.empty(sum(sizes := [len(block.distances) for block in blocks]), np.float32)
    parts = list(zip(blocks, coordinates, distances.tolist(), np.split(cosines, np.cumsum(sizes)[:-1]), strict=True))
    for block, own, distance, out in parts:
        _to_cosines(_rough_angles(block.bits[: 1 + finely], own, out), distance, block.distances)
    if finely:
        cut = np.quantile(cosines[:: 1 + len(cosines) // 20_000], 1 - REFINED)
        for block, own, distance, out in parts:
            near = np.flatnonzero(out >= cut)
            out[near] = _to_cosines(_fine_angles(block.bits.take(near, 2), own), distance, block.distances[near])
    return cosines


def _rough_angles(bits: np.ndarray, query: np.ndarray, out: np.ndarray) -> np.ndarray:
    """The cosines between the query's offset from the centre and the documents'."""
    used, depth = abs(query) > _QUERY_ZERO, len(bits)
    signs, masks = _packed(query > 0), _packed(used)
    differing, scratch = np.zeros(len(out), np.uint16), np.empty(len(out), np.uint64)
    for plane in bits:
        differing += differing
        for row, sign, mask in zip(plane, signs, masks, strict=True):
            differing += np.bitwise_count(np.bitwise_and(np.bitwise_xor(row, sign, scratch), mask, scratch))
    np.subtract(np.float32(used.sum() * (2**depth - 1) / 2), differing, out)
    out *= 4 / 2**depth / _KEPT[depth] / max(float(abs(query[used]).sum()), 1)
    return out


def _fine_angles(bits: np.ndarray, query: np.ndarray) -> np.ndarray:
    products = np.einsum("ab,vb->av", query.reshape(-1, 8), _SIGNS_OF_BYTES).ravel()  # for each byte, and its value
    values = bits.view(np.uint8).reshape(DEPTH, AXES // 64, -1, 8) + np.arange(0, AXES * 32, 256).reshape(-1, 1, 8)
    return 0.5 ** np.arange(DEPTH) @ np.einsum("pwdb->pd", products.take(values)) / (_KEPT[DEPTH] * AXES)


def _to_cosines(angles: np.ndarray, distance: float, distances: np.ndarray) -> np.ndarray:
    """In place, by the law of cosines. Between unit vectors, the cosine is 1 less half of the squared distance."""
    angles *= distance
    angles -= distances / 2
    angles *= distances
    angles += 1 - distance**2 / 2
    return angles


def _standardised(coordinates: np.ndarray) -> np.ndarray:
    return unit(coordinates) * AXES**0.5


def _packed(bits: np.ndarray) -> np.ndarray:
    return np.packbits(bits, axis=-1).view("<u8")
