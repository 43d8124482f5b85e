"""Cutting words into the pieces of a pretrained table: from the left, and always the longest piece that fits."""

from bisect import bisect
from dataclasses import dataclass

import numpy as np

from docvecs.text.rows import Rows
from docvecs.threads import lazy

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

    @lazy
    def _end_list(self) -> list[bytes]:
        return self.ends.view(_KEY)[1:, 0].tolist()

    def cut_one(self, word: str) -> list[int]:
        """The ids of its pieces, in order. A character that no piece has is skipped."""
        rest, found = f" {word[:LONGEST_WORD]}".encode(errors="ignore"), []
        while rest:
            piece, step = self.longest[bisect(self._end_list, rest)].tolist()
            found += [piece] * (piece >= 0)
            rest = rest[step:]
        return found

    @lazy
    def _heads(self) -> np.ndarray:
        return np.ascontiguousarray(self.ends[:, :8]).view(">u8")[:, 0].astype(np.uint64)

    def _ranges(self, text: bytes, places: np.ndarray) -> np.ndarray:
        """The range in which the text lies from each place on."""
        size, ends = len(text) - WIDTH, self.ends.view(_KEY)[1:, 0]
        onward = np.ndarray(size, _KEY, text, strides=(1,))
        # Numbers compare several times faster than strings, and eight bytes settle most places.
        heads = np.ndarray(size, ">u8", text, strides=(1,))[places].astype(np.uint64)
        order, ranges = heads.argsort(), np.empty(len(places), np.intp)
        ranges[order] = self._heads[1:].searchsorted(heads[order], "right")
        tied = np.flatnonzero(self._heads[ranges] == heads)
        ranges[tied] = ends.searchsorted(onward[places[tied]], "right")
        return ranges

    def cut(self, words: list[str]) -> Rows:
        """`cut_one` for many words at once."""
        text = " ".join(["", *[word[:LONGEST_WORD] for word in words], "\0" * WIDTH]).encode(errors="ignore")
        in_word = np.frombuffer(text, np.uint8, len(text) - WIDTH) != ord(" ")
        starts = (~in_word).nonzero()[0]
        found, places = np.full(len(in_word), -1, np.int32), starts[:-1]
        while len(places):
            longest = self.longest.take(self._ranges(text, places), 0)
            found[places], places = longest[:, 0], places + longest[:, 1]
            places = places[in_word[places]]
        return Rows(found, np.concatenate([starts[:-1], [len(found)]])).keep(found >= 0)
