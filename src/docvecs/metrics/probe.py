"""How well a linear classifier can read the labels from the vectors."""

import math
import warnings

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.nn.functional import normalize
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from docvecs.text.rows import Rows

STRENGTHS = [10 ** (power / 2) for power in range(-2, 9)]  # C, from 0.1 to 10,000
FOLDS = 5
HELD_OUT = 4_000  # folds are scored until they hold this many documents


class Probe(Metric):
    """Accuracy of logistic regression on unit-length vectors, with `C` chosen on the training documents.

    With several labels a document, a prediction is right if it is one of them.
    """

    full_state_update = False
    right: list[Tensor]

    def __init__(self, vectors: Tensor, labels: Rows) -> None:
        super().__init__()
        self.add_state("right", [], "cat")
        units = normalize(vectors).numpy()
        self.centre = units.mean(0)
        self.scale = max(float(np.sqrt(units.var(0).sum())), 1e-6)
        features = self._features(vectors)
        # Small products are faster on one thread, and L-BFGS stops close enough for a classifier.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")
            self.c, self.cross_validated, start = _choose_strength(features, labels)
            self.classifier = _fit(start or _classifier(), self.c, features, labels)

    def _features(self, vectors: Tensor) -> np.ndarray:
        return (normalize(vectors).numpy() - self.centre) / np.float32(self.scale)

    def update(self, vectors: Tensor, labels: Rows) -> None:
        self.right.append(torch.from_numpy(_is_right(self.classifier, self._features(vectors), labels)))

    def compute(self) -> dict[str, Tensor]:
        right = dim_zero_cat(self.right)
        return {"accuracy": right.double().mean(), "right": right}


def _classifier() -> LogisticRegression:
    return LogisticRegression(warm_start=True, max_iter=200)


def _fit(classifier: LogisticRegression, c: float, features: np.ndarray, labels: Rows) -> LogisticRegression:
    # A document counts once in all, shared between its labels.
    return classifier.set_params(C=c).fit(features[labels.owners], labels.ids, labels.normalised().values)


def _is_right(classifier: LogisticRegression, features: np.ndarray, labels: Rows) -> np.ndarray:
    return labels.weighted(labels.spread(classifier.predict(features)) == labels.ids).sums() > 0


def _choose_strength(features: np.ndarray, labels: Rows) -> tuple[float, float, LogisticRegression | None]:
    """The `C` of least held-out log loss, the held-out accuracy at it, and a classifier to start from."""
    order = np.random.default_rng(0).permutation(len(features))
    parts = np.array_split(order, FOLDS)[: math.ceil(HELD_OUT * FOLDS / len(features))]
    splits = [(np.setdiff1d(order, held), held) for held in parts if len(held)]
    folds = [(_classifier(), kept, held) for kept, held in splits if len(set(labels.take(kept).ids)) > 1]
    best_loss, best = math.inf, (1.0, math.nan)
    for c in STRENGTHS if folds else []:
        loss, right = 0.0, []
        for classifier, kept, held in folds:
            _fit(classifier, c, features[kept], labels.take(kept))
            truth = labels.take(held).normalised()
            seen = truth.keep(np.isin(truth.ids, classifier.classes_))
            columns = np.searchsorted(classifier.classes_, seen.ids)
            loss -= seen.values @ np.log(classifier.predict_proba(features[held])[seen.owners, columns] + 1e-30)
            right.append(_is_right(classifier, features[held], truth))
        if loss > best_loss * 0.998:  # the loss falls and then rises, and weaker penalties take ever longer
            break
        best_loss, best = loss, (c, float(np.concatenate(right).mean()))
    whole = [fold[0] for fold in folds if len(fold[0].classes_) == len(np.unique(labels.ids))]
    return *best, whole[0] if whole else None
