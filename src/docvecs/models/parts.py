"""Linear maps from bags of words to vectors. However they are joined and turned, they still make one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize, pad

from docvecs.encoders.linear import linear
from docvecs.encoders.table import pool, rows_of

Sparse = Any  # SciPy's CSR arrays, of float32
FEW_DOCUMENTS = 10  # whose mean is as much their own topic as what all texts have in common
ROWS_AT_ONCE = 8192


def product(matrix: Sparse, vectors: Tensor) -> Tensor:
    return pool(rows_of(matrix), vectors)


def picker(ids: np.ndarray, n_columns: int) -> Sparse:
    """A row for each id, with a 1 in its column."""
    return csr_array((np.ones(len(ids), np.float32), ids, np.arange(len(ids) + 1)), (len(ids), n_columns))


def used_columns(matrix: Sparse) -> Sparse:
    """Multiplying by this drops the columns that are empty in `matrix`."""
    width = matrix.shape[1]
    return picker(np.flatnonzero(np.bincount(matrix.indices, minlength=width)), width).T.tocsr()


def in_bytes(rows: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """A byte for each number, and a scale for each row."""
    scales = rows.abs().amax(1) / 127
    return (rows / scales[:, None].clamp(min=1e-30)).round_().to(torch.int8).numpy(), scales.numpy()


@dataclass(frozen=True, eq=False)
class Term:
    """bags @ spread @ table. A row for every feature in each term would take several times the memory."""

    spread: Sparse
    table: Tensor

    def __call__(self, bags: Sparse) -> Tensor:
        return product(bags @ self.spread, self.table)


@dataclass(frozen=True)
class Part:
    """The sum of some terms, each times its matrix. `vectors` are those that it gives a sample of the corpus."""

    terms: dict[Term, Tensor]
    vectors: Tensor

    @classmethod
    def of(cls, term: Term, sample: Sparse) -> "Part":
        return cls({term: torch.eye(term.table.shape[1])}, term(sample))

    @property
    def dim(self) -> int:
        return self.vectors.shape[1]

    def __call__(self, bags: Sparse) -> Tensor:
        return linear(torch.cat([term(bags) for term in self.terms], 1), torch.cat([*self.terms.values()]).T)

    def __matmul__(self, matrix: Tensor) -> "Part":
        return Part({term: mix @ matrix for term, mix in self.terms.items()}, linear(self.vectors, matrix.T))

    def __mul__(self, factor: float) -> "Part":
        return Part({term: mix * factor for term, mix in self.terms.items()}, self.vectors * factor)

    def __add__(self, other: "Part") -> "Part":
        added = {term: mix + self.terms.get(term, 0) for term, mix in other.terms.items()}
        return Part(self.terms | added, self.vectors + other.vectors)

    def padded(self, before: int, after: int) -> "Part":
        terms = {term: pad(mix, (before, after)) for term, mix in self.terms.items()}
        return Part(terms, pad(self.vectors, (before, after)))

    def beside(self, other: "Part") -> "Part":
        return self.padded(0, other.dim) + other.padded(self.dim, 0)

    def standardised(self) -> "Part":
        """Without the direction that the documents have in common, and with a typical one at length 1."""
        n, common = len(self.vectors), normalize(normalize(self.vectors).mean(0), dim=0)
        part = self @ (torch.eye(self.dim) - n / (n + FEW_DOCUMENTS) * common.outer(common))
        lengths = part.vectors.norm(dim=1)
        return part * (1 / float(lengths[lengths > 0].median())) if lengths.any() else part

    def principal(self, dim: int, strangers: Sparse) -> "Part":
        """Along the sample's leading axes. The strangers count as one document, to fill the axes that it leaves."""
        points = torch.cat([normalize(self.vectors), normalize(self(strangers)) / strangers.shape[0] ** 0.5])
        squares = (points.T @ points).double()  # in float32, eigh can fail on a corpus with few words
        axes = torch.linalg.eigh(squares)[1].flip(1)[:, :dim].float()
        return self @ pad(axes, (0, dim - axes.shape[1]))

    def packed(self) -> tuple[np.ndarray, np.ndarray]:
        """A row for each feature, `in_bytes`."""
        height = next(iter(self.terms)).spread.shape[0]
        table, scales = np.empty((height, self.dim), np.int8), np.empty(height, np.float32)
        for start in range(0, height, ROWS_AT_ONCE):
            block = slice(start, min(start + ROWS_AT_ONCE, height))
            table[block], scales[block] = in_bytes(self(picker(np.arange(start, block.stop), height)))
        return table, scales
