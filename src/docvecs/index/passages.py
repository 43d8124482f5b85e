"""The part of a document that shows why it was found."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from docvecs.index.forms import WordList, forms
from docvecs.text.tokenizer import Tokenizer

WIDTH = 160  # characters
Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    """On one line. As a string, it has the marks in it, as in: the **printer** is stuck."""

    text: str
    marks: list[Span]  # where in `text` the query's words start and stop

    def __str__(self) -> str:
        cuts = [0, *(cut for mark in self.marks for cut in mark), len(self.text)]
        return "**".join(self.text[start:stop] for start, stop in pairwise(cuts))


def best_passage(text: str, weights: dict[str, float], tokenizer: Tokenizer) -> Passage:
    """The stretch with the most weight of different words, or else the start."""
    matches = _matches(text, weights, tokenizer) if weights else []
    first, last = _densest(matches, weights)
    start = max(0, min(first - (WIDTH - (last - first)) // 2, len(text) - WIDTH))
    stop = max(start + WIDTH, last)
    # Whole words only, where the script has spaces.
    if start and (space := re.search(r"\s", text[start - 1 : first])):
        start += space.start()
    if stop < len(text) and (space := re.search(r"\s\S*\Z", text[last : stop + 1])):
        stop = last + space.start()

    line, marks = "..." if start else "", list[Span]()
    for _, begin, end in matches:
        if (marks or begin >= start) and start < end <= stop:
            line += _squeezed(text[start:begin], line)
            begin_at = marks.pop()[0] if marks and begin <= start else len(line)  # pairs of characters overlap
            line += _squeezed(text[max(begin, start) : end], line)
            marks.append((begin_at, len(line)))
            start = end
    line += _squeezed(text[start:stop], line)
    return Passage(line.rstrip() + ("..." if stop < len(text.rstrip()) else ""), marks)


def _matches(text: str, weights: dict[str, float], tokenizer: Tokenizer) -> list[tuple[str, int, int]]:
    places = tokenizer.places(text)
    lexicon = WordList({word for word, _, _ in places})
    asked = {form: word for word in weights for form in forms(word, lexicon)}
    asked |= {word: word for word in weights}
    return sorted(((asked[word], start, stop) for word, start, stop in places if word in asked), key=lambda m: m[1:])


def _densest(matches: list[tuple[str, int, int]], weights: dict[str, float]) -> Span:
    """Of equal stretches the tightest, so that a phrase beats its scattered words."""
    best, most = (0, 0), (0.0, 0)
    latest: dict[str, int] = {}
    for word, start, stop in matches:
        latest = {other: at for other, at in latest.items() if stop - at <= WIDTH} | {word: start}
        first = min(latest.values())
        if (worth := (math.fsum(map(weights.__getitem__, latest)), first - stop)) > most:
            best, most = (first, stop), worth
    return best


def _squeezed(text: str, after: str) -> str:
    text = re.sub(r"\s+", " ", text)
    return text if after else text.lstrip()
