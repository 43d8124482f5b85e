"""Topic proportions for any document, by folding it in against frozen topics."""

import torch
from torch import Tensor

from docvecs.encoders.base import Encoder
from docvecs.encoders.table import dots, pool, tensor
from docvecs.text.documents import Documents


class TopicEncoder(Encoder):
    """The Gibbs sampler's update with expected counts in place of draws, so it is deterministic."""

    kind = "topics"
    topics: Tensor  # (words, dim): the probability of each word in each topic

    def __init__(self, n_words: int, dim: int, alpha: float, steps: int) -> None:
        super().__init__(n_words=n_words, dim=dim, alpha=alpha, steps=steps)
        self.alpha, self.steps = alpha, steps
        self.register_buffer("topics", torch.zeros(n_words, dim))

    def forward(self, documents: Documents) -> Tensor:
        counts = documents.counts
        assigned = self.topics.new_zeros(len(counts), self.dim)
        for _ in range(self.steps):
            mixture = assigned + self.alpha
            ratios = counts.values / dots(counts, mixture, self.topics).cpu().numpy()
            assigned = mixture * pool(counts.weighted(ratios), self.topics)
        # Without the prior, which would make all short documents look alike.
        return assigned / tensor(counts.sums(), assigned)[:, None]

    def word_vectors(self) -> Tensor:
        return self.topics
