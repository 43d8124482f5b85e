"""How much each part of a model counts: as much as it helps to match the halves of texts that it has not seen."""

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor
from torch.nn.functional import normalize

from docvecs.models.parts import Sparse

LARGE_WEIGHT = 15  # the standard deviation of a prior, without which a few easy texts would give infinite weights


def without_common_words(first: Sparse, second: Sparse, rng: np.random.Generator) -> tuple[Sparse, Sparse]:
    """A word in both halves is left in one, as any part can match a word with itself."""
    in_both = (first * second).sign()
    leaves_first = in_both.copy()
    leaves_first.data *= rng.integers(2, size=in_both.nnz, dtype=bool)
    return first - first * leaves_first, second - second * (in_both - leaves_first)


def matching_weights(halves: list[tuple[Tensor, Tensor]]) -> np.ndarray:
    """Given each part's vectors of the first and second halves: the weights of the parts' cosines under which, by a
    softmax, each first half is likeliest to pick its own second half."""
    cosines = torch.stack([normalize(first) @ normalize(second).T for first, second in halves]).double()
    own = cosines.diagonal(dim1=1, dim2=2).sum(1)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights = torch.tensor(values)
        logits, prior = torch.tensordot(weights, cosines, 1), weights / LARGE_WEIGHT**2
        gradient = torch.tensordot(cosines, logits.softmax(1)) - own + prior
        return float(logits.logsumexp(1).sum() + weights @ (prior / 2 - own)), gradient.numpy()

    return minimize(loss, np.zeros(len(halves)), jac=True, bounds=[(0, None)] * len(halves), tol=1e-6).x
