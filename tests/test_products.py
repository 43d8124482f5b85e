"""The hand-written products and the optimiser, against torch's own."""

import numpy as np
import pytest
import torch

from docvecs.encoders.linear import linear
from docvecs.encoders.table import dots, pool
from docvecs.models.optimiser import AdamWithRows
from docvecs.models.softmax import log_likelihood, total_log_likelihood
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


@pytest.fixture(params=[False, True], ids=["mkl", "onednn"])
def library(request, monkeypatch):
    """Either, whichever this processor would get."""
    monkeypatch.setattr("docvecs.encoders.linear._USE_ONEDNN", request.param and torch.backends.mkldnn.is_available())


@pytest.mark.parametrize(("rows", "width"), [(256, 32), (32, 256)])
def test_a_large_linear_product(rows, width, library):
    inputs = random(rows, width), random(600, width), random(600)
    assert_same(linear(*inputs), torch.nn.functional.linear(*inputs), *inputs)


OFFSETS = [0, 200, -200]  # whose exponentials float32 cannot hold


@pytest.mark.parametrize("offset", OFFSETS)
def test_the_softmax_over_counts(offset, library):
    rng, hidden, weight, bias = np.random.default_rng(0), random(256, 32), random(600, 32), random(600)
    lengths = rng.integers(4, size=256)
    targets = Rows(
        rng.integers(20, size=sum(lengths), dtype=np.int32), offsets_of(lengths), rng.random(sum(lengths), "f")
    )
    targets.weights[:10] = 0
    logits = hidden.double() @ weight.double().T / 4 + bias + offset
    plain = (torch.from_numpy(targets.matrix(600).toarray()) * logits.log_softmax(1)).sum(1).float()
    assert_same(log_likelihood(targets, hidden / 4, weight, bias + offset), plain, hidden, weight, bias)


@pytest.mark.parametrize("offset", OFFSETS)
@pytest.mark.parametrize("lengths", [[0, 100, 0, 1, 155], [0, 128, 0, 1, 300, 0]])
@pytest.mark.parametrize("block", [128, 1_000])
def test_the_summed_softmax_wherever_its_blocks_end(block, lengths, offset, library, monkeypatch):
    monkeypatch.setattr("docvecs.models.softmax.LOGITS_AT_ONCE", block * 600)
    rng, n_rows = np.random.default_rng(0), sum(lengths)
    words = Rows(rng.integers(20, size=n_rows, dtype=np.int32), offsets_of(lengths), rng.random(n_rows, "f"))
    words.weights[:10] = 0
    inputs = hidden, weight, biases = random(n_rows, 32), random(600, 32), random(len(lengths), 600)
    logits = hidden.double() @ weight.double().T / 4 + biases.repeat_interleave(torch.tensor(lengths), 0) + offset
    plain = (logits.log_softmax(1)[range(n_rows), words.ids] * torch.from_numpy(words.weights)).sum().float()
    assert_same(total_log_likelihood(words, hidden / 4, weight, biases + offset), plain, *inputs)


def test_dense_steps_are_torchs_clipped_adamw():
    ours, theirs = ([torch.nn.Parameter(random(*shape).data) for shape in [(3, 2), (4,)]] for _ in range(2))
    optimisers = AdamWithRows(ours, 0.1, 1e-8, 0.1, clip=1), torch.optim.AdamW(theirs, 0.1, weight_decay=0.1)
    for size in 5, 0.1, 2:
        for parameter in *ours, *theirs:
            parameter.grad = size * parameter.detach().cos()
        torch.nn.utils.clip_grad_norm_(theirs, 1)
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs)


def test_an_unused_weights_momentum_never_turns_denormal():
    weight = torch.nn.Parameter(torch.zeros(20))
    optimiser = AdamWithRows([weight], 0.1, 1e-8, 0, clip=None)
    weight.grad = torch.logspace(-8, 2, 20)
    for _ in range(1_000):
        optimiser.step()
        weight.grad.zero_()
        momentum = optimiser.state[weight]["exp_avg"]
        assert not ((momentum != 0) & (momentum < torch.finfo().smallest_normal)).any()


def test_a_sparse_step_is_adagrad_with_one_accumulator_a_row():
    table = torch.nn.Parameter(torch.zeros(3, 2))
    optimiser = AdamWithRows([table], lr=0.5, eps=1e-8, weight_decay=0.1, clip=None)
    for gradient in ([[1.0, -1], [0, 0], [3, 3]], [[0.0, 0], [0, 0], [4, -4]]):
        table.grad = torch.tensor(gradient).to_sparse(1)
        optimiser.step()
    torch.testing.assert_close(table.data, -0.5 * torch.tensor([[1, -1], [0, 0], [1 + 4 / 5, 1 - 4 / 5]]))
