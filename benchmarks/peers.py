"""docvecs and its peers behind one interface, each from raw text.

Every peer is handed the corpus's vocabulary for free, so that all see the same words.
"""

import re
import time
import warnings
from functools import partial

import numpy as np
import tomotopy
import torch
from gensim.corpora import Dictionary
from gensim.matutils import corpus2dense
from gensim.models import Doc2Vec, LdaModel, LdaMulticore, LsiModel, TfidfModel, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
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
        pattern = {"sklearn": r"\w\w+", "whitespace": r"\S+"}.get(corpus.tokenizer, r"\w+")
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


def _word2vec_settings(peer):
    return dict(vector_size=peer.dim, seed=peer.seed, min_count=1, workers=torch.get_num_threads(), **peer.settings)


class GensimDoc2Vec(Peer):
    """Training documents keep their trained vectors, unless `infer_all` has them inferred like new ones."""

    def __init__(self, corpus, infer_all=False, **settings):
        super().__init__(corpus, **settings)
        self.infer_all = infer_all

    def fit(self, texts):
        documents = [TaggedDocument(self.words(text), [number]) for number, text in enumerate(texts)]
        self.model = Doc2Vec(documents, **_word2vec_settings(self))

    def fitted_vectors(self, texts, places):
        return super().fitted_vectors(texts, places) if self.infer_all else self.model.dv.vectors[places]

    def encode(self, texts):
        return np.stack([self.model.infer_vector(self.words(text)) for text in texts])


class GensimSkipgram(Peer):
    def fit(self, texts):
        self.model = Word2Vec([self.words(text) for text in texts], sg=1, **_word2vec_settings(self))

    def encode(self, texts):
        vectors, zeros = self.model.wv, np.zeros(self.dim, np.float32)
        return np.stack(
            [
                vectors.get_mean_vector(words, pre_normalize=False) if words else zeros
                for words in map(self.words, texts)
            ]
        )


class GensimLsi(Peer):
    def bags(self, texts):
        return [self.dictionary.doc2bow(self.words(text)) for text in texts]

    def fit(self, texts):
        self.dictionary = Dictionary([self.corpus.vocabulary.words])
        bags = self.bags(texts)
        self.weights = TfidfModel(bags, **self.settings)
        self.model = LsiModel(self.weights[bags], self.dim, self.dictionary, dtype=np.float32, random_seed=self.seed)

    def encode(self, texts):
        return corpus2dense(self.model[self.weights[self.bags(texts)]], self.dim).T


class GensimLda(GensimLsi):
    def fit(self, texts):
        self.dictionary, workers = Dictionary([self.corpus.vocabulary.words]), torch.get_num_threads()
        # With one worker, LdaMulticore's parent would only spend a second core on waiting for it.
        lda = partial(LdaMulticore, workers=workers) if workers > 1 else LdaModel
        common = {"random_state": self.seed, "eval_every": None}
        self.model = lda(self.bags(texts), self.dim, self.dictionary, **common, **self.settings)

    def encode(self, texts):
        return self.model.inference(self.bags(texts))[0] - self.model.alpha


class TfIdf(Peer):
    def fit(self, texts):
        self.model = TfidfVectorizer(analyzer=self.words, sublinear_tf=True, dtype=np.float32).fit(texts)

    def encode(self, texts):
        return self.model.transform(texts)


class Lsa(TfIdf):
    def fit(self, texts):
        words, weights = CountVectorizer(analyzer=self.words, dtype=np.float32), TfidfTransformer(sublinear_tf=True)
        weights.fit(counts := words.fit_transform(texts))
        weights.idf_ += self.settings["idf_floor"] - 1
        svd = TruncatedSVD(self.dim, random_state=self.seed).fit(weights.transform(counts))
        self.model = make_pipeline(words, weights, svd)


class TomotopyLda(Peer):
    def fit(self, texts):
        self.model = tomotopy.LDAModel(k=self.dim, seed=self.seed, alpha=self.settings["alpha"])
        self.model.optim_interval = self.settings["optim_interval"]
        self.filled = [self.model.add_doc(words) is not None for words in map(self.words, texts)]
        self.model.train(self.settings["iterations"], torch.get_num_threads())

    def fitted_vectors(self, texts, places):
        vectors = np.zeros((len(texts), self.dim))
        vectors[self.filled] = [document.get_topic_dist() for document in self.model.docs]
        return vectors[places]

    def encode(self, texts):
        vectors, words = np.zeros((len(texts), self.dim)), [self.words(text) for text in texts]
        filled = [place for place, some in enumerate(words) if some]
        documents = [self.model.make_doc(words[place]) for place in filled]
        vectors[filled] = self.model.infer(documents, iterations=50, workers=torch.get_num_threads())[0]
        return vectors


class Centred:
    """A peer less the mean of its training documents' vectors, which docvecs's paragraph vectors subtract too."""

    def __init__(self, peer):
        self.peer = peer

    def fit(self, texts):
        self.peer.fit(texts)
        self.fitted = self.peer.fitted_vectors(texts, np.arange(len(texts)))
        self.mean = self.fitted.mean(0)

    def fitted_vectors(self, texts, places):
        return self.fitted[places] - self.mean

    def encode(self, texts):
        return self.peer.encode(texts) - self.mean


def fit_seconds(peer, task, clock=time.perf_counter):
    texts, started = task.texts(task.fitted), clock()
    peer.fit(texts)
    return clock() - started


def measure(peer, task, probe=False, clock=time.perf_counter):
    """Scores, with the seconds to fit and to encode the queries."""
    times = {"fit": fit_seconds(peer, task, clock)}
    queries, started = task.texts(task.queries), clock()
    encoded = peer.encode(queries)
    times["encode"] = clock() - started
    gallery = peer.fitted_vectors(task.texts(task.fitted), np.searchsorted(task.fitted, task.gallery))
    return task.scores(gallery, encoded, probe) | times
