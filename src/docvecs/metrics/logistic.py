"""Logistic regression with scikit-learn's objective, but with a share of each class as a document's target.

scikit-learn needs a copy of a document for each of its labels, and spends most of its time on exponentials.
"""

import numpy as np
from scipy.optimize import minimize

from docvecs.text.rows import Rows

UNSURE = 0.1  # about the share of a class's documents that a fitted classifier is in doubt about


def log_probabilities(weights: np.ndarray, features: np.ndarray) -> np.ndarray:
    """(classes, documents). The last column of `weights` holds the intercepts."""
    logits = _shifted_logits(weights, features)
    return logits - np.log(np.exp(logits).sum(0))


def _shifted_logits(weights: np.ndarray, features: np.ndarray) -> np.ndarray:
    logits = weights[:, :-1] @ features.T
    logits += weights[:, -1:]
    logits -= logits.max(0)
    return logits.clip(-60, None, out=logits)  # smaller probabilities are subnormal numbers, which are slow


def fit_logistic(features: np.ndarray, shares: Rows, c: float, start: np.ndarray, tolerance: float) -> np.ndarray:
    """The weights, of the shape of `start`. Each document's `shares` add up to 1.

    It stops once a step gains less than `tolerance`, which comes soonest if the features are centred and uncorrelated.
    """
    n, cells = len(features), (shares.ids, shares.owners)
    # scikit-learn fits two classes with one vector, the difference of the two here. Intercepts are free.
    penalties = np.append(np.full(features.shape[1], (2 if len(start) == 2 else 1) / (c * n)), 0)
    # In these units every weight has about the same curvature, which rare classes and faint features lack.
    sizes = (np.bincount(shares.ids, shares.values, len(start)) + 1) / n
    units = (UNSURE * np.outer(sizes, np.append(features.var(0), 1)) + penalties) ** -0.5

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(start.shape) * units
        logits = _shifted_logits(weights.astype(np.float32), features)
        chosen = (logits[cells] * shares.values).sum(dtype=np.float64)
        errors = np.exp(logits, out=logits)
        totals = errors.sum(0)
        errors /= totals
        errors[cells] -= shares.values
        loss = (np.log(totals).sum(dtype=np.float64) - chosen) / n + (penalties * weights**2).sum() / 2
        gradient = np.column_stack([errors @ features, errors.sum(1)]) / n + penalties * weights
        return loss, (gradient * units).ravel()

    options = {"maxiter": 200, "gtol": 0, "ftol": tolerance}
    found = minimize(loss_and_gradient, (start / units).ravel(), method="L-BFGS-B", jac=True, options=options)
    return (found.x.reshape(start.shape) * units).astype(np.float32)
