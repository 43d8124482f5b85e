"""Topic proportions for any document, by folding it in against frozen topics."""

from dataclasses import dataclass

import numpy as np

from docvecs.inference.encoder import Encoder
from docvecs.inference.products import dots, pool
from docvecs.text.documents import Documents


@dataclass(eq=False, kw_only=True)
class Topics(Encoder):
    """The Gibbs sampler's update with expected counts in place of draws, so it is deterministic. Its weights:

    topics  (words, dim) the probability of each word in each topic
    """

    kind = "topics"

    alpha: float
    steps: int

    def forward(self, documents: Documents) -> np.ndarray:
        counts, topics = documents.counts, self.weights["topics"]
        assigned = np.zeros((len(counts), self.dim), np.float32)
        for _ in range(self.steps):
            mixture = assigned + self.alpha
            assigned = mixture * pool(counts.weighted(counts.values / dots(counts, mixture, topics)), topics)
        # Without the prior, which would make all short documents look alike.
        return assigned / counts.sums()[:, None]

    def word_vectors(self) -> np.ndarray:
        return self.weights["topics"]
