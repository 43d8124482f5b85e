"""`find_themes`, and what it gives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from docvecs.errors import DocvecsError
from docvecs.inference.model import Model
from docvecs.text.inputs import text_lists
from docvecs.themes.centres import Centres
from docvecs.themes.levels import divide
from docvecs.themes.names import Namer, name_of

SAMPLE = 20_000  # documents from which themes are found and named
TYPICAL = 3


class Theme(NamedTuple):
    name: str
    words: list[str]  # and phrases, the most telling first
    size: int
    typical: list[int]  # the places of the documents that fit it best
    parent: int | None  # for a fine theme, the broad one that it is in


@dataclass(eq=False)
class Level:
    themes: list[Theme]  # the largest first
    labels: np.ndarray  # each document's place in `themes`, or -1 if it has no vector
    fit: np.ndarray  # its cosine with its theme's centre, or NaN


@dataclass(eq=False, repr=False)
class Themes:
    """`themes`, `labels` and `fit` are those of the level that the documents support best, or that was asked for."""

    broad: Level
    fine: Level
    centres: Centres
    model: Model | None = None

    def __repr__(self) -> str:
        counts = f"{len(self.broad.themes)} broad and {len(self.fine.themes)} fine"
        return f"<docvecs themes of {len(self.labels):,} documents: {counts}; labels are {self.level}>"

    @property
    def level(self) -> str:
        return self.centres.best

    @property
    def themes(self) -> list[Theme]:
        return getattr(self, self.level).themes

    @property
    def labels(self) -> np.ndarray:
        return getattr(self, self.level).labels

    @property
    def fit(self) -> np.ndarray:
        return getattr(self, self.level).fit

    def assign(self, texts: Iterable[Any]) -> "Themes":
        """Put new texts into these themes, which keep their numbers and names."""
        assert self.model is not None
        return self.assign_vectors(self.model.encode(texts))

    def assign_vectors(self, vectors: np.ndarray) -> "Themes":
        fine, fine_fit, broad_fit = self.centres.nearest(vectors)
        broad = np.append(self.centres.parents, -1)[fine]
        return replace(
            self, broad=_level(self.broad.themes, broad, broad_fit), fine=_level(self.fine.themes, fine, fine_fit)
        )


def find_themes(model: Model, texts: Iterable[Any], k: int | None = None) -> Themes:
    """The themes of some texts, at two levels. `k` asks for a number of them, and otherwise the texts decide."""
    model = getattr(model, "model_", model)  # a fitted DocVectorizer
    if not isinstance(model, Model):
        raise DocvecsError(f"Expected a model from docvecs.load, or a fitted DocVectorizer, but got {model!r:.60}.")
    strings = list(chain.from_iterable(text_lists(texts)))
    return replace(themes_of(model.encode(strings), lambda rows: [strings[row] for row in rows], k), model=model)


def themes_of(vectors: np.ndarray, texts_at: Callable[[np.ndarray], list[str]], k: int | None = None) -> Themes:
    """`texts_at` is asked once, for a sample of rows in order."""
    if k is not None and (not isinstance(k, Integral) or k < 1):
        raise DocvecsError(f"k must be a whole number above 0, not {k!r}.")
    rows = sample_of(vectors, SAMPLE)
    centres = divide(vectors[rows], k)
    centres, _ = centres.largest_first(centres.nearest(vectors[rows])[0])  # a name needs members in the sample
    fine, fine_fit, broad_fit = centres.nearest(vectors)
    centres, fine = centres.largest_first(fine)
    broad, namer = np.append(centres.parents, -1)[fine], Namer(texts_at(rows))
    return Themes(
        _level(_named(namer.phrases(broad[rows]), [None] * len(centres.broad)), broad, broad_fit),
        _level(_named(namer.phrases(fine[rows]), centres.parents.tolist()), fine, fine_fit),
        centres,
    )


def sample_of(vectors: np.ndarray, size: int) -> np.ndarray:
    """Some rows that are not zeros, in order. They are the same each time."""
    return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(vectors.any(1)))[:size])


def _named(phrases: list[list[str]], parents: list[int | None]) -> list[Theme]:
    themes: dict[str, Theme] = {}
    for number, (words, parent) in enumerate(zip(phrases, parents, strict=True)):
        name = name_of(words) or f"theme {number}"
        name = f"{name} ({number})" if name in themes else name
        themes[name] = Theme(name, words, 0, [], parent)
    return list(themes.values())


def _level(themes: list[Theme], labels: np.ndarray, fit: np.ndarray) -> Level:
    """With the sizes and the typical documents that these labels give."""
    order = np.argsort(labels, kind="stable")
    groups = np.split(order, np.searchsorted(labels[order], np.arange(len(themes))))[1:]
    counted = [
        # Copies of a document fit equally well, and only the first is taken.
        theme._replace(size=len(rows), typical=rows[np.unique(-fit[rows], return_index=True)[1][:TYPICAL]].tolist())
        for theme, rows in zip(themes, groups, strict=True)
    ]
    return Level(counted, labels, fit)
