"""Words that stand next to each other in the query and in a document. Only the first results are looked at."""

from itertools import pairwise
from zlib import crc32

import numpy as np

from docvecs.index.query import FILLER
from docvecs.text.tokenizer import Tokenizer

LETTERS = 5  # of each word, which leaves out most endings in any language
FIRST_CHARACTERS = 20_000  # of each document


def pairs_of(texts: list[str], tokenizer: Tokenizer) -> list[np.ndarray]:
    """For each text, a key for each two neighbours, in either order: the sum of their `word_keys`."""
    words, tokens = tokenizer.split([text[:FIRST_CHARACTERS] for text in texts])
    kept = tokens.keep(np.array([word not in FILLER for word in words], bool)[tokens.ids])
    keys = np.array(word_keys(words), np.uint32)[kept.ids]
    sums = keys[:-1] + keys[1:]
    return [sums[start : max(start, stop - 1)] for start, stop in pairwise(kept.offsets.tolist())]


def word_keys(words: list[str]) -> list[int]:
    return [crc32(word[:LETTERS].encode()) >> 1 for word in words]
