"""A multilayer perceptron over a document's word counts."""

from dataclasses import dataclass

import numpy as np

from docvecs.inference.encoder import Encoder
from docvecs.inference.products import pool, times
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows


@dataclass(eq=False, kw_only=True)
class Mlp(Encoder):
    """ReLU layers of the sizes in `hidden`, then a linear one. Its weights:

    importance                      (words,) a factor for each, such as its idf
    table.weight, bias              the first layer
    layers.N.weight, layers.N.bias  the others
    """

    kind = "mlp"

    hidden: list[int]
    log_counts: bool
    unit_input: bool  # scale the weighted counts to unit length

    def weigh(self, counts: Rows) -> Rows:
        weights = np.log1p(counts.values) if self.log_counts else counts.values
        weighted = counts.weighted(weights * self.weights["importance"].take(counts.ids))
        return weighted.normalised(2) if self.unit_input else weighted

    def forward(self, documents: Documents) -> np.ndarray:
        weights = self.weights
        outputs = pool(self.weigh(documents.counts), weights["table.weight"]) + weights["bias"]
        for layer in range(len(self.hidden)):
            outputs = times(np.maximum(outputs, 0), weights[f"layers.{layer}.weight"].T)
            outputs += weights[f"layers.{layer}.bias"]
        return outputs

    def word_vectors(self) -> np.ndarray:
        return self.weights["table.weight"]
