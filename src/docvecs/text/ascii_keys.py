"""The words of ASCII texts as 64-bit keys. A regex would spend most of its time making a string of each."""

import re

import numpy as np

from docvecs.text.rows import offsets_of

WORD = "[a-z0-9_]+"
# For each byte: itself in lower case, or a space if it is no part of a word.
_FOLDED = re.sub(rb"\W", b" ", bytes(range(256))).lower()
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def ascii_keys(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """A key for each `WORD` in lower case, and the offset at which each text's keys start."""
    folded = " ".join(["", *texts, " " * 8]).encode("ascii").translate(_FOLDED)
    in_word = np.frombuffer(folded, np.uint8) != ord(" ")
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    starts, lengths = edges[::2] + 1, edges[1::2] - edges[::2]
    eight_bytes = np.ndarray(len(folded) - 7, "<u8", folded, strides=(1,))  # from every place

    def blocks(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return eight_bytes[starts] & _FIRST_BYTES.take(lengths, mode="clip")

    keys = blocks(starts, lengths)  # a short word is its own key, and a longer one is hashed
    if len(long := np.flatnonzero(lengths > 8)):
        counts = (lengths[long] + 7) >> 3
        firsts, owners = offsets_of(counts)[:-1], long.repeat(counts)
        done = (np.arange(len(owners)) - firsts.repeat(counts)) << 3
        mixed = _mix(blocks(starts[owners] + done, lengths[owners] - done) ^ _mix(done.view(np.uint64) + 1))
        keys[long] = np.add.reduceat(mixed, firsts)
    text_starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    return keys, starts.searchsorted(text_starts, "right")


def _mix(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser."""
    values = (values ^ (values >> 30)) * 0xBF58476D1CE4E5B9
    values = (values ^ (values >> 27)) * 0x94D049BB133111EB
    return values ^ (values >> 31)
