"""A table of vectors and its two products with sparse rows, on which every encoder and loss is built.

torch's own backward passes for these sort every entry. Transposing the rows instead is several times faster.
"""

import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from docvecs.text.rows import Rows

with warnings.catch_warnings(action="ignore"):  # torch says once in a process that this layout is in beta
    torch.zeros(1, 1).to_sparse_csr()


def tensor(array: np.ndarray, like: Tensor) -> Tensor:
    # torch wants arrays that it may write to, and the token store's are not.
    return torch.as_tensor(array if array.flags.writeable else array.copy(), device=like.device)


def rows_of(matrix: Any) -> Rows:
    """The reverse of `Rows.matrix`."""
    return Rows(matrix.indices, matrix.indptr, matrix.data)


def transposed(rows: Rows, n_columns: int) -> Rows:
    return rows_of(rows.matrix(n_columns).tocsc())


def pool(rows: Rows, vectors: Tensor, sparse: bool = False) -> Tensor:
    """rows @ vectors: for each row, the weighted sum of the vectors that it names."""
    return _Pool.apply(vectors, rows, sparse)


def dots(rows: Rows, queries: Tensor, vectors: Tensor, sparse: bool = False) -> Tensor:
    """For each entry, the dot product of its row's query and the vector that it names."""
    return _Dots.apply(vectors, queries.float(), rows, sparse)


class Table(nn.Embedding):
    """With `sparse`, the gradient holds only the rows that a step used, and the optimiser updates only those."""

    def __init__(self, vectors: np.ndarray | Tensor, sparse: bool = False) -> None:
        weight = torch.as_tensor(vectors, dtype=torch.float32).contiguous()
        super().__init__(len(weight), weight.shape[1], _weight=weight, sparse=sparse)

    def pool(self, rows: Rows) -> Tensor:
        return pool(rows, self.weight, self.sparse)

    def pick(self, ids: np.ndarray) -> Tensor:
        return self.pool(Rows(ids.astype(np.int32), np.arange(len(ids) + 1)))

    def dots(self, rows: Rows, queries: Tensor) -> Tensor:
        return dots(rows, queries, self.weight, self.sparse)


class _Pool(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor, rows: Rows, sparse: bool) -> Tensor:
        ctx.rows, ctx.height, ctx.sparse = rows, len(vectors), sparse
        return _product(rows, vectors)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        return _transposed_product(ctx.rows, upstream, ctx.height, ctx.sparse), None, None


class _Dots(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor, queries: Tensor, rows: Rows, sparse: bool) -> Tensor:
        ctx.rows, ctx.sparse = rows, sparse
        ctx.save_for_backward(vectors, queries)
        # The kernel holds at most one entry for each cell, and rows of tokens may have more.
        if len(rows.ids) > len(queries) * len(vectors):
            return (queries[tensor(rows.owners, vectors)] * vectors[tensor(rows.ids, vectors)]).sum(1)
        pattern = torch.sparse_csr_tensor(
            *_offsets_and_ids(rows, vectors),
            vectors.new_zeros(len(rows.ids)),
            (len(queries), len(vectors)),
            check_invariants=False,
        )
        with torch.autocast(vectors.device.type, enabled=False):
            return torch.sparse.sampled_addmm(pattern, queries, vectors.T, beta=0).values().clone()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        vectors, queries = ctx.saved_tensors
        rows = ctx.rows.weighted(upstream.contiguous().cpu().numpy())
        return (
            _transposed_product(rows, queries, len(vectors), ctx.sparse),
            _product(rows, vectors),
            None,
            None,
        )


def _offsets_and_ids(rows: Rows, like: Tensor) -> tuple[Tensor, Tensor]:
    return tensor(rows.offsets.astype(rows.ids.dtype), like), tensor(rows.ids, like)


def _product(rows: Rows, vectors: Tensor) -> Tensor:
    offsets, ids = _offsets_and_ids(rows, vectors)
    weights = None if rows.weights is None else tensor(rows.weights, vectors)
    table = vectors.detach().contiguous()
    return functional.embedding_bag(
        ids, table, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def _transposed_product(rows: Rows, vectors: Tensor, height: int, sparse: bool) -> Tensor:
    columns = transposed(rows, height)
    if not sparse:
        return _product(columns, vectors)
    used = np.flatnonzero(columns.offsets[1:] != columns.offsets[:-1])
    values = _product(Rows(columns.ids, np.append(columns.offsets[used], len(rows.ids)), columns.weights), vectors)
    shape = height, vectors.shape[1]
    return torch.sparse_coo_tensor(tensor(used[None], values), values, shape, is_coalesced=True, check_invariants=False)
