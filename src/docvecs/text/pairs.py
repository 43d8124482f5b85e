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


def count_words_and_pairs(tokens: Rows, pairs: KeyIndex, n_words: int) -> Rows:
    """Bags in which the pairs are numbered after the words."""
    found = pairs.find(pair_keys(tokens))
    known = np.flatnonzero(found >= 0)
    owners = np.concatenate([tokens.owners, tokens.owners[known]])
    return count_entries(owners, np.concatenate([tokens.ids, found[known] + n_words]), len(tokens))
