"""What the evaluation callbacks share: the splits to score, and the results, which the run saves and logs."""

import math
import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from inspect import isfunction
from typing import ClassVar

import numpy as np
import polars as pl
import torch
from pytorch_lightning import Callback
from torch import Tensor

from docvecs.data.corpus import Corpus
from docvecs.inference.model import Model
from docvecs.models.base import DocumentModel
from docvecs.text.rows import Rows

Results = Iterator[tuple[str, Tensor | float | pl.DataFrame]]


@dataclass
class Scored:
    """A model and the rows of a corpus to score it on. During a fit, those may be a sample, and none is for test."""

    model: DocumentModel
    trained: Model | None  # None if the vectors come from an outside model
    corpus: Corpus
    vectors: np.ndarray  # a row for each of the corpus's documents; only those below need be filled
    train_rows: np.ndarray  # with the validation part
    val_rows: np.ndarray
    test_rows: np.ndarray
    with_test: bool = False  # whether test queries are scored too

    @classmethod
    def of(
        cls, model: DocumentModel, trained: Model | None, corpus: Corpus, train_rows: np.ndarray, val_rows: np.ndarray
    ) -> "Scored":
        """With only these rows encoded."""
        some = model.vectors(trained, corpus, train_rows)
        # Untouched pages take no memory. NumPy's own zeros would come in pages of 2 MB, which a sample all touches.
        shape = len(corpus.documents), some.shape[1]
        vectors = np.ndarray(shape, np.float32, mmap.mmap(-1, 4 * math.prod(shape)))
        vectors[train_rows] = some
        return cls(model, trained, corpus, vectors, train_rows, val_rows, val_rows[:0])

    def splits(self) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each split's name, its rows, and the training rows that it is scored against."""
        if len(self.val_rows):
            yield "val", self.val_rows, np.setdiff1d(self.train_rows, self.val_rows)
        if len(self.test_rows):
            yield "test", self.test_rows, self.train_rows

    def labelled(self, rows: np.ndarray) -> np.ndarray:
        return rows[self.corpus.labels.lengths[rows] > 0]

    def vectors_and_labels(self, rows: np.ndarray) -> tuple[Tensor, Rows]:
        return torch.from_numpy(self.vectors[rows]), self.corpus.labels.take(rows)

    def classified(self, rows: np.ndarray, limit: int | None) -> np.ndarray:
        """At most so many of these rows that have one of the corpus's `classes`."""
        return at_most(rows[self.corpus.classes.lengths[rows] > 0], limit)

    def vectors_and_classes(self, rows: np.ndarray) -> tuple[Tensor, Rows]:
        return torch.from_numpy(self.vectors[rows]), self.corpus.classes.take(rows)


class Evaluation(Callback):
    """Runs after the fit, and at each validation during it."""

    is_quick: ClassVar[bool] = False  # whether the default curves, which score a small sample, should show it

    @property
    def has_hooks(self) -> bool:
        """If not, the fit is spared a dozen empty calls at each step."""
        hooks = {name: hook for name, hook in vars(Callback).items() if isfunction(hook)}
        return any(getattr(type(self), name) is not hook for name, hook in hooks.items())

    def evaluate(self, scored: Scored) -> Results:
        """Yield names with their numbers or tables."""
        raise NotImplementedError

    def results(self, scored: Scored) -> tuple[dict[str, float], dict[str, pl.DataFrame]]:
        metrics, tables = {}, {}
        for name, value in self.evaluate(scored):
            if isinstance(value, pl.DataFrame):
                tables[name] = value
            elif math.isfinite(value):  # a score is left out where the corpus does not define it
                metrics[name] = float(value)
        return metrics, tables


def at_most(rows: np.ndarray, limit: int | None) -> np.ndarray:
    """The same random sample in every run."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:limit])


def are_classes(labels: Rows) -> bool:
    """Where most labels occur once, they are more like ids, and there is nothing to sort documents into."""
    return 1 < len(np.unique(labels.ids)) <= len(labels.ids) / 2


def with_each(name: str, rows: np.ndarray, scores: Tensor) -> Results:
    """A mean score, and the table of its parts, from which `compare` tells a lead from noise."""
    scores = scores.reshape(-1).double()
    yield name, scores.mean()
    yield f"{name}_by_document", pl.DataFrame({"row": rows, "score": scores.numpy()})
