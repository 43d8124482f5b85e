"""The default model: `contrastive`, with what a pretrained table, an earlier run or a teacher knows.

docs/adapted.md gives the method.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import normalize

from docvecs.data.corpus import Corpus
from docvecs.disk.paths import typed_path
from docvecs.encoders.table import rows_of
from docvecs.errors import DocvecsError
from docvecs.inference.model import Model, load
from docvecs.inference.spelling import SpellingPooling
from docvecs.models.contrastive import Candidate, Contrastive
from docvecs.models.going_on import gone_on, with_words
from docvecs.models.parts import Part, Term, product
from docvecs.models.regression import imitation, neighbourhoods
from docvecs.models.sentence_model import SentenceModel
from docvecs.models.static import WORDLLAMA, static_table
from docvecs.models.weighting import idf
from docvecs.terminal.progress import log

START_PRIOR = 15
MIN_TRUST = 0.01  # so that an unknown word still has a vector
EARLIER_PRIOR = 3
TEACHER_SHARE = 0.8
TEACHER_DOUBT = 0.5


@dataclass(eq=False, kw_only=True)
class Adapted(Contrastive):
    start: str
    teacher: str | None
    teacher_documents: int

    @cached_property
    def _earlier_folder(self) -> Path | None:
        """The saved model that `start` names, if it does."""
        folders = [] if self.start == WORDLLAMA else [typed_path(self.start) / "model", typed_path(self.start)]
        return next((folder for folder in folders if (folder / "model.json").is_file()), None)

    @property
    def _start_files(self) -> list[Path]:
        folder = self._earlier_folder or typed_path(self.start)
        return [] if self.start == WORDLLAMA else sorted(filter(Path.is_file, folder.absolute().rglob("*")))

    @property
    def sources(self) -> list[Path]:
        return self._start_files + (SentenceModel(self.teacher).files if self.teacher else [])

    @property
    def outside_knowledge(self) -> list[str]:
        start = typed_path(self.start).resolve().name if self._start_files else self.start
        return [start, *([SentenceModel(self.teacher).name] if self.teacher else [])]

    def build(self) -> None:
        self.earlier = self._earlier_folder and self._continued(load(self._earlier_folder))
        self.static = None if self.earlier else static_table(self.start)
        if self.teacher:  # it reads words in order, and pairs of them can learn some of that
            self.longest_phrase = self.longest_phrase or 2
        super().build()
        if self.teacher:
            self._listen(SentenceModel(self.teacher))

    def _continued(self, earlier: Model) -> Model:
        vocabulary, kind = self.training_set.vocabulary, earlier.vocabulary.tokenizer.kind
        if not isinstance(earlier.encoder, SpellingPooling):
            raise DocvecsError(
                f"Cannot go on from {self.start}: only adapted and contrastive models of docvecs 0.3 or later can go "
                "on learning. Fit a new model on all the texts."
            )
        if kind != vocabulary.tokenizer.kind:
            raise DocvecsError(f"{self.start} has another tokenizer. To go on from it, add data.tokenizer={kind}.")
        self.dim = earlier.dim
        log.info(f"{self.name}: going on from {len(earlier.words):,} words in {self.dim} dimensions")
        return with_words(earlier, vocabulary.words)

    def _listen(self, teacher: SentenceModel) -> None:
        self.heard = np.sort(self.rng.permutation(len(self.sampled))[: self.teacher_documents])
        log.info(f"{self.name}: {teacher.name} reads {len(self.heard):,} documents")
        vectors = normalize(torch.from_numpy(teacher.encode(self.training_set.texts(self.sampled[self.heard]))))
        if not vectors.isfinite().all():
            raise DocvecsError(f"{self.teacher} gives vectors that are not finite. Choose another model.teacher.")
        vectors = normalize(vectors - vectors.mean(0))
        walk = neighbourhoods(vectors)  # what a text shares with its neighbours is what its words can learn
        self.lessons = normalize(vectors + product(walk, product(walk, vectors)))

    def spelling_form(self) -> SpellingPooling:
        form = super().spelling_form()
        if self.static:
            form.weights |= {"piece_ends": self.static.pieces.ends, "piece_longest": self.static.pieces.longest}
            self.n_features += len(self.static.vectors)
        return form

    def fixed_parts(self, is_taught: np.ndarray) -> dict[str, Candidate]:
        if self.static:
            term = Term(self.spelt_rows()[:, -len(self.static.vectors) :], self.static.vectors)
            # It is trusted as far as it knows the language: by how much of the text it has whole words for.
            words, is_whole = rows_of(self.sample_words), self.static.has_whole(self.training_set.vocabulary.words)
            prior, trust = START_PRIOR, np.average(is_whole[words.ids], weights=idf([words], self.n_words)[words.ids])
        else:
            assert self.earlier
            vectors = torch.from_numpy(self.earlier.encoder.word_vectors()[: self.n_words])
            term, prior, trust = (
                Term(self.own_rows(np.ones(self.n_words))[:, : self.n_words], vectors),
                EARLIER_PRIOR,
                1,
            )
        start = Part.of(term, self.sample).standardised()
        return {"start": Candidate(start, start, prior, max(float(trust), MIN_TRUST))} | super().fixed_parts(is_taught)

    def joined(self) -> Part:
        own = super().joined()
        if not self.teacher:
            return own
        known = self.sample @ self.own_rows(np.ones(self.form.n_known))
        taught = imitation(own, known, self.lessons, TEACHER_DOUBT, self.heard).standardised()
        both = (taught * TEACHER_SHARE**0.5).beside(own * (1 - TEACHER_SHARE) ** 0.5)
        return both.principal(self.working_dim, self.strangers)

    def frozen_encoder(self) -> SpellingPooling:
        return self.finished(self.joined(), self.breadth * (1 - TEACHER_SHARE if self.teacher else 1))

    @torch.no_grad()
    def export(self) -> Model | None:
        if not self.earlier:
            return super().export()
        texts, fresh = self.training_set.texts(self.sampled), self.joined().vectors
        return Model(self.name, self.earlier.vocabulary, gone_on(self.earlier, texts, fresh, self.documents_each))

    def vectors(self, trained: Model | None, corpus: Corpus, rows: np.ndarray) -> np.ndarray:
        if trained and len(rows) and len(trained.words) > len(corpus.vocabulary):  # it knows an earlier run's too
            return np.concatenate([trained.encode_strings(texts) for texts in corpus.texts(rows)])
        return super().vectors(trained, corpus, rows)
