"""Ranking by words and meaning together.

Every document gets a rough score, a shortlist gets exact ones, and the first results then vote for each other.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from docvecs.errors import DocvecsError
from docvecs.index import bm25
from docvecs.index.collection import Collection, Document, Id, cosines_with, label_word, norms_of
from docvecs.index.passages import Passage, best_passage
from docvecs.index.query import Query, count_phrases
from docvecs.inference.products import times, unit
from docvecs.text.tokenizer import Tokenizer
from docvecs.threads import lazy

WAYS = ("both", "words", "meaning")
WORDS_SHARE = 0.55
READ = 25  # of the first results, whose texts are read for pairs of words
VOTERS, VOTES_SHARE, VOTES_TEMPERATURE = 50, 0.4, 0.1
OWN_VOTE = 0.4  # a result votes for itself as one with this cosine would, so one that is like no other keeps its score
PHRASE_BONUS = 2  # more than any two other scores differ by
# Where a collection is too large to be exact: how many documents are scored again, and how many postings are read.
SHORTLISTS = {"both": 300, "words": 600, "meaning": 600}
POSTINGS_BUDGET = 200_000
QUERIES_AT_ONCE = 64


@dataclass
class Hit:
    id: Id
    score: float
    text: str = field(repr=False)
    labels: list[str] = field(repr=False)
    place: dict[str, object] = field(repr=False)
    _asked: tuple[dict[str, float], Tokenizer] = field(repr=False, compare=False)

    @lazy
    def passage(self) -> Passage:
        return best_passage(self.text, *self._asked)


@dataclass
class Answer:
    hits: list[Hit]
    corrections: dict[str, str]  # what was read in place of each typo
    missing: list[str]  # the query's words that no document has in any form
    is_understood: bool  # whether it has a word that a document has, or a meaning


def rank(
    collection: Collection,
    queries: Sequence[Query],
    encode: Callable[[list[str]], np.ndarray],
    k: int,
    by: str,
    labels: Sequence[str] | None = None,
) -> Iterator[Answer]:
    """The best `k` documents for each query, among those that have any of the labels."""
    if by not in WAYS:
        raise DocvecsError(f"Cannot search by {by!r}. Choose from: {', '.join(WAYS)}.")
    barred = None if labels is None else _lacking(labels, collection)
    # Queries go through each step together, because a step may be a pass over a file.
    for first in range(0, len(queries), QUERIES_AT_ONCE):
        searches = [_Search(collection, query, k, by, barred) for query in queries[first : first + QUERIES_AT_ONCE]]
        if by == "words":
            for search in searches:
                search.shortlist(None)
        else:
            _with_meaning(searches, collection, encode)
        if by == "both":
            _with_pairs(searches, collection)
        for search in searches:
            search.finish()
        documents = dict(_fetched(collection.documents, searches))
        yield from (search.answer(documents.get(search, [])) for search in searches)


def like_query(collection: Collection, position: int) -> Query:
    """For the documents that are like this one."""
    text = collection.documents(np.array([position]))[0].text
    words = collection.tokenizer.words(text)
    return Query(text, words, vector=collection.vectors(np.array([position]))[0], skip=position)


def _lacking(labels: Sequence[str], collection: Collection) -> np.ndarray:
    barred = np.ones(len(collection.statistics.lengths), bool)
    for postings in collection.postings(map(label_word, labels)).values():
        barred[postings.positions] = False
    return barred


def _with_meaning(searches: list["_Search"], collection: Collection, encode: Callable[[list[str]], np.ndarray]) -> None:
    given = [search.query.vector for search in searches if search.query.vector is not None]
    units = unit(np.array(given) if given else encode([search.corrected_text for search in searches]))
    all_cosines = collection.cosines(units, alone=searches[0].by == "meaning")
    for search, own, cosines in zip(searches, units, all_cosines, strict=True):
        search.unit = own
        search.shortlist(cosines if own.any() else None)
    for search, vectors in _fetched(collection.vectors, searches):
        search.rescore(vectors)


def _with_pairs(searches: list["_Search"], collection: Collection) -> None:
    for search in searches:
        search.keep_the_first()
    for search, pairs in _fetched(collection.pairs, [search for search in searches if len(search.terms) > 1], READ):
        search.add_pairs(pairs)


def _fetched(
    fetch: Callable[[np.ndarray], Any], searches: list["_Search"], most: int | None = None
) -> Iterator[tuple["_Search", Any]]:
    """Those searches that have documents left, each with what one call gave for them."""
    if wanted := {search: search.positions[:most] for search in searches if len(search.positions)}:
        found, done = fetch(np.concatenate(list(wanted.values()))), 0
        for search, positions in wanted.items():
            start, done = done, done + len(positions)
            yield search, found[start:done]


class _Search:
    """One query on its way. `positions` and `scores` are those of the documents that are still in the race."""

    def __init__(self, collection: Collection, query: Query, k: int, by: str, barred: np.ndarray | None) -> None:
        self.collection, self.query, self.k, self.by, self.barred = collection, query, k, by, barred
        self.sought = [] if by == "meaning" else query.sought
        self.terms, self.corrections = bm25.terms_of(self.sought, collection) if self.sought else ([], {})
        self.unit, self.positions = np.zeros(0), np.zeros(0, int)
        self.vectors: np.ndarray | None = None
        self.cosines: np.ndarray | None = None

    @property
    def corrected_text(self) -> str:
        if not self.corrections:
            return self.query.text
        text = self.query.text
        for word, start, stop in reversed(self.collection.tokenizer.places(text)):
            if word in self.corrections:
                text = text[:start] + self.corrections[word] + text[stop:]
        return text

    def shortlist(self, cosines: np.ndarray | None) -> None:
        if self.by == "meaning":
            if cosines is not None:
                self.positions = _best(self._allowed(cosines), self._room)
            return
        statistics, early = self.collection.statistics, self._affordable()
        words = self._allowed(bm25.score_all(self.terms[:early], statistics), 0)
        rough = self._allowed(_blend(words, cosines, out=cosines))
        holders, counts = self._phrase_holders(rough)
        self.positions = np.union1d(_best(rough, self._room), holders)
        self.words = words[self.positions] + bm25.score_some(self.terms[early:], statistics, self.positions)
        self.bonus = np.zeros(len(self.positions))
        self.bonus[self.positions.searchsorted(holders)] = PHRASE_BONUS * counts

    @property
    def _room(self) -> int:
        return max(self.k, VOTERS) if self.collection.is_exact else SHORTLISTS[self.by] + 4 * self.k

    def _affordable(self) -> int:
        """How many of the terms are scored for all documents. The common rest can only reorder the shortlist."""
        if self.collection.is_exact or self.barred is not None:
            return len(self.terms)
        total = found = 0
        for number, term in enumerate(self.terms):
            total += term.size
            if total > POSTINGS_BUDGET and found > self.k:
                return number
            found = max(len(postings.positions) for _, postings in term.forms)
        return len(self.terms)

    def _allowed(self, scores: np.ndarray, otherwise: float = -np.inf) -> np.ndarray:
        for ruled_out in self.barred, self.query.skip:
            if ruled_out is not None:
                scores[ruled_out] = otherwise
        return scores

    def _phrase_holders(self, rough: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best documents that have some of the phrases, and how many each has."""
        phrases, collection = self.query.phrases, self.collection
        found = collection.postings({word for phrase in phrases for word in phrase}) if phrases else {}
        having_words = [
            reduce(_common, sorted((found[word].positions for word in phrase), key=len))
            for phrase in phrases
            if found.keys() >= set(phrase)
        ]
        if not having_words:
            return np.zeros(0, int), np.zeros(0, int)
        positions, counts = np.unique(np.concatenate(having_words, dtype=int), return_counts=True)
        if all(len(phrase) == 1 for phrase in phrases):
            best = _best(rough[positions] + PHRASE_BONUS * counts, self._room)
            return positions[best], counts[best]
        # Only the texts can say whether the words stand together. Read the most promising ones until enough do.
        order = self._order(positions, rough[positions] + PHRASE_BONUS * counts)
        positions, counts, done = positions[order], counts[order], 0
        while done < len(positions) and np.count_nonzero(counts[:done] >= counts[done]) < self.k:
            start, done = done, done + min(max(done, READ), 5000)
            texts = [document.text for document in collection.documents(positions[start:done])]
            counts[start:done] = count_phrases(texts, phrases, collection.tokenizer)
        holders = np.flatnonzero(counts[:done])
        return positions[holders], counts[holders]

    def _order(self, positions: np.ndarray, scores: np.ndarray) -> np.ndarray:
        order = np.lexsort((self.collection.precedence(positions), -scores))
        return order[scores[order] > -np.inf]

    def rescore(self, vectors: np.ndarray) -> None:
        if self.unit.any():
            self.vectors, self.cosines = vectors, cosines_with(vectors, norms_of(vectors), self.unit)

    def keep_the_first(self) -> None:
        kept = self._order(self.positions, _blend(self.words, self.cosines) + self.bonus)[: max(self.k, VOTERS)]
        self.positions, self.words, self.bonus = self.positions[kept], self.words[kept], self.bonus[kept]
        if self.vectors is not None and self.cosines is not None:
            self.vectors, self.cosines = self.vectors[kept], self.cosines[kept]

    def add_pairs(self, pairs: list[np.ndarray]) -> None:
        words = [self.corrections.get(word, word) for word in self.sought]
        lengths = self.collection.statistics.relative_lengths[self.positions[:READ]]
        self.words[:READ] += bm25.score_pairs(words, {term.word: term.rarity for term in self.terms}, pairs, lengths)

    def finish(self) -> None:
        if self.by == "meaning":
            scores = np.zeros(0) if self.cosines is None else np.minimum(self.cosines, 1)
        else:
            scores = _blend(self.words, self.cosines).astype(float)
            if self.vectors is not None:
                voters = self._order(self.positions, scores)[:VOTERS]
                scores[voters] = _after_votes(scores[voters], unit(self.vectors[voters]))
            scores += self.bonus
        best = self._order(self.positions, scores)[: self.k]
        self.positions, self.scores = self.positions[best], scores[best]

    def answer(self, documents: list[Document]) -> Answer:
        weights = {term.word: term.rarity for term in self.terms}
        missing = [word for word in dict.fromkeys(self.sought) if self.corrections.get(word, word) not in weights]
        if self.by == "meaning":
            weights = dict.fromkeys(self.query.sought if self.query.skip is None else [], 1)
        else:
            weights |= {word: 100 for phrase in self.query.phrases for word in phrase}
        asked = weights, self.collection.tokenizer
        hits = [
            Hit(document.id, score, document.text, list(document.labels), document.place, asked)
            for score, document in zip(self.scores.tolist(), documents, strict=True)
        ]
        return Answer(hits, self.corrections, missing, bool(self.terms or self.unit.any()))


