"""Cutting words into the pieces of a pretrained table: from the left, and always the longest piece that fits."""

from dataclasses import dataclass

import numpy as np

from docvecs.text.rows import Rows, offsets_of

WIDTH = 24  # bytes; a piece must be shorter
LONGEST_WORD = 30  # characters; the rest is a code or a blob, whose many pieces would drown a text
_KEY = f"S{WIDTH}"


@dataclass(frozen=True)
class Pieces:
    """A piece that starts a word starts with a space.

    In alphabetical order, the texts that begin with a piece lie in one range, and these ranges nest. So a binary
    search among their ends finds the longest piece at one place in every word at once.
    """

    ends: np.ndarray  # (ranges, WIDTH) bytes, in order
    longest: np.ndarray  # (ranges, 2): from each end on, the longest piece or -1, and the bytes to move on by

    @classmethod
    def of(cls, pieces: list[str]) -> "Pieces":
        """A piece's id is its place in the list."""
        spelt = [piece.encode() for piece in pieces]
        # UTF-8 has no byte 255, so that closes a piece's range.
        ends = sorted((piece + end, at) for at, piece in enumerate(spelt) for end in (b"", b"\xff"))
        inside = [(-1, 1)]
        longest = inside.copy()
        for end, at in ends:
            if end == spelt[at]:
                inside.append((at, len(end)))
            else:
                inside.pop()
            longest.append(inside[-1])
        keys = np.array([b"", *(end for end, _ in ends)], _KEY)
        return cls(keys.view(np.uint8).reshape(-1, WIDTH), np.array(longest, np.int32))

    def cut(self, words: list[str]) -> Rows:
        """The ids of each word's pieces, in order. A character that no piece has is skipped."""
        text = " ".join(["", *(word[:LONGEST_WORD] for word in words), "\0" * WIDTH]).encode(errors="ignore")
        size, ends = len(text) - WIDTH, self.ends.view(_KEY)[:, 0]
        onward = np.ndarray(size, _KEY, text, strides=(1,))  # the text from each place on
        in_word = np.frombuffer(text, np.uint8, size) != ord(" ")
        starts = np.flatnonzero(~in_word)
        found, places = np.full(size, -1, np.int32), starts[:-1]
        while len(places):
            found[places], steps = self.longest.take(ends.searchsorted(onward[places], "right") - 1, 0).T
            places = places + steps
            places = places[in_word[places]]
        return Rows(found, offsets_of(np.diff(starts))).keep(found >= 0)
