"""The neighbours of a few words, in each of the model's word tables."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from docvecs.callbacks.evaluation import Evaluation, Results, Scored
from docvecs.inference.nearest import nearest

N_WORDS = 8


@dataclass
class NearestWords(Evaluation):
    words: list[str]  # those that the corpus lacks are replaced by fairly common words of its own
    k: int

    def evaluate(self, scored: Scored) -> Results:
        if not scored.trained:
            return
        vocabulary = scored.trained.vocabulary
        asked = vocabulary.find([str(word) for word in self.words])
        spread = np.linspace(0.1, 1, N_WORDS) * (min(len(vocabulary), 1500) - 1)
        chosen = list(dict.fromkeys([*asked[asked >= 0], *spread.astype(int)]))[: max(N_WORDS, len(asked))]
        rows = [
            (name, vocabulary.words[word], ", ".join(vocabulary.words[row] for row, _ in found))
            for name, table in scored.trained.word_tables.items()
            for word in chosen
            for found in [nearest(table[word], table, self.k, skip=word)]
        ]
        yield "nearest_words", pl.DataFrame(rows, ["table", "word", "neighbours"], orient="row")
