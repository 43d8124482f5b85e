"""How well a linear classifier can read the labels from the vectors."""

import math
from dataclasses import replace

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.nn.functional import normalize
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from docvecs.metrics.logistic import fit_logistic, log_probabilities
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
        super().__init__(sync_on_compute=False)
        self.add_state("right", [], "cat")
        self.classes, columns = np.unique(labels.ids, return_inverse=True)
        shares = replace(labels, ids=columns).normalised()  # a document counts once in all
        with threadpool_limits(1):  # faster for small products, and the same on any number of cores
            units = normalize(vectors).numpy()
            self.centre = units.mean(0)
            # Turning to the principal axes changes no prediction.
            variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(units.T, bias=True)))
            self.axes = (axes / max(np.sqrt(variances.clip(0).sum()), 1e-6)).astype(np.float32)
            features = self._features(vectors)
            self.c, self.cross_validated, start = _choose_strength(features, shares, len(self.classes))
            self.weights = fit_logistic(features, shares, self.c, start, tolerance=1e-6)

    def _features(self, vectors: Tensor) -> np.ndarray:
        return (normalize(vectors).numpy() - self.centre) @ self.axes

    def update(self, vectors: Tensor, labels: Rows) -> None:
        predicted = self.classes[log_probabilities(self.weights, self._features(vectors)).argmax(0)]
        self.right.append(torch.from_numpy(is_right(predicted, labels)))

    def compute(self) -> dict[str, Tensor]:
        right = dim_zero_cat(self.right)
        return {"accuracy": right.double().mean(), "right": right}


def is_right(predicted: np.ndarray, labels: Rows) -> np.ndarray:
    return labels.weighted(labels.spread(predicted) == labels.ids).sums() > 0


def _choose_strength(features: np.ndarray, shares: Rows, n_classes: int) -> tuple[float, float, np.ndarray]:
    """The `C` of least held-out log loss, the held-out accuracy at it, and weights to start from."""
    order = np.random.default_rng(0).permutation(len(features))
    parts = np.array_split(order, FOLDS)[: math.ceil(HELD_OUT * FOLDS / len(features))]
    splits = [(np.setdiff1d(order, held), held) for held in parts if len(held)]
    folds = [
        (features[kept], taught, features[held], shares.take(held))
        for kept, held in splits
        if len(set((taught := shares.take(kept)).ids)) > 1
    ]
    zeros = np.zeros((n_classes, features.shape[1] + 1), np.float32)
    weights, best_loss, best = [zeros] * len(folds), math.inf, (1.0, math.nan, zeros)
    for c in STRENGTHS if folds else []:
        loss, right = 0.0, []
        for fold, (kept, taught, held, truth) in enumerate(folds):
            weights[fold] = fit_logistic(kept, taught, c, weights[fold], tolerance=1e-4)
            scores = log_probabilities(weights[fold], held)
            seen = truth.keep(np.isin(truth.ids, taught.ids))
            loss -= seen.values @ scores[seen.ids, seen.owners]
            right.append(is_right(scores.argmax(0), truth))
        if loss > best_loss * 0.998:  # the loss falls and then rises, and weaker penalties take ever longer
            break
        best_loss, best = loss, (c, float(np.concatenate(right).mean()), weights[0])
    return best
