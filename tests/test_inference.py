"""Each encoder's NumPy form, against its trainable form or its equations."""

import numpy as np
import pytest
import torch
from scipy.optimize import minimize

from docvecs.encoders.mlp import MlpEncoder
from docvecs.encoders.pooling import PoolingEncoder
from docvecs.inference.fold_in import FoldIn
from docvecs.inference.topics import Topics
from docvecs.text.documents import Documents
from docvecs.text.phrases import common_phrases
from docvecs.text.rows import Rows, offsets_of

N_WORDS, DIM = 400, 6
LENGTHS = [3, 1, 40, 3, 2500, 17, 18, 300]
TOKENS = Rows((np.random.default_rng(0).zipf(1.2, sum(LENGTHS)) % N_WORDS).astype(np.int32), offsets_of(LENGTHS))
TEXTS = np.split(TOKENS.ids, TOKENS.offsets[1:-1])
PHRASES = common_phrases(TOKENS, N_WORDS, longest=2, limit=30, min_count=2)
TRAINABLE = {
    "linear": lambda: PoolingEncoder(N_WORDS, DIM, norm=1),
    "sigmoid": lambda: PoolingEncoder(N_WORDS, DIM, output="sigmoid"),
    "unit": lambda: PoolingEncoder(N_WORDS, DIM, output="unit", log_counts=True, norm=2),
    "phrases": lambda: PoolingEncoder(N_WORDS, DIM, output="unit", n_phrases=len(PHRASES), longest_phrase=2),
    "mlp": lambda: MlpEncoder(N_WORDS, DIM, [9, 7], log_counts=True, unit_input=True),
}


def assert_gives(encoder, expected, tolerance=1e-5):
    """In one batch, and each document alone."""
    documents = Documents(TOKENS)
    together = encoder.encode(documents)
    alone = [encoder.encode(documents.take(np.array([row])))[0] for row in range(len(documents))]
    np.testing.assert_allclose(together, expected, rtol=0, atol=tolerance)
    np.testing.assert_allclose(alone, together, rtol=0, atol=1e-5)


@pytest.mark.parametrize("name", TRAINABLE)
def test_a_frozen_encoder_gives_the_trainable_ones_vectors(name):
    encoder, rng = TRAINABLE[name](), np.random.default_rng(1)
    for parameter in encoder.parameters():
        parameter.data = torch.tensor(rng.normal(0, 0.3, parameter.shape), dtype=torch.float32)
    constants = encoder.form.weights
    constants |= {"importance": rng.random(len(constants["importance"]), np.float32), "phrases": PHRASES}
    assert_gives(encoder.frozen(), encoder(Documents(TOKENS)).detach())


def test_topics_follow_the_samplers_update():
    topics = np.random.default_rng(1).dirichlet(np.ones(N_WORDS), DIM).T.astype(np.float32)

    def folded_in(words):
        assigned = np.zeros(DIM)
        for _ in range(3):
            chances = topics[words] * (assigned + 0.5)
            assigned = (chances / chances.sum(1, keepdims=True)).sum(0)
        return assigned / len(words)

    encoder = Topics(n_words=N_WORDS, dim=DIM, alpha=0.5, steps=3, weights={"topics": topics})
    assert_gives(encoder, list(map(folded_in, TEXTS)))


@pytest.mark.parametrize("window", [0, 2])
def test_the_fold_in_finds_the_minimum_of_its_loss(window):
    rng = np.random.default_rng(1)
    shapes = {"outputs": (N_WORDS, DIM), "contexts": (N_WORDS, DIM), "baselines": N_WORDS, "centre": DIM}
    weights = {name: rng.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}
    weights |= {"keep": rng.uniform(0.2, 1, N_WORDS).astype(np.float32), "noise": rng.integers(N_WORDS, size=30)}
    outputs, baselines, noise = weights["outputs"], weights["baselines"], weights["noise"]

    def best(words):
        kept, contexts = weights["keep"][words].astype(float), np.zeros((len(words), DIM))
        for at in range(len(words)):
            if around := [
                near for near in range(at - window, at + window + 1) if near != at and 0 <= near < len(words)
            ]:
                contexts[at] = np.average(weights["contexts"][words[around]], 0, kept[around])

        def loss(change):
            vector = weights["centre"] + change
            true = ((vector + contexts) * outputs[words]).sum(1) + baselines[words]
            false = outputs[noise] @ (vector + np.average(contexts, 0, kept)) + baselines[noise]
            return kept @ (np.logaddexp(0, -true) + 5 * np.logaddexp(0, false).mean()) + 3 / 2 * change @ change

        return minimize(loss, np.zeros(DIM), jac="3-point").x

    settings = {"n_noise": len(noise), "negatives": 5, "window": window, "prior": 3.0, "steps": 20}
    assert_gives(FoldIn(n_words=N_WORDS, dim=DIM, weights=weights, **settings), list(map(best, TEXTS)), 1e-4)
