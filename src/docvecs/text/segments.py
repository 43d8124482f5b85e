"""Texts cut into segments with 64-bit keys. A regex would spend most of its time making a string of each."""

from dataclasses import dataclass

import numpy as np

from docvecs.text.rows import Rows, offsets_of

SPACE = ord(" ")
_UNUSED_BYTES = ~np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)  # UTF-8 has no byte 0xFF


@dataclass(frozen=True)
class Segments:
    """Stretches of UTF-8. Those of text `i` are numbered from `offsets[i]` up to `offsets[i + 1]`."""

    data: np.ndarray  # uint8
    starts: np.ndarray
    stops: np.ndarray
    offsets: np.ndarray

    def keys(self) -> np.ndarray:
        """Equal for equal segments. A short segment is its own key, and a longer one is hashed."""
        eight_bytes = np.ndarray(len(self.data) - 7, "<u8", self.data, strides=(1,))  # from every place

        def blocks(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
            return eight_bytes[starts] | _UNUSED_BYTES.take(lengths, mode="clip")

        starts, lengths = self.starts, self.stops - self.starts
        keys = blocks(starts, lengths)
        if len(long := np.flatnonzero(lengths > 8)):
            counts = (lengths[long] + 7) >> 3
            firsts, owners = offsets_of(counts)[:-1], long.repeat(counts)
            done = (np.arange(len(owners)) - firsts.repeat(counts)) << 3
            mixed = _mix(blocks(starts[owners] + done, lengths[owners] - done) ^ _mix(done.view(np.uint64) + 1))
            keys[long] = np.add.reduceat(mixed, firsts)
        return keys

    def text(self, chosen: np.ndarray) -> str:
        """These segments, each with a space after it."""
        starts = self.starts[chosen]
        picked = Rows(self.data, self.offsets).ranges(starts, self.stops[chosen] + 1 - starts)
        picked.ids[picked.offsets[1:] - 1] = SPACE
        return picked.ids.tobytes().decode()


def joined(texts: list[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """The texts with spaces around them, and where the space before each is."""
    data = np.frombuffer(bytearray(b" ").join([b"", *texts, b" " * 8]), np.uint8)
    return data, offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)


def cut(data: np.ndarray, bounds: np.ndarray, before: np.ndarray | None = None) -> Segments:
    """What `joined` gave, cut at its spaces and `before` these places."""
    filled = data != SPACE
    if before is None or not len(before):
        edges = np.flatnonzero(filled[1:] != filled[:-1])
        starts, stops = edges[::2] + 1, edges[1::2] + 1
    else:
        goes_on = filled[1:] & filled[:-1]
        goes_on[before - 1] = False
        starts, stops = np.flatnonzero(filled[1:] > goes_on) + 1, np.flatnonzero(filled[:-1] > goes_on) + 1
    return Segments(data, starts, stops, starts.searchsorted(bounds, "right"))


def _mix(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser."""
    values = (values ^ (values >> 30)) * 0xBF58476D1CE4E5B9
    values = (values ^ (values >> 27)) * 0x94D049BB133111EB
    return values ^ (values >> 31)
