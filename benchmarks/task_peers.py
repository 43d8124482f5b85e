"""The peers of benchmarks.tasks. Each gives rows for a task's documents and queries, to be compared by cosine."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from benchmarks.pretrained import minilm_rows

STEMMERS = {"en": "english", "de": "german", "tr": "turkish", "ar": "arabic"}
STOP_LISTS = {"en", "de", "tr"}  # those that bm25s has


def terms(texts, language):
    """Stems without stop words, in the task's own language. In Chinese, characters and their pairs."""
    import bm25s
    import Stemmer

    if language == "zh":
        pieces = (re.findall(r"[一-鿿]|[^\W一-鿿]+", text.lower()) for text in texts)
        return [[*each, *map("".join, pairwise(each))] for each in pieces]
    options = {"stopwords": language if language in STOP_LISTS else [], "stemmer": Stemmer.Stemmer(STEMMERS[language])}
    return bm25s.tokenize(texts, **options, return_ids=False, show_progress=False)


def tf_idf(documents, queries, language, out):
    vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32)
    return vectorizer.fit_transform(terms(documents, language)), vectorizer.transform(terms(queries, language))


def bm25(documents, queries, language, out):
    """One more column gives all documents the same length, so that cosines rank as BM25's dot products do."""
    import bm25s

    index = bm25s.BM25()
    index.index(terms(documents, language), create_empty_token=False, show_progress=False)
    parts = [index.scores[part] for part in ("data", "indices", "indptr")]
    weights = csc_array(tuple(parts), (len(documents), len(index.vocab_dict)), float)
    counts = CountVectorizer(analyzer=list, vocabulary=index.vocab_dict, dtype=float).transform(
        terms(queries, language)
    )
    squares = weights.power(2).sum(1)
    padding = csr_array(np.sqrt(squares.max() - squares)[:, None]), csr_array((len(queries), 1))
    return [hstack(pair, "csr") for pair in zip((weights, counts), padding, strict=True)]


def word_llama(documents, queries, language, out):
    import wordllama

    model = wordllama.WordLlama.load(cache_dir=Path(wordllama.__file__).parent, disable_download=True)
    return [model.embed(texts, batch_size=1) for texts in (documents, queries)]  # batches are padded to their longest


def minilm(documents, queries, language, out):
    return [minilm_rows(texts, out / "minilm")["vector"].to_numpy() for texts in (documents, queries)]


PEERS = {"tf-idf": tf_idf, "BM25": bm25, "WordLlama": word_llama, "MiniLM": minilm}
