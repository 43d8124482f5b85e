"""Documents as token ids: what encoders and losses are given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from docvecs.text.rows import Rows, spans
from docvecs.threads import lazy

TOKENS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Spelled:
    """Rows of words outside the vocabulary, whose ids are places in what `spellings` gives."""

    rows: Rows
    spellings: Callable[[], list[str]]


class Documents:
    """Some rows of a token store. Sequences and bags are each gathered only if they are asked for."""

    def __init__(
        self, tokens: Rows, counts: Rows | None = None, rows: np.ndarray | None = None, unknown: Spelled | None = None
    ) -> None:
        self._tokens, self._counts, self._rows, self._unknown = tokens, counts, rows, unknown

    def __len__(self) -> int:
        return len(self._tokens if self._rows is None else self._rows)

    @lazy
    def lengths(self) -> np.ndarray:
        return self._lengths(self._tokens)

    @lazy
    def full_lengths(self) -> np.ndarray:
        """With the unknown words."""
        return self.lengths + (self._lengths(self._unknown.rows) if self._unknown else 0)

    def _lengths(self, source: Rows) -> np.ndarray:
        return source.lengths if self._rows is None else source.lengths[self._rows]

    @lazy
    def tokens(self) -> Rows:
        """The known words of each document, in order."""
        return self._gather(self._tokens)

    @lazy
    def counts(self) -> Rows:
        """The distinct words of each document, weighted by their counts."""
        return self.tokens.counted() if self._counts is None else self._gather(self._counts)

    @lazy
    def unknown(self) -> tuple[list[str], Rows]:
        """The distinct words that the vocabulary lacks, and those of each document in order, as places in that list."""
        if not self._unknown or not len((rows := self._gather(self._unknown.rows)).ids):
            return [], Rows(np.zeros(0, np.int32), np.zeros(len(self) + 1, np.int64))
        spellings, (present, places) = self._unknown.spellings(), np.unique(rows.ids, return_inverse=True)
        return [spellings[word] for word in present.tolist()], Rows(places.astype(np.int32), rows.offsets)

    def _gather(self, source: Rows) -> Rows:
        return source if self._rows is None else source.take(self._rows)

    def take(self, rows: np.ndarray) -> "Documents":
        return Documents(self._tokens, self._counts, rows if self._rows is None else self._rows[rows], self._unknown)

    def sample(self, tokens: float, rng: np.random.Generator) -> "Documents":
        """Random documents, in order, with about this many tokens in all; or all, if they have no more."""
        order = rng.permutation(len(self))
        return self.take(np.sort(order[: np.searchsorted(self.lengths[order].cumsum(), tokens) + 1]))

    def spans(self, tokens: int) -> Iterator[slice]:
        """Runs of about this many tokens. A document costs something even when it is empty: a row of every result."""
        return spans(self.lengths + 64, tokens)

    def chunks(self, tokens: int = TOKENS_AT_ONCE) -> Iterator["Documents"]:
        """All the documents in order, in parts of bounded size."""
        if len(self) == 1:  # as for a query, which takes less time than cutting would
            yield self
            return
        for span in self.spans(tokens):
            whole = self._rows is None and span.stop - span.start == len(self)
            yield self if whole else self.take(np.arange(span.start, span.stop))
            self.release()

    def release(self) -> None:
        """So that a pass over the store does not leave all of it in the process's memory."""
        for source in self._tokens, self._counts, self._unknown.rows if self._unknown else None:
            if source is not None:
                source.release()

    def halves(self) -> tuple["Documents", "Documents"]:
        """The known words and the unknown ones are each halved."""
        first, second = (
            Documents(_half(self.tokens, later), unknown=self._unknown_half(later)) for later in (False, True)
        )
        return first, second

    def _unknown_half(self, later: bool) -> Spelled | None:
        return self._unknown and replace(self._unknown, rows=_half(self._gather(self._unknown.rows), later))

    def word_counts(self, n_words: int) -> np.ndarray:
        """How often each word occurs."""
        bags = (chunk.counts for chunk in self.chunks())
        return sum((np.bincount(bag.ids, bag.values, n_words) for bag in bags), np.zeros(n_words))


def _half(rows: Rows, later: bool) -> Rows:
    starts, middles = rows.offsets[:-1], rows.lengths // 2
    return rows.ranges(starts + middles, rows.lengths - middles) if later else rows.ranges(starts, middles)
