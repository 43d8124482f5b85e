"""What every trained encoder has."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from docvecs.text.documents import TOKENS_AT_ONCE, Documents


@dataclass(eq=False, kw_only=True)
class Encoder:
    """`forward` maps `Documents` to vectors. `weights` are saved as tensors, and the other fields as JSON."""

    kind: ClassVar[str]  # its name in a saved model

    n_words: int
    dim: int
    weights: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    @classmethod
    def kinds(cls) -> dict[str, type["Encoder"]]:
        """Those that the program has imported. A saved model names a kind, and never code to import."""
        found = {cls.kind: cls} if "kind" in vars(cls) else {}
        for subclass in cls.__subclasses__():
            found = subclass.kinds() | found
        return found

    @property
    def settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "weights"}

    @property
    def reads_counts(self) -> bool:
        """Whether bags of words are worth making ahead of `forward`, or it needs the words in order."""
        return True

    @property
    def reads_unknown(self) -> bool:
        """Whether `forward` uses `documents.unknown`, and so takes documents that have no other words."""
        return False

    @property
    def tokens_at_once(self) -> int:
        return TOKENS_AT_ONCE

    def forward(self, documents: Documents) -> np.ndarray:
        """A row for each document. None of them is empty."""
        raise NotImplementedError

    def word_vectors(self) -> np.ndarray:
        """A row for each word, unless the model saves a better table under the name "global"."""
        raise NotImplementedError

    def frozen(self) -> "Encoder":
        return self

    def encode(self, documents: Documents) -> np.ndarray:
        """Float32 vectors, and zeros for a document with no known word."""
        vectors = np.zeros((len(documents), self.dim), np.float32)
        known = (documents.full_lengths if self.reads_unknown else documents.lengths).nonzero()[0]
        done = 0
        for chunk in (documents if len(known) == len(documents) else documents.take(known)).chunks(self.tokens_at_once):
            vectors[known[done : done + len(chunk)]] = self.forward(chunk)
            done += len(chunk)
        return vectors
