"""The softmax over counts, which NVDM, SAVAE, MLDV and DeepDocNADE share."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from docvecs.encoders.linear import add_product, gradients, linear
from docvecs.encoders.table import pool, tensor
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows

LN_2 = math.log(2)
SAFE_LOG_NORMALISER = 40  # further from zero, float32 would lose some of the exponentials or of their gradients


def log_likelihood(
    targets: Rows, hidden: Tensor, weight: Tensor, bias: Tensor | None = None, groups: np.ndarray | None = None
) -> Tensor:
    """For each row, the sum over its targets of count * log softmax(weight @ hidden + bias)[word].

    `groups` are the offsets of runs of rows. With them, `bias` has a row for each run.
    """
    return _CountSoftmax.apply(hidden.float(), weight, bias if bias is None else bias.float(), targets, groups)


def log_unigram(documents: Documents, n_words: int) -> Tensor:
    """A good start for an output bias, so that the rest of the model need not learn word frequencies."""
    counts = documents.word_counts(n_words) + 1
    return torch.from_numpy(np.log(counts / counts.sum())).float()


def cells_of(rows: Rows, n_columns: int) -> np.ndarray:
    """The place of each entry in a flattened dense matrix."""
    return rows.spread(np.arange(len(rows)) * n_columns) + rows.ids


def _bits(hidden: Tensor, weight: Tensor, bias: Tensor | None, groups: np.ndarray | None) -> Tensor:
    """The logits to base 2, as torch's exp2 takes half the time of its exp."""
    hidden, bias = hidden / LN_2, bias if bias is None else bias / LN_2
    if bias is None or groups is None:
        return linear(hidden, weight, bias).float()
    owners = np.arange(len(bias)).repeat(np.diff(groups))
    return add_product(bias.index_select(0, tensor(owners, bias)), hidden, weight)


class _CountSoftmax(torch.autograd.Function):
    """Beside its three products, it reads the (rows, words) matrix only to exponentiate it and to sum it."""

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor | None, targets: Rows, groups: np.ndarray | None
    ) -> Tensor:
        cells = tensor(cells_of(targets, len(weight)), hidden)
        for is_shifted in False, True:  # few batches need their largest logits taken off
            bits = _bits(hidden, weight, bias, groups)
            if is_shifted:
                bits -= bits.amax(1, keepdim=True)
            chosen = bits.take(cells).cpu().numpy()
            normalisers = bits.exp2_().sum(1).cpu().numpy()
            if ((normalisers > math.exp(-SAFE_LOG_NORMALISER)) & (normalisers < math.exp(SAFE_LOG_NORMALISER))).all():
                break
        totals = targets.sums()
        ctx.save_for_backward(hidden, weight)
        ctx.parts = bits, cells, targets, totals, normalisers, groups
        return tensor(targets.weighted(targets.values * chosen).sums() * LN_2 - totals * np.log(normalisers), hidden)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        (hidden, weight), (excess, cells, targets, totals, normalisers, groups) = ctx.saved_tensors, ctx.parts
        del ctx.parts
        # The logits' gradient is excess * scales. The scales are cheaper to apply to the products' small sides.
        observed = targets.values * targets.spread(normalisers / np.maximum(totals, 1e-12))
        excess.view(-1).index_add_(0, cells, tensor(-observed, excess))
        scales = upstream * tensor(-totals / normalisers, upstream)
        of_hidden, of_weight = gradients(excess, hidden * scales[:, None], weight)
        of_bias = None
        if groups is not None:
            of_bias = pool(Rows(np.arange(len(hidden), dtype=np.int32), groups, scales.cpu().numpy()), excess)
        elif ctx.needs_input_grad[2]:
            of_bias = scales @ excess
        return scales[:, None] * of_hidden, of_weight, of_bias, None, None
