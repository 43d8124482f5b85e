"""What a query asks for. It is only ever text: nothing in it is a command."""

import re
from dataclasses import dataclass, field

import numpy as np

from docvecs.text.tokenizer import Tokenizer

_QUOTED = re.compile(r'"([^"]+)"|[“„]([^“”„]+)[”“]|«([^«»]+)»|「([^「」]+)」')
# As in E404, ERR-4821, 80070005, v2.3.1 or CONN_RESET, and unlike 2024, 1,000, p53 or COVID-19.
_CODE = re.compile(r"[a-zA-Z][-./:#]?\d{3}|\d{5}|\d[-./:]\d{1,4}[-./:]\d|[^\W_]_[^\W_]")
# Questions are full of these, and many are rare enough in documents to look important.
_FILLER = """a about also am an and any are as at be been being but by can could did do does for from had has have
he her here his how i if in into is it its may me might must my no not of on or our s shall she should so some such
t than that the their them then there these they this those to too us very was we were what when where which who
whom whose why will with would you your"""
FILLER = frozenset(_FILLER.split())


@dataclass
class Query:
    text: str
    words: list[str]
    phrases: list[list[str]] = field(default_factory=list)  # documents that have them come first
    vector: np.ndarray | None = None  # of the document that it starts from
    skip: int | None = None  # that document's position

    @property
    def sought(self) -> list[str]:
        """Its words without filler, unless that is quoted or all there is."""
        filler = FILLER.difference(*self.phrases)
        return [word for word in self.words if word not in filler] or self.words


def parse(text: str, tokenizer: Tokenizer) -> Query:
    """Its phrases are what is quoted, its codes, and all of it if it has no spaces."""
    pieces = text.split()
    literal = ["".join(groups) for groups in _QUOTED.findall(text)]
    literal += pieces if len(pieces) == 1 else []
    literal += filter(_CODE.search, re.findall("[!-~]+", text))
    phrases = dict.fromkeys(tuple(tokenizer.words(piece)) for piece in literal)
    return Query(text, tokenizer.words(text), [list(phrase) for phrase in phrases if phrase])


def count_phrases(texts: list[str], phrases: list[list[str]], tokenizer: Tokenizer) -> np.ndarray:
    """How many of the phrases each text has."""
    words, tokens = tokenizer.split(texts)
    counts = np.zeros(len(texts), int)
    for phrase in filter(set(words).issuperset, phrases):
        starts = np.arange(len(tokens.ids) - len(phrase) + 1)
        for step, word in enumerate(phrase):
            starts = starts[tokens.ids[starts + step] == words.index(word)]
        owners = tokens.owners[starts]
        counts[owners[owners == tokens.owners[starts + len(phrase) - 1]]] += 1  # once for each text
    return counts
