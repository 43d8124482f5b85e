"""DocNADE (Larochelle and Lauly, 2012): the earlier words, in a random order, predict the next through a tree."""

import heapq
from dataclasses import dataclass

import numpy as np
import torch
from pytorch_lightning import Callback
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from docvecs.encoders.pooling import PoolingEncoder
from docvecs.encoders.table import Table, tensor
from docvecs.models.base import LikelihoodModel
from docvecs.models.early_stopping import StopOnPerplexity
from docvecs.models.positions import choose_positions, shuffled
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows, offsets_of


class TreeDecoder(nn.Module):
    """A word's probability is the product of the left-or-right choices on the way to its leaf.

    Words are numbered first, then the inner nodes, with the root last.
    """

    parents: Tensor
    signs: Tensor  # +1 for a left child, -1 for a right one

    def __init__(self, n_words: int, dim: int) -> None:
        super().__init__()
        self.nodes = Table(torch.zeros(max(n_words - 1, 1), dim), sparse=True)
        self.biases = Table(torch.zeros(max(n_words - 1, 1), 1), sparse=True)
        self.register_buffer("parents", torch.full((2 * n_words - 1,), -1))
        self.register_buffer("signs", torch.ones(2 * n_words - 1))
        self._paths: Rows | None = None

    def grow(self, counts: np.ndarray) -> None:
        """Huffman's tree, so that common words are cheap, with biases that give the unigram distribution."""
        heap = [(count, word) for word, count in enumerate(counts.tolist())]
        heapq.heapify(heap)
        parents, signs, biases = self.parents.numpy(), self.signs.numpy(), self.biases.weight.data.numpy()
        for node in range(len(counts) - 1):
            (left_count, left), (right_count, right) = heapq.heappop(heap), heapq.heappop(heap)
            parents[left] = parents[right] = len(counts) + node
            signs[right], biases[node] = -1, np.log(left_count / right_count)
            heapq.heappush(heap, (left_count + right_count, len(counts) + node))

    @property
    def paths(self) -> Rows:
        """For each word, the inner nodes above it, weighted by the sign of the way to it."""
        if self._paths is None:
            parents, signs = self.parents.cpu().numpy(), self.signs.cpu().numpy()
            n_words = (len(parents) + 1) // 2
            levels = [np.arange(n_words)]
            while (levels[-1] >= 0).any():
                levels.append(np.where(levels[-1] >= 0, parents[levels[-1]], -1))
            chain = np.stack(levels, 1)
            below, above = chain[:, :-1], chain[:, 1:]
            nodes = (above[above >= 0] - n_words).astype(np.int32)
            self._paths = Rows(nodes, offsets_of((above >= 0).sum(1)), signs[below[above >= 0]])
        return self._paths

    def forward(self, hidden: Tensor, words: np.ndarray) -> Tensor:
        """log p(word | hidden), for each row."""
        paths = self.paths.take(words)
        logits = self.nodes.dots(paths, hidden) + self.biases.pick(paths.ids)[:, 0]
        choices = logsigmoid(tensor(paths.values, logits) * logits)
        return choices.new_zeros(len(words)).index_add(0, tensor(paths.owners, logits), choices)


@dataclass(eq=False, kw_only=True)
class Docnade(LikelihoodModel):
    positions: int | None
    patience: int

    holds_out = True

    def build(self) -> None:
        self.encoder: PoolingEncoder = self.make_encoder(self.n_words)
        self.encoder.table = Table(self.normal(self.n_words, self.dim, std=0.01), sparse=True)
        self.decoder = self.make_decoder()
        self.decoder.grow(self.documents.word_counts(self.n_words) + 1)

    def make_encoder(self, n_words: int) -> PoolingEncoder:
        return PoolingEncoder(n_words, self.dim, output="sigmoid")  # Eq. 3

    def make_decoder(self) -> TreeDecoder:
        return TreeDecoder(self.encoder.n_words, self.dim)

    def configure_callbacks(self) -> list[Callback]:
        return [StopOnPerplexity(self.patience)]

    def predict(self, tokens: Rows, positions: int | None) -> Tensor:
        """Eq. 1 for each document in this order, from all positions or estimated from some."""
        at = choose_positions(tokens, positions, self.rng)
        # Each position adds the words since the last one to its document's running sum.
        firsts = at.words.offsets[at.owners]
        starts = np.maximum(np.append(0, at.entries[:-1]), tokens.offsets[at.owners])
        added = self.encoder.table.pool(tokens.ranges(starts, at.entries - starts))
        running = added.T.contiguous().double().cumsum(1).T  # in float64, as it runs on across documents
        before = (running - added).index_select(0, tensor(firsts, added))
        each = self.decoder(self.encoder.activate((running - before).float().contiguous()), at.words.ids)
        return each.new_zeros(len(tokens)).index_add(0, tensor(at.owners, each), each * self.tensor(at.weights))

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        tokens = shuffled(self.documents.take(rows).tokens, self.rng)
        return {"loss": -self.predict(tokens, self.positions).mean()}

    def log_likelihood(self, documents: Documents) -> Tensor:
        return self.predict(shuffled(documents.tokens, self.rng), None)
