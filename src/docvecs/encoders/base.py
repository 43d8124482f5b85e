"""What every encoder has."""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from docvecs.text.documents import Documents


class Encoder(nn.Module):
    """`forward` maps `Documents` to vectors. `settings` are the constructor's arguments, saved as JSON."""

    kind: ClassVar[str]

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = settings
        self.n_words: int = settings["n_words"]
        self.dim: int = settings["dim"]

    @property
    def reads_counts(self) -> bool:
        """Whether bags of words are worth making ahead of `forward`, or it needs the words in order."""
        return True

    def word_vectors(self) -> Tensor:
        """A row for each word, unless the model saves a better table under the name "global"."""
        raise NotImplementedError

    @torch.no_grad()
    def encode(self, documents: Documents) -> np.ndarray:
        """Float32 vectors, and zeros for a document with no known word."""
        vectors = np.zeros((len(documents), self.dim), np.float32)
        known = np.flatnonzero(documents.lengths)
        done = 0
        for chunk in (documents if len(known) == len(documents) else documents.take(known)).chunks():
            vectors[known[done : done + len(chunk)]] = self(chunk).float().cpu().numpy()
            done += len(chunk)
        return vectors
