"""BM25, in which a word's other forms count as fractions of it."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from docvecs.index.collection import Collection, Postings, Statistics, forms_in
from docvecs.index.forms import SAME_STEM, respellings
from docvecs.index.pairs import word_keys

K1, B = 1.2, 0.6
PAIR_SHARE = 0.3


@dataclass
class Term:
    word: str
    repeats: int  # in the query
    rarity: float
    forms: list[tuple[float, Postings]]

    def __post_init__(self) -> None:
        self.weight = self.repeats * self.rarity
        self.size = sum(len(postings.positions) for _, postings in self.forms)


def terms_of(words: list[str], collection: Collection) -> tuple[list[Term], dict[str, str]]:
    """The terms that some document has, rarest first, and what was read in place of each typo."""
    repeats = Counter(words)
    shares = {word: forms_in(collection, word) for word in repeats}
    found = collection.postings({form for forms in shares.values() for form in forms})
    terms, corrections = [], {}
    for typed, forms in shares.items():
        is_known = any(share >= SAME_STEM and form in found for form, share in forms.items())
        if not is_known and (near := collection.postings(respellings(typed, collection))):
            corrections[typed] = max(sorted(near), key=lambda word: len(near[word].positions))
            forms = forms | dict.fromkeys(sorted(near), SAME_STEM) | forms_in(collection, corrections[typed])
            found |= collection.postings(forms)
        if present := [(share, found[form]) for form, share in forms.items() if form in found]:
            rarity = _rarity(present, collection.statistics.count)
            terms.append(Term(corrections.get(typed, typed), repeats[typed], rarity, present))
    return sorted(terms, key=lambda term: term.size), corrections


def _rarity(forms: list[tuple[float, Postings]], count: int) -> float:
    """The idf, taking the forms to be independent, so that no postings need merging."""
    having = count * (1 - math.prod(1 - share * len(postings.positions) / count for share, postings in forms))
    return math.log1p((count - having + 0.5) / (having + 0.5))


def score_all(terms: list[Term], statistics: Statistics) -> np.ndarray:
    scores = np.zeros(len(statistics.lengths), np.float32)
    if not (forms := [form for term in terms for form in term.forms]):
        return scores
    positions = np.concatenate([postings.positions for _, postings in forms], dtype=np.intp)
    counts = np.concatenate([postings.counts for _, postings in forms], dtype=np.float32)
    counts *= np.array([share for share, _ in forms], np.float32).repeat([len(own.counts) for _, own in forms])
    together, stop = counts.copy(), 0  # for each posting, the count of all of its term's forms in its document
    for term in terms:
        start, stop = stop, stop + term.size
        if len(term.forms) > 1:
            np.add.at(scores, own := positions[start:stop], counts[start:stop])
            together[start:stop] = scores[own]
            scores[own] = 0
        counts[start:stop] *= term.weight
    np.add.at(scores, positions, counts / _damping(together, statistics.relative_lengths[positions]))
    return scores


def score_some(terms: list[Term], statistics: Statistics, positions: np.ndarray) -> np.ndarray:
    """The same for a few documents, in a time that hardly depends on how common the terms are."""
    scores, wanted = np.zeros(len(positions), np.float32), positions.astype(np.uint32)
    for term in terms:
        totals = np.zeros_like(scores)
        for share, postings in term.forms:
            at = np.searchsorted(postings.positions[:-1], wanted)
            totals += (postings.positions[at] == wanted) * postings.counts[at] * np.float32(share)
        scores += totals * term.weight / _damping(totals, statistics.relative_lengths[positions])
    return scores


def score_pairs(
    words: list[str], weights: dict[str, float], documents: list[np.ndarray], relative_lengths: np.ndarray
) -> np.ndarray:
    """BM25 for the pairs of the query's words. A pair counts as a share of its two words."""
    keys_of = dict(zip(weights, word_keys(list(weights)), strict=True))
    pairs = [(a, b) for a, b in pairwise(words) if a in weights and b in weights]
    asked = {keys_of[a] + keys_of[b]: weights[a] + weights[b] for a, b in pairs}
    if not asked or not documents:
        return np.zeros(len(documents))
    wanted, keys = np.array(sorted(asked), np.uint32), np.concatenate(documents)
    found = np.flatnonzero(wanted[wanted[:-1].searchsorted(keys)] == keys)
    owners = np.cumsum([len(own) for own in documents]).searchsorted(found, "right")
    counts = np.zeros((len(documents), len(wanted)))
    np.add.at(counts, (owners, wanted.searchsorted(keys[found])), 1)
    shares = counts / _damping(counts, relative_lengths[:, None])
    return PAIR_SHARE * (shares * [asked[key] for key in sorted(asked)]).sum(1)


def _damping(totals: np.ndarray, relative_lengths: np.ndarray) -> np.ndarray:
    return totals + K1 * (1 - B) + K1 * B * relative_lengths
