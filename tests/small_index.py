"""A model that needs no training, and the saved index of the current format. Run this file only for a new format."""

from pathlib import Path

import numpy as np
from planted import planted

from docvecs import Index
from docvecs.index.database import FORMAT_VERSION
from docvecs.inference.model import Model
from docvecs.inference.pooling import Pooling
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary

SAVED = Path(__file__).parent / "saved_indexes"
TEXTS, LABELS = planted(240)


def small_model(dim=16, seed=0):
    """The words of each planted topic lie near each other."""
    rng = np.random.default_rng(seed)
    words = sorted({word for text in TEXTS for word in text.split()})
    centres = {f"topic{number}": rng.normal(size=dim) for number in range(4)}
    table = np.array([rng.normal(size=dim) + centres.get(word[:6], 0) for word in words], np.float32)
    weights = {"table.weight": table, "importance": np.ones(len(words), np.float32)}
    return Model("small", Vocabulary(words, Tokenizer()), Pooling(n_words=len(words), dim=dim, weights=weights))


if __name__ == "__main__":
    index = Index.create(SAVED / f"v{FORMAT_VERSION}", small_model(4))
    index.add(TEXTS[:12], range(12), LABELS[:12])
    index.add(["The printers show ERR-4821 in 東京", "gone"], ["T1", "T2"])
    index.remove("T2")
