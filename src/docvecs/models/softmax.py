"""The softmax over counts, which NVDM, SAVAE, MLDV and DeepDocNADE share."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from docvecs.encoders.linear import gradients, linear
from docvecs.encoders.table import pool, tensor
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows

LN_2 = math.log(2)
SAFE_LOG_NORMALISER = 40  # further from zero, float32 would lose some of the exponentials or of their gradients
LOGITS_AT_ONCE = 1 << 20  # small enough to stay in the processor's cache
LEAST_ROWS_AT_ONCE = 128  # with fewer, reading the weights takes longer than multiplying them


def log_likelihood(targets: Rows, hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """For each row, the sum over its targets of count * log softmax(weight @ hidden + bias)[word]."""
    return _ByRow.apply(hidden.float(), weight, bias if bias is None else bias.float(), targets)


def total_log_likelihood(words: Rows, hidden: Tensor, weight: Tensor, biases: Tensor) -> Tensor:
    """The sum of the same, where each entry of `words` has a row of `hidden`, and each row of `words` a bias."""
    return _Total.apply(hidden.float(), weight, biases.float(), words)


def rows_at_once(n_words: int) -> int:
    return max(LOGITS_AT_ONCE // n_words, LEAST_ROWS_AT_ONCE)


def log_unigram(documents: Documents, n_words: int) -> Tensor:
    """A good start for an output bias, so that the rest of the model need not learn word frequencies."""
    counts = documents.word_counts(n_words) + 1
    return torch.from_numpy(np.log(counts / counts.sum())).float()


def cells_of(rows: Rows, n_columns: int) -> np.ndarray:
    """The place of each entry in a flattened dense matrix."""
    return rows.spread(np.arange(len(rows)) * n_columns) + rows.ids


class _Softmax:
    """Beside its three products, it reads the (rows, words) matrix only to exponentiate it and to sum it.

    `groups` are the offsets of runs of rows. With them, `bias` has a row for each run.
    """

    def __init__(
        self, targets: Rows, hidden: Tensor, weight: Tensor, bias: Tensor | None, groups: np.ndarray | None = None
    ) -> None:
        self.targets, self.hidden, self.weight, self.bias, self.groups = targets, hidden, weight, bias, groups
        self.cells, self.totals = tensor(cells_of(targets, len(weight)), hidden), targets.sums()
        for is_shifted in False, True:  # few batches need their largest logits taken off
            bits = self._bits()
            if is_shifted:
                bits -= bits.amax(1, keepdim=True)
            chosen = bits.take(self.cells).cpu().numpy()
            sums = bits.exp2_().sum(1).cpu().numpy()
            if ((sums > math.exp(-SAFE_LOG_NORMALISER)) & (sums < math.exp(SAFE_LOG_NORMALISER))).all():
                break
        self.exponentials, self.normalisers = bits, sums
        self.values = targets.weighted(targets.values * chosen).sums() * LN_2 - self.totals * np.log(sums)

    def _bits(self) -> Tensor:
        """The logits to base 2, as torch's exp2 takes half the time of its exp."""
        hidden, bias = self.hidden / LN_2, None if self.bias is None else self.bias / LN_2
        if bias is None or self.groups is None:
            return linear(hidden, self.weight, bias).float()
        bits = linear(hidden, self.weight).float()
        torch._foreach_add_(bits.split(np.diff(self.groups).tolist()), bias.unbind())
        return bits

    def gradients(self, upstream: np.ndarray | float) -> tuple[Tensor, Tensor, Any]:
        """Of `values`, for `hidden`, `weight` and `bias`. It uses up the exponentials."""
        excess = vars(self).pop("exponentials")
        # The logits' gradient is excess * scales. The scales are cheaper to apply to the products' small sides.
        observed = self.targets.values * self.targets.spread(self.normalisers / np.maximum(self.totals, 1e-12))
        excess.view(-1).index_add_(0, self.cells, tensor(-observed, excess))
        scales = -upstream * self.totals / self.normalisers
        column = tensor(scales[:, None], excess)
        of_hidden, of_weight = gradients(excess, self.hidden * column, self.weight)
        if self.groups is None:
            of_bias = None if self.bias is None else column[:, 0] @ excess
        else:
            of_bias = pool(Rows(np.arange(len(excess), dtype=np.int32), self.groups, scales), excess)
        return column * of_hidden, of_weight, of_bias


class _ByRow(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor | None, targets: Rows) -> Tensor:
        ctx.softmax = _Softmax(targets, hidden, weight, bias)
        return tensor(ctx.softmax.values, hidden)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        return *ctx.softmax.gradients(upstream.cpu().numpy()), None


class _Total(torch.autograd.Function):
    """A sum's gradients need not wait for the backward pass, so only a block of logits exists at a time."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, biases: Tensor, words: Rows) -> Tensor:
        of_hidden, of_weight, of_biases = ctx.gradients = [torch.zeros_like(each) for each in (hidden, weight, biases)]
        total, size, targets = 0.0, rows_at_once(len(weight)), words.apart()
        for start in range(0, len(hidden), size):
            rows = slice(start, stop := min(start + size, len(hidden)))
            first, last = words.owners[start], words.owners[stop - 1] + 1
            groups = words.offsets[first : last + 1].clip(start, stop) - start
            block = _Softmax(targets.take(rows), hidden[rows], weight, biases[first:last], groups)
            total += block.values.sum(dtype=np.float64)
            torch._foreach_add_([of_hidden[rows], of_weight, of_biases[first:last]], block.gradients(1.0))
        return hidden.new_tensor(total)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        return *(gradient * upstream for gradient in ctx.gradients), None
