"""What the ranking asks of a run, of files and of an index alike. Documents have positions, counted from 0."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from docvecs.index.forms import forms
from docvecs.index.pairs import pairs_of
from docvecs.text.tokenizer import Tokenizer

Id = str | int


@dataclass
class Document:
    id: Id
    text: str
    labels: list[str]
    place: dict[str, Any] = field(default_factory=dict)  # such as its row


class Postings(NamedTuple):
    """The documents that have a word, in ascending order, and how often."""

    positions: np.ndarray
    counts: np.ndarray


class Collection(Protocol):
    tokenizer: Tokenizer
    is_exact: bool  # or else `cosines` are estimates, and the ranking may cut corners too

    @property
    def statistics(self) -> "Statistics": ...

    def starting(self, start: str) -> list[str]: ...

    def ending(self, end: str) -> list[str]: ...

    def postings(self, words: Iterable[str]) -> dict[str, Postings]:
        """Of those words that some document has."""

    def cosines(self, queries: np.ndarray, alone: bool) -> Iterator[np.ndarray]:
        """For each unit vector, a new array with its cosine to every document. A vector of zeros may get -inf.

        Estimates have to be finer if they stand `alone`, without words.
        """

    def vectors(self, positions: np.ndarray) -> np.ndarray: ...

    def documents(self, positions: np.ndarray) -> list[Document]: ...

    def pairs(self, positions: np.ndarray) -> list[np.ndarray]:
        return pairs_of([document.text for document in self.documents(positions)], self.tokenizer)

    def find(self, id: Id | None, row: int | None = None) -> int:
        """The position of the one document with this id, or else in this row."""

    def precedence(self, positions: np.ndarray) -> np.ndarray:
        """Of documents with equal scores, the one with the lower number comes first."""


@dataclass
class Statistics:
    """What lasts for as long as the documents do not change."""

    lengths: np.ndarray  # in words, or -1 where a document was removed
    known_forms: dict[str, dict[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.removed = np.flatnonzero(self.lengths < 0)
        self.count = len(self.lengths) - len(self.removed)
        self.words = int(self.lengths.sum()) + len(self.removed)
        self.relative_lengths = self.lengths.astype(np.float32) * np.float32(self.count / max(self.words, 1))


def forms_in(collection: Collection, word: str) -> dict[str, float]:
    known = collection.statistics.known_forms
    if (found := known.get(word)) is None:
        if len(known) > 50_000:
            known.clear()
        found = known[word] = forms(word, collection)
    return found


def label_word(label: str) -> str:
    """A label is stored as a word that no text can have, and that starts and ends like no other word."""
    return f" {label.encode().hex()} "


def labels_in(collection: Collection) -> list[str]:
    return [bytes.fromhex(word.strip()).decode() for word in collection.starting(" ")]


def cosines_with(vectors: np.ndarray, norms: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Unlike a matrix product, einsum rounds equal rows equally, wherever they stand. Zeros get -inf."""
    products = np.einsum("ij,j->i", vectors, query)
    return np.divide(products, norms, out=np.full_like(products, -np.inf), where=norms > 0)


def norms_of(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
