"""A multilayer perceptron over a document's word counts."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from docvecs.encoders.base import Encoder
from docvecs.encoders.linear import linear
from docvecs.encoders.table import Table
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows


class MlpEncoder(Encoder):
    """ReLU layers of the sizes in `hidden`, then a linear one. `unit_input` scales counts to unit length."""

    kind = "mlp"
    importance: Tensor  # a factor for each word, such as its idf

    def __init__(self, n_words: int, dim: int, hidden: list[int], log_counts: bool, unit_input: bool) -> None:
        super().__init__(n_words=n_words, dim=dim, hidden=hidden, log_counts=log_counts, unit_input=unit_input)
        self.log_counts, self.unit_input = log_counts, unit_input
        self.table = Table(torch.empty(n_words, hidden[0]))
        self.bias = nn.Parameter(torch.zeros(hidden[0]))
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise([*hidden, dim]))
        self.register_buffer("importance", torch.ones(n_words))

    def weigh(self, counts: Rows) -> Rows:
        weights = np.log1p(counts.values) if self.log_counts else counts.values
        weighted = counts.weighted(weights * self.importance.cpu().numpy().take(counts.ids))
        return weighted.normalised(2) if self.unit_input else weighted

    def run(self, inputs: Rows) -> tuple[Tensor, Tensor]:
        """The output, and the last hidden layer."""
        outputs = self.table.pool(inputs) + self.bias
        for layer in self.layers:
            hidden = outputs.relu()
            outputs = linear(hidden, layer.weight, layer.bias)  # type: ignore[arg-type]
        return outputs, hidden

    def forward(self, documents: Documents) -> Tensor:
        return self.run(self.weigh(documents.counts))[0]

    def word_vectors(self) -> Tensor:
        return self.table.weight
