"""The softmax over counts, which NVDM, SAVAE, MLDV and DeepDocNADE share."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from docvecs.encoders.linear import linear
from docvecs.encoders.table import tensor
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows


def log_likelihood(targets: Rows, hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """For each row, the sum over its targets of count * log softmax(weight @ hidden + bias)[word]."""
    return _CountSoftmax.apply(linear(hidden, weight, bias).float(), targets)


def log_unigram(documents: Documents, n_words: int) -> Tensor:
    """A good start for an output bias, so that the rest of the model need not learn word frequencies."""
    counts = documents.word_counts(n_words) + 1
    return torch.from_numpy(np.log(counts / counts.sum())).float()


class _CountSoftmax(torch.autograd.Function):
    """Fused, because the time goes in passes over the (rows, words) matrix, and autograd makes twice as many."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, targets: Rows) -> Tensor:
        owners = tensor(targets.owners, logits).long()
        cells = owners * logits.shape[1] + tensor(targets.ids, logits)
        counts, totals = tensor(targets.values, logits), tensor(targets.sums(), logits)
        largest, chosen = logits.amax(1), logits.take(cells)
        probabilities = torch.softmax(logits, 1, out=logits.detach())  # nothing else needs the logits
        log_normaliser = largest - probabilities.amax(1).log()
        ctx.parts = probabilities, owners, cells, counts, totals
        return torch.zeros_like(totals).index_add_(0, owners, counts * (chosen - log_normaliser[owners]))

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        probabilities, owners, cells, counts, totals = ctx.parts
        del ctx.parts
        gradient = probabilities.mul_(-(upstream * totals)[:, None])
        gradient.view(-1).index_add_(0, cells, upstream[owners] * counts)
        return gradient, None
