"""A corpus as raw texts, and the project's scores for any vectors of them."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from scipy.sparse import issparse

from docvecs.config.composing import build, compose, plain
from docvecs.data.corpus import Corpus
from docvecs.metrics.probe import Probe
from docvecs.metrics.retrieval import Retrieval

_SCRATCH = TemporaryDirectory(prefix="docvecs-")


@dataclass
class Task:
    """Learn from `fitted`, then let `queries` search `gallery`. All three are row numbers."""

    corpus: Corpus
    all_texts: np.ndarray
    fitted: np.ndarray
    gallery: np.ndarray
    queries: np.ndarray

    def texts(self, rows):
        return self.all_texts[rows].tolist()

    def scores(self, gallery, queries, probe=False):
        if issparse(gallery):
            gallery, queries = _shared_columns(gallery, queries)
        gallery, queries = (torch.as_tensor(np.asarray(part), dtype=torch.float32) for part in (gallery, queries))
        scores = {}
        for kind in [Retrieval, Probe][: 1 + probe]:
            metric = kind(gallery, self.corpus.labels.take(self.gallery))
            metric.update(queries, self.corpus.labels.take(self.queries))
            scores |= metric.compute()
        return {key: float(scores[key]) for key in ("map", "precision_at_10", "accuracy") if key in scores}


def _shared_columns(gallery, queries):
    """Unit-length sparse rows as dense ones with the same cosines: words that only one side has are merged."""
    shared = np.intersect1d(gallery.indices, queries.indices)
    for side, rows in enumerate((gallery, queries)):
        dense = np.pad(rows[:, shared].toarray(), ((0, 0), (0, 2)))
        dense[:, side - 2] = np.sqrt(np.maximum(1 - np.einsum("ij,ij->i", dense, dense), 0))
        yield dense


def load_task(name, *overrides, split="test"):
    """With `split="val"`, the validation part is held out and scored, and the test split is not used."""
    corpus = build(plain(compose([f"data={name}", *overrides])), "data")
    corpus.open(Path(_SCRATCH.name))
    texts = corpus.table().select("text").collect()["text"].to_numpy()
    queries = corpus.test_rows if split == "test" else corpus.val_rows
    train = np.setdiff1d(corpus.train_rows, queries)
    fitted = np.arange(len(texts)) if corpus.fit_on_test and split == "test" else train
    labelled = corpus.labels.lengths > 0
    return Task(corpus, texts, fitted, train[labelled[train]], queries[labelled[queries]])
