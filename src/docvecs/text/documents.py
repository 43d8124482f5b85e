"""Documents as token ids: what encoders and losses are given."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from docvecs.text.rows import Rows, spans


class Documents:
    """Some rows of a token store. Sequences and bags are each gathered only if they are asked for."""

    def __init__(self, tokens: Rows, counts: Rows | None = None, rows: np.ndarray | None = None) -> None:
        self._tokens, self._counts, self._rows = tokens, counts, rows

    def __len__(self) -> int:
        return len(self._tokens if self._rows is None else self._rows)

    @cached_property
    def lengths(self) -> np.ndarray:
        return self._tokens.lengths if self._rows is None else self._tokens.lengths[self._rows]

    @cached_property
    def tokens(self) -> Rows:
        """The known words of each document, in order."""
        return self._gather(self._tokens)

    @cached_property
    def counts(self) -> Rows:
        """The distinct words of each document, weighted by their counts."""
        return self.tokens.counted() if self._counts is None else self._gather(self._counts)

    def _gather(self, source: Rows) -> Rows:
        return source if self._rows is None else source.take(self._rows)

    def take(self, rows: np.ndarray) -> "Documents":
        return Documents(self._tokens, self._counts, rows if self._rows is None else self._rows[rows])

    def sample(self, tokens: float, rng: np.random.Generator) -> "Documents":
        """Random documents, in order, with about this many tokens in all; or all, if they have no more."""
        order = rng.permutation(len(self))
        return self.take(np.sort(order[: np.searchsorted(self.lengths[order].cumsum(), tokens) + 1]))

    def chunks(self, tokens: int = 1 << 18) -> Iterator["Documents"]:
        """All the documents in order, in parts of bounded size."""
        # A document costs something even when it is empty: a row of every result.
        for span in spans(self.lengths + 64, tokens):
            whole = self._rows is None and span.stop - span.start == len(self)
            yield self if whole else self.take(np.arange(span.start, span.stop))
            self.release()

    def release(self) -> None:
        """So that a pass over the store does not leave all of it in the process's memory."""
        for source in self._tokens, self._counts:
            if source is not None:
                source.release()

    def halves(self) -> tuple["Documents", "Documents"]:
        starts, middles = self.tokens.offsets[:-1], self.lengths // 2
        first = self.tokens.ranges(starts, middles)
        second = self.tokens.ranges(starts + middles, self.lengths - middles)
        return Documents(first), Documents(second)

    def word_counts(self, n_words: int) -> np.ndarray:
        """How often each word occurs."""
        bags = (chunk.counts for chunk in self.chunks())
        return sum((np.bincount(bag.ids, bag.values, n_words) for bag in bags), np.zeros(n_words))