def _blend(words: np.ndarray, cosines: np.ndarray | None, out: np.ndarray | None = None) -> np.ndarray:
    """BM25, as a share of the best, with the cosine. A document that has neither gets -inf."""
    best = float(words.max(initial=0)) or 1
    if cosines is None:
        return np.where(words > 0, words / best, -np.inf)
    scores = np.multiply(cosines, (1 - WORDS_SHARE) / WORDS_SHARE * best, out=out)
    meaningless = np.flatnonzero(scores == -np.inf)
    scores[meaningless[words[meaningless] > 0]] = 0
    scores += words
    scores *= WORDS_SHARE / best
    return scores


def _after_votes(scores: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Each score moves towards those of the results that are most like it, as relevant documents tend to be alike."""
    likeness = np.exp(times(units, units.T).astype(float) / VOTES_TEMPERATURE)
    np.fill_diagonal(likeness, np.exp(OWN_VOTE / VOTES_TEMPERATURE))
    return (1 - VOTES_SHARE) * scores + VOTES_SHARE * (likeness @ scores) / likeness.sum(1)


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest scores and of those that tie with them, in ascending order."""
    sample = scores[:: max(1, len(scores) // (64 * count))]  # its best are a cheap bound on the best of all
    positions = np.flatnonzero(scores >= _cut(sample, count))
    return positions[scores[positions] >= _cut(scores[positions], count)]


def _cut(scores: np.ndarray, count: int) -> float:
    return max(np.partition(scores, -count)[-count] if len(scores) > count else -np.inf, -2)


def _common(few: np.ndarray, many: np.ndarray) -> np.ndarray:
    return few[many[np.searchsorted(many[:-1], few)] == few]
