"""The hand-written products and the optimiser, against torch's own."""

import numpy as np
import pytest
import torch

from docvecs.encoders.linear import linear
from docvecs.encoders.table import dots, pool
from docvecs.models.optimiser import AdamWithRows
from docvecs.text.rows import Rows, offsets_of


def random(*shape):
    return torch.tensor(np.random.default_rng(shape).normal(size=shape), dtype=torch.float32, requires_grad=True)


def assert_same(fast, plain, *inputs):
    torch.testing.assert_close(fast, plain, rtol=1e-4, atol=1e-3)
    upstream = random(*plain.shape)
    for ours, theirs in zip(*(torch.autograd.grad(each, inputs, upstream) for each in (fast, plain)), strict=True):
        torch.testing.assert_close(ours.to_dense(), theirs, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("lengths", [[3, 0, 5, 1], [40, 0, 30, 9]])
def test_pool_and_dots_with_repeated_ids_and_empty_rows(lengths, sparse):
    rng = np.random.default_rng(0)
    rows = Rows(rng.integers(5, size=sum(lengths), dtype=np.int32), offsets_of(lengths), rng.random(sum(lengths), "f"))
    vectors, queries = random(7, 3), random(4, 3)
    assert_same(pool(rows, vectors, sparse), torch.from_numpy(rows.matrix(7).toarray()) @ vectors, vectors)
    assert_same(dots(rows, queries, vectors, sparse), (queries @ vectors.T)[rows.owners, rows.ids], vectors, queries)


@pytest.mark.parametrize(("rows", "width"), [(256, 32), (32, 256)])
def test_a_large_linear_product(rows, width):
    inputs = random(rows, width), random(600, width), random(600)
    assert_same(linear(*inputs), torch.nn.functional.linear(*inputs), *inputs)


def test_a_sparse_step_is_adagrad_with_one_accumulator_a_row():
    table = torch.nn.Parameter(torch.zeros(3, 2))
    optimiser = AdamWithRows([table], lr=0.5, eps=1e-8, weight_decay=0.1, clip=None)
    for gradient in ([[1.0, -1], [0, 0], [3, 3]], [[0.0, 0], [0, 0], [4, -4]]):
        table.grad = torch.tensor(gradient).to_sparse(1)
        optimiser.step()
    torch.testing.assert_close(table.data, -0.5 * torch.tensor([[1, -1], [0, 0], [1 + 4 / 5, 1 - 4 / 5]]))
