"""The default model: `contrastive`, with a pretrained table of word pieces as one more part. See docs/adapted.md."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from docvecs.disk.paths import typed_path
from docvecs.encoders.table import rows_of
from docvecs.inference.spelling import SpellingPooling
from docvecs.models.contrastive import Candidate, Contrastive
from docvecs.models.parts import Part, Term
from docvecs.models.static import WORDLLAMA, static_table
from docvecs.models.weighting import idf

START_PRIOR = 15


@dataclass(eq=False, kw_only=True)
class Adapted(Contrastive):
    start: str

    @property
    def sources(self) -> list[Path]:
        folder = typed_path(self.start)
        return [] if self.start == WORDLLAMA else sorted(path for path in folder.rglob("*") if path.is_file())

    @property
    def outside_knowledge(self) -> list[str]:
        return [typed_path(self.start).resolve().name if self.sources else self.start]

    def spelling_form(self) -> SpellingPooling:
        form, self.static = super().spelling_form(), static_table(self.start)
        form.weights |= {"piece_ends": self.static.pieces.ends, "piece_longest": self.static.pieces.longest}
        self.n_features += len(self.static.vectors)
        return form

    def fixed_parts(self, is_taught: np.ndarray) -> dict[str, Candidate]:
        vectors = self.static.vectors
        start = Part.of(Term(self.spelt_rows()[:, -len(vectors) :], vectors), self.sample).standardised()
        # The start counts as far as it knows the language: by the share of the text that it has whole words for.
        words = rows_of(self.sample_words)
        weights = idf([words], self.n_words)[words.ids]
        known = np.average(self.static.has_whole(self.training_set.vocabulary.words)[words.ids], weights=weights)
        return {"start": Candidate(start, start, START_PRIOR, float(known))} | super().fixed_parts(is_taught)
