"""Topic proportions for any document, by folding it in against frozen topics."""

from dataclasses import dataclass

import numpy as np

from docvecs.inference.encoder import Encoder
from docvecs.inference.gathered import NUMBERS_AT_ONCE, gathered
from docvecs.text.documents import Documents


@dataclass(eq=False, kw_only=True)
class Topics(Encoder):
    """The Gibbs sampler's update with expected counts in place of draws, so it is deterministic. Its weights:

    topics  (words, dim) the probability of each word in each topic
    """

    kind = "topics"

    alpha: float
    steps: int

    @property
    def tokens_at_once(self) -> int:
        return NUMBERS_AT_ONCE // self.dim

    def forward(self, documents: Documents) -> np.ndarray:
        counts = documents.counts
        words = gathered(counts, self.weights["topics"])
        assigned = np.zeros((*words.shape, self.dim), np.float32)
        for _ in range(self.steps):
            mixture = assigned + self.alpha
            assigned = mixture * words.pool(counts.values / words.dots(mixture))
        # Without the prior, which would make all short documents look alike.
        return assigned / counts.sums()[:, None]

    def word_vectors(self) -> np.ndarray:
        return self.weights["topics"]
