"""Teaching a table of words to give documents the vectors that we want for them."""

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array
from torch import Tensor
from torch.nn.functional import normalize

from docvecs.encoders.linear import linear
from docvecs.models.parts import Part, Sparse, Term, product, used_columns

BROAD_DIM = 32  # the leading axes, which hold the topics
NEIGHBOURS = 10
STEPS = 4  # of a walk among neighbours
ITERATIONS = 6


def neighbourhoods(vectors: Tensor) -> Sparse:
    """A step of a random walk: to one of a document's nearest neighbours, or one that has it among theirs."""
    units, n = normalize(vectors), len(vectors)
    k = min(NEIGHBOURS + 1, n)
    ids = torch.cat([linear(block, units).topk(k, sorted=False).indices for block in units.split(512)])
    links = csr_array((np.ones(n * k, np.float32), ids.numpy().ravel(), np.arange(n + 1) * k), (n, n))
    links = links + links.T
    return (diags_array(1 / links.sum(1)) @ links).tocsr()


def walked(vectors: Tensor, walk: Sparse) -> Tensor:
    """The mean of where a short walk from each document ends. Only in a cluster does it stay far from the centre."""
    for _ in range(STEPS):
        vectors = product(walk, vectors)
    return vectors


def ridge(inputs: Sparse, targets: Tensor, penalties: np.ndarray, iterations: int = ITERATIONS) -> Tensor:
    """The W with the least |inputs @ W - targets|² + Σ penalties[i] |W[i]|², by conjugate gradients."""
    columns, penalty = inputs.T.tocsr(), torch.from_numpy(penalties).float()[:, None]
    diagonal = torch.from_numpy((inputs * inputs).sum(0))[:, None] + penalty
    residual = product(columns, targets)
    solution, direction, size = torch.zeros_like(residual), torch.zeros_like(residual), 1.0
    for _ in range(iterations):
        scaled, before = residual / diagonal, size
        if not (size := float(scaled.flatten() @ residual.flatten())):
            break
        direction = scaled.add_(direction, alpha=size / before)
        change = product(columns, product(inputs, direction)).addcmul_(penalty, direction)
        step = size / float(direction.flatten() @ change.flatten())
        solution.add_(direction, alpha=step)
        residual.sub_(change, alpha=step)
    return solution


def per_length(bags: Sparse, vectors: Tensor) -> Sparse:
    """The bags that give these vectors at length 1."""
    lengths = vectors.norm(dim=1).numpy()
    return (diags_array(np.divide(1, lengths, np.zeros_like(lengths), where=lengths > 1e-6)) @ bags).tocsr()


def evidence_in(inputs: Sparse, documents_each: float) -> np.ndarray:
    """How firmly a regression on these inputs fixes each word, if each row stands for several documents."""
    return (inputs * inputs).sum(0) * np.float32(documents_each)


def word_term(inputs: Sparse, targets: Tensor, doubt: float, evidence: np.ndarray | float = 0) -> Term:
    """Each word's own share of the targets. `doubt` counts in typical documents, and `evidence` adds to it."""
    used = used_columns(inputs)
    penalties = np.full(inputs.shape[1], doubt * np.median((inputs * inputs).sum(1)) + 1e-12) + evidence
    return Term(used, ridge(inputs @ used, targets, penalties @ used))


def imitation(part: Part, words: Sparse, targets: Tensor, doubt: float, rows: np.ndarray | slice = slice(None)) -> Part:
    """A map that gives these rows of the sample their targets: a mix of the part's axes, which also serves words
    that those rows lack, and a vector for each word to make up the rest."""
    units = normalize(part.vectors[rows])
    mix = torch.linalg.solve(units.T @ units + doubt * torch.eye(part.dim), units.T @ targets)
    rest = word_term(per_length(words[rows], part.vectors[rows]), targets - units @ mix, doubt)
    return part @ mix + Part.of(rest, words)
