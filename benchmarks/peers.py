"""docvecs and its peers behind one interface, each from raw text.

Every peer is handed the corpus's vocabulary for free, so that all see the same words.
"""

import re
import time
import warnings

import numpy as np
import tomotopy
import torch
from gensim.models import Doc2Vec, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from docvecs import DocVectorizer, NoKnownWordsWarning

warnings.filterwarnings("ignore", category=NoKnownWordsWarning)
warnings.filterwarnings("ignore", "The training result may differ")

# The SAVAE paper's section 4.2.
PAPER_DOC2VEC = {"dm": 0, "dbow_words": 1, "window": 10, "negative": 10, "sample": 1e-4, "alpha": 0.05,
                 "min_alpha": 0, "epochs": 20}  # fmt: skip


class Peer:
    def __init__(self, corpus, dim=50, seed=0, **settings):
        self.corpus, self.dim, self.seed, self.settings = corpus, dim, seed, settings
        self.known = set(corpus.vocabulary.words)
        pattern = {"sklearn": r"\w\w+", "whitespace": r"\S+", "unicode": r"\w+"}[corpus.tokenizer]
        self._find = re.compile(pattern).findall

    def words(self, text):
        return [word for word in self._find(text.lower()) if word in self.known]

    def fitted_vectors(self, texts, places):
        """The vectors of some of the texts that it was fitted on."""
        return self.encode([texts[place] for place in places])


class Ours(Peer):
    def fit(self, texts):
        limits = {key: getattr(self.corpus, key) for key in ("tokenizer", "max_words", "min_docs", "min_count")}
        self.model = DocVectorizer(dim=self.dim, seed=self.seed, **limits, **self.settings).fit(texts)

    def encode(self, texts):
        return self.model.transform(texts)


class GensimDoc2Vec(Peer):
    def fit(self, texts):
        documents = [TaggedDocument(self.words(text), [number]) for number, text in enumerate(texts)]
        common = {
            "vector_size": self.dim,
            "seed": self.seed,
            "min_count": 1,
            "workers": torch.get_num_threads(),
        }
        self.model = Doc2Vec(documents, **common, **self.settings)

    def fitted_vectors(self, texts, places):
        return self.model.dv.vectors[places]

    def encode(self, texts):
        return np.stack([self.model.infer_vector(self.words(text)) for text in texts])


class GensimSkipgram(Peer):
    def fit(self, texts):
        common = {
            "vector_size": self.dim,
            "seed": self.seed,
            "min_count": 1,
            "workers": torch.get_num_threads(),
        }
        self.model = Word2Vec([self.words(text) for text in texts], sg=1, **common, **self.settings)

    def encode(self, texts):
        vectors, zeros = self.model.wv, np.zeros(self.dim, np.float32)
        return np.stack(
            [
                vectors.get_mean_vector(words, pre_normalize=False) if words else zeros
                for words in map(self.words, texts)
            ]
        )


class TfIdf(Peer):
    def fit(self, texts):
        self.model = TfidfVectorizer(analyzer=self.words, sublinear_tf=True, dtype=np.float32).fit(texts)

    def encode(self, texts):
        return self.model.transform(texts)


class Lsa(TfIdf):
    def fit(self, texts):
        weights = TfidfVectorizer(analyzer=self.words, dtype=np.float32, **self.settings)
        self.model = make_pipeline(weights, TruncatedSVD(self.dim, random_state=self.seed)).fit(texts)


class TomotopyLda(Peer):
    def fit(self, texts):
        self.model = tomotopy.LDAModel(k=self.dim, seed=self.seed, alpha=self.settings["alpha"])
        self.numbers = [self.model.add_doc(words) if words else None for words in map(self.words, texts)]
        self.model.train(self.settings["iterations"], torch.get_num_threads())

    def fitted_vectors(self, texts, places):
        docs, numbers = self.model.docs, (self.numbers[place] for place in places)
        return np.stack([np.zeros(self.dim) if at is None else docs[at].get_topic_dist() for at in numbers])

    def encode(self, texts):
        vectors, words = np.zeros((len(texts), self.dim)), [self.words(text) for text in texts]
        filled = [place for place, some in enumerate(words) if some]
        documents = [self.model.make_doc(words[place]) for place in filled]
        vectors[filled] = self.model.infer(documents, iterations=50, workers=torch.get_num_threads())[0]
        return vectors


def measure(peer, task, probe=False, clock=time.perf_counter):
    """Scores, with the seconds to fit and to encode the queries."""
    fitted, queries = task.texts(task.fitted), task.texts(task.queries)
    started = clock()
    peer.fit(fitted)
    between = clock()
    encoded = peer.encode(queries)
    times = {"fit": between - started, "encode": clock() - between}
    return task.scores(peer.fitted_vectors(fitted, np.searchsorted(task.fitted, task.gallery)), encoded, probe) | times
