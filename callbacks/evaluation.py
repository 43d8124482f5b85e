"""What the evaluation callbacks share: the splits to score, and the results, which the run saves and logs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import torch
from pytorch_lightning import Callback, Trainer
from torch import Tensor

from docvecs.data.corpus import Corpus
from docvecs.models.base import DocumentModel
from docvecs.text.rows import Rows

Results = Iterator[tuple[str, Tensor | float | pl.DataFrame]]


@dataclass
class Scored:
    """A trained model and the corpus that it has encoded."""

    model: DocumentModel
    corpus: Corpus
    test: bool

    def splits(self) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each split's name, its rows, and the training rows that it is scored against."""
        corpus = self.corpus
        if len(corpus.val_rows):
            yield "val", corpus.val_rows, np.setdiff1d(corpus.train_rows, corpus.val_rows)
        if self.test and len(corpus.test_rows):
            yield "test", corpus.test_rows, corpus.train_rows

    def labelled(self, rows: np.ndarray) -> np.ndarray:
        return rows[self.corpus.labels.lengths[rows] > 0]

    def vectors_and_labels(self, rows: np.ndarray) -> tuple[Tensor, Rows]:
        return torch.from_numpy(self.model.vectors[rows]), self.corpus.labels.take(rows)


class Evaluation(Callback):
    """Runs once the test loop has encoded every document."""

    test = True  # whether the test split may be scored
    metrics: dict[str, float]
    tables: dict[str, pl.DataFrame]

    def evaluate(self, scored: Scored) -> Results:
        """Yield names with their numbers or tables."""
        raise NotImplementedError

    def on_test_epoch_end(self, trainer: Trainer, model: Any) -> None:
        self.metrics, self.tables = {}, {}
        for name, value in self.evaluate(Scored(model, trainer.datamodule, self.test)):  # type: ignore[attr-defined]
            if isinstance(value, pl.DataFrame):
                self.tables[name] = value
            elif math.isfinite(value):  # a score is left out where the corpus does not define it
                self.metrics[name] = float(value)


def at_most(rows: np.ndarray, limit: int | None) -> np.ndarray:
    """The same random sample in every run."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:limit])
