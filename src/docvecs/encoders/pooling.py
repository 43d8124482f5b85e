"""A document's vector as a weighted sum of its words' vectors."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from docvecs.encoders.base import Encoder
from docvecs.encoders.table import Table
from docvecs.text.documents import Documents
from docvecs.text.key_index import KeyIndex
from docvecs.text.phrases import count_with_phrases
from docvecs.text.rows import Rows, count_entries

PROTOTYPE_TEMPERATURE = 0.1


class PoolingEncoder(Encoder):
    """`norm` divides a document's weights by their L1 or L2 norm. `output` is linear, sigmoid or unit."""

    kind = "pooling"
    importance: Tensor  # a factor for each word and phrase, such as its idf
    phrases: Tensor  # the keys of the phrases, whose rows follow those of the words
    prototypes: Tensor  # unit vectors; `pull` times those nearest to a unit output are added to it

    def __init__(
        self,
        n_words: int,
        dim: int,
        n_phrases: int = 0,
        longest_phrase: int = 1,
        log_counts: bool = False,
        norm: int | None = None,
        output: str = "linear",
        n_prototypes: int = 0,
        pull: float = 0.0,
    ) -> None:
        super().__init__(n_words=n_words, dim=dim, n_phrases=n_phrases, longest_phrase=longest_phrase)
        self.settings.update(log_counts=log_counts, norm=norm, output=output, n_prototypes=n_prototypes, pull=pull)
        self.longest_phrase = longest_phrase
        self.log_counts, self.norm, self.output, self.pull = log_counts, norm, output, pull
        self.register_buffer("prototypes", torch.zeros(n_prototypes, dim))
        self.table = Table(torch.empty(n_words + n_phrases, dim))
        self.register_buffer("importance", torch.ones(n_words + n_phrases))
        self.register_buffer("phrases", torch.zeros(n_phrases, dtype=torch.int64))
        self.bias = nn.Parameter(torch.zeros(dim)) if output == "sigmoid" else None

    @cached_property
    def _phrase_index(self) -> KeyIndex:
        return KeyIndex(self.phrases.cpu().numpy())

    @property
    def reads_counts(self) -> bool:
        return not len(self.phrases)

    def count(self, documents: Documents) -> Rows:
        if self.reads_counts:
            return documents.counts
        return self.count_parts(documents.tokens, documents.tokens.owners, len(documents))

    def count_parts(self, tokens: Rows, parts: np.ndarray, n_parts: int) -> Rows:
        """A bag of features for each part, given the part that each token is in."""
        if not len(self.phrases):
            return count_entries(parts, tokens.ids, n_parts)
        return count_with_phrases(tokens.ids, parts, n_parts, self._phrase_index, self.n_words, self.longest_phrase)

    def weigh(self, counts: Rows) -> Rows:
        weights = 1 + np.log(counts.values) if self.log_counts else counts.values
        weighted = counts.weighted(weights * self.importance.cpu().numpy().take(counts.ids))
        return weighted.normalised(self.norm) if self.norm else weighted

    def activate(self, pooled: Tensor) -> Tensor:
        if self.bias is not None:
            return torch.sigmoid(pooled + self.bias).clamp(min=1e-30)  # zeros mean that no word is known
        if self.output == "linear":
            return pooled
        units = functional.normalize(pooled)
        if not len(self.prototypes):
            return units
        shares = (units @ self.prototypes.T).div_(PROTOTYPE_TEMPERATURE).softmax(1)
        return functional.normalize(units.addmm(shares, self.prototypes, alpha=self.pull))

    def forward(self, documents: Documents) -> Tensor:
        return self.activate(self.table.pool(self.weigh(self.count(documents))))

    def word_vectors(self) -> Tensor:
        return self.table.weight[: self.n_words]
