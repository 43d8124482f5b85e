"""A document's vector as a weighted sum of its words' vectors."""

from dataclasses import dataclass

import numpy as np

from docvecs.inference.encoder import Encoder
from docvecs.inference.products import pool, sigmoid, times, unit
from docvecs.text.documents import Documents
from docvecs.text.key_index import KeyIndex
from docvecs.text.phrases import count_with_phrases
from docvecs.text.rows import Rows, count_entries
from docvecs.threads import lazy

PROTOTYPE_TEMPERATURE = 0.1


@dataclass(eq=False, kw_only=True)
class Pooling(Encoder):
    """Its weights:

    table.weight  (words + phrases, dim)
    importance    (words + phrases,) a factor for each, such as its idf
    phrases       the keys of the phrases, whose rows follow those of the words
    bias          (dim,) for a sigmoid output
    prototypes    unit vectors; `pull` times those nearest to a unit output are added to it
    """

    kind = "pooling"

    n_phrases: int = 0
    longest_phrase: int = 1
    log_counts: bool = False
    norm: int | None = None  # divide a document's weights by their L1 or L2 norm
    output: str = "linear"  # or sigmoid, or unit
    n_prototypes: int = 0
    pull: float = 0.0

    @lazy
    def _phrase_index(self) -> KeyIndex:
        return KeyIndex(self.weights["phrases"])

    @property
    def reads_counts(self) -> bool:
        return not self.n_phrases

    def count(self, documents: Documents) -> Rows:
        if self.reads_counts:
            return documents.counts
        return self.count_parts(documents.tokens, documents.tokens.owners, len(documents))

    def count_parts(self, tokens: Rows, parts: np.ndarray, n_parts: int) -> Rows:
        """A bag of features for each part, given the part that each token is in."""
        if not self.n_phrases:
            return count_entries(parts, tokens.ids, n_parts)
        return count_with_phrases(tokens.ids, parts, n_parts, self._phrase_index, self.n_words, self.longest_phrase)

    def damped(self, counts: Rows) -> Rows:
        return counts.weighted(1 + np.log(counts.values)) if self.log_counts else counts

    def weigh(self, counts: Rows) -> Rows:
        weighted = counts.weighted(self.damped(counts).values * self.weights["importance"].take(counts.ids))
        return weighted.normalised(self.norm) if self.norm else weighted

    def pooled(self, documents: Documents) -> np.ndarray:
        return pool(self.weigh(self.count(documents)), self.weights["table.weight"])

    def forward(self, documents: Documents) -> np.ndarray:
        pooled = self.pooled(documents)
        if self.output == "linear":
            return pooled
        if self.output == "sigmoid":
            return sigmoid(pooled + self.weights["bias"])
        return self._pulled(unit(pooled)) if self.n_prototypes else unit(pooled)

    def _pulled(self, units: np.ndarray) -> np.ndarray:
        prototypes = self.weights["prototypes"]
        shares = np.exp(times(units, prototypes.T) / PROTOTYPE_TEMPERATURE)  # cosines are too small to overflow it
        shares *= units.any(1, keepdims=True) * (self.pull / shares.sum(1, keepdims=True))  # zeros stay zeros
        return unit(units + times(shares, prototypes))

    def word_vectors(self) -> np.ndarray:
        return self.weights["table.weight"][: self.n_words]
