"""Pairs of neighbouring words as features."""

import numpy as np

from docvecs.text.documents import Documents
from docvecs.text.key_index import KeyIndex
from docvecs.text.rows import Rows, count_entries


def pair_keys(tokens: Rows) -> np.ndarray:
    """For each token, a key for it and the next one; -1 at a document's end."""
    keys = tokens.ids.astype(np.int64) << 32
    keys[:-1] |= tokens.ids[1:]
    keys[tokens.offsets[1:][tokens.lengths > 0] - 1] = -1
    return keys


def common_pairs(documents: Documents, max_pairs: int, min_count: int) -> np.ndarray:
    """The keys of the commonest pairs, commonest first."""
    keys, counts = np.unique(pair_keys(documents.tokens), return_counts=True)
    kept = (counts >= min_count) & (keys >= 0)
    return keys[kept][np.argsort(-counts[kept], kind="stable")[:max_pairs]]


def count_words_and_pairs(tokens: Rows, parts: np.ndarray, n_parts: int, pairs: KeyIndex, n_words: int) -> Rows:
    """A bag for each part, given each token's. Pairs are numbered after the words, and never span two parts."""
    within = np.flatnonzero(parts[:-1] == parts[1:])
    found = pairs.find(pair_keys(tokens)[within])
    known = np.flatnonzero(found >= 0)
    owners = np.concatenate([parts, parts[within[known]]])
    return count_entries(owners, np.concatenate([tokens.ids, found[known] + n_words]), n_parts)
