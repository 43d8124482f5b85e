"""DeepDocNADE (Lauly et al., 2016): a random part of a document predicts the rest, through an MLP."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn

from docvecs.encoders.mlp import MlpEncoder
from docvecs.models.base import GradientModel
from docvecs.models.positions import shuffled
from docvecs.models.softmax import log_likelihood, log_unigram
from docvecs.text.rows import Rows


@dataclass(eq=False, kw_only=True)
class DeepDocnade(GradientModel):
    """The document's vector is the last hidden layer before its ReLU."""

    hidden: list[int]

    def build(self) -> None:
        self.encoder: MlpEncoder = MlpEncoder(self.n_words, self.dim, self.hidden, True, unit_input=True)
        nn.init.normal_(self.encoder.table.weight, std=0.01)
        self.words = nn.Parameter(self.normal(self.n_words, self.dim, std=0.01))
        self.bias = nn.Parameter(log_unigram(self.documents, self.n_words))

    def predict(self, seen: Rows, rest: Rows) -> Tensor:
        """An estimate of log p(document), averaged over orderings: any word of the rest might come next."""
        hidden = self.encoder.run(seen.counted())[0].relu()
        weights = self.tensor((seen.lengths + rest.lengths) / rest.lengths)
        return weights * log_likelihood(rest, hidden, self.words, self.bias)

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        tokens = shuffled(self.documents.take(rows).tokens, self.rng)
        starts, cuts = tokens.offsets[:-1], self.rng.integers(tokens.lengths)
        seen, rest = tokens.ranges(starts, cuts), tokens.ranges(starts + cuts, tokens.lengths - cuts)
        return {"loss": -self.predict(seen, rest).mean()}

    def word_tables(self) -> dict[str, Tensor]:
        return {"global": self.words}
