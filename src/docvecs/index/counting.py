"""Turning a batch of documents inside out: for each word, the documents that have it."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from docvecs.index.collection import Postings, label_word
from docvecs.text.rows import count_entries, spans
from docvecs.text.tokenizer import Tokenizer
from docvecs.threads import map_ahead, thread_count

CHUNK_CHARACTERS = 1 << 23  # large, since each distinct word of a chunk costs a string


@dataclass
class Inverted:
    words: list[str]
    offsets: np.ndarray  # where each word's postings start
    postings: Postings
    lengths: np.ndarray  # of the documents, in words

    def of(self, number: int) -> Postings:
        span = slice(*self.offsets[number : number + 2])
        return Postings(self.postings.positions[span], self.postings.counts[span])


def invert(texts: list[str], labels: list[list[str]], positions: np.ndarray, tokenizer: Tokenizer) -> Inverted:
    numbers: dict[str, int] = defaultdict(count().__next__)
    words, lengths = [], []
    threads = min(thread_count(), 2)  # more would take memory, and only wait for the interpreter's lock
    chunks = spans(np.fromiter(map(len, texts), int, len(texts)) + 1, CHUNK_CHARACTERS)
    for distinct, tokens in map_ahead(lambda chunk: tokenizer.split(texts[chunk]), chunks, threads):
        words.append(np.fromiter(map(numbers.__getitem__, distinct), np.int32, len(distinct))[tokens.ids])
        lengths.append(tokens.lengths)
    words.append(np.array([numbers[label_word(label)] for own in labels for label in own], np.int32))
    sizes, rows = np.concatenate(lengths), np.arange(len(texts), dtype=np.int32)
    owners = np.concatenate([rows.repeat(sizes), rows.repeat([len(own) for own in labels])])
    bags = count_entries(np.concatenate(words), owners, len(numbers))
    # BM25 hardly tells 255 from more.
    postings = Postings(positions.astype("<u4")[bags.ids], np.minimum(bags.values, 255).astype(np.uint8))
    return Inverted(list(numbers), bags.offsets, postings, sizes)
