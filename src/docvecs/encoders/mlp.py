"""The trainable form of `docvecs.inference.mlp`."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from docvecs.encoders.base import TrainableEncoder
from docvecs.encoders.linear import linear
from docvecs.encoders.table import Table
from docvecs.inference.mlp import Mlp
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows


class MlpEncoder(TrainableEncoder[Mlp]):
    def __init__(self, n_words: int, dim: int, hidden: list[int], log_counts: bool, unit_input: bool) -> None:
        super().__init__(Mlp(n_words=n_words, dim=dim, hidden=hidden, log_counts=log_counts, unit_input=unit_input))
        self.form.weights["importance"] = np.ones(n_words, np.float32)
        self.table = Table(torch.empty(n_words, hidden[0]))
        self.bias = nn.Parameter(torch.zeros(hidden[0]))
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise([*hidden, dim]))

    def run(self, counts: Rows) -> tuple[Tensor, Tensor]:
        """The output, and the last hidden layer."""
        outputs = self.table.pool(self.form.weigh(counts)) + self.bias
        for layer in self.layers:
            hidden = outputs.relu()
            outputs = linear(hidden, layer.weight, layer.bias)  # type: ignore[arg-type]
        return outputs, hidden

    def forward(self, documents: Documents) -> Tensor:
        return self.run(documents.counts)[0]
