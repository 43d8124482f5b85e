"""The contract that every model in conf/model keeps."""

import numpy as np
import pytest
from planted import planted
from sklearn.neighbors import KNeighborsClassifier

import docvecs
from docvecs import DocVectorizer, NoKnownWordsWarning
from docvecs.models.outside import models_that_learn

TEXTS, LABELS = planted(600)
NEW_TEXTS, NEW_LABELS = planted(100, seed=1)


def fit(name, seed=0):
    return DocVectorizer(name, dim=8, seed=seed).fit(TEXTS)


@pytest.fixture(scope="module", params=models_that_learn())
def model(request):
    return fit(request.param)


def test_it_learns_planted_topics(model):
    """Each word must lie nearest to the others of its topic. Untrained word vectors would not."""
    words = [f"topic{topic}word{number}" for topic in range(4) for number in range(25)]
    vectors, topics = model.transform([f"{word} " * 10 for word in words]), np.arange(100) // 25
    neighbours = KNeighborsClassifier(3, metric="cosine")
    assert neighbours.fit(vectors[::2], topics[::2]).score(vectors[1::2], topics[1::2]) > 0.9
    assert neighbours.fit(model.transform(TEXTS), LABELS).score(model.transform(NEW_TEXTS), NEW_LABELS) > 0.95


def test_the_same_seed_gives_the_same_vectors(model):
    assert np.array_equal(fit(model.model).transform(NEW_TEXTS), model.transform(NEW_TEXTS))


def test_a_vector_does_not_depend_on_its_batch(model):
    alone = [model.transform([text])[0] for text in NEW_TEXTS[:20]]
    np.testing.assert_allclose(alone, model.transform(NEW_TEXTS + TEXTS)[:20], rtol=0, atol=1e-5)


def test_saving_and_loading_changes_nothing(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = docvecs.load(tmp_path / "model")
    assert np.array_equal(loaded.encode(NEW_TEXTS), model.transform(NEW_TEXTS))
    np.testing.assert_equal(loaded.word_tables, model.model_.word_tables)


def test_empty_and_one_word_documents_give_finite_vectors(model):
    with pytest.warns(NoKnownWordsWarning):
        empty, word = model.transform(["", "topic1word1"])
    assert not empty.any()
    assert word.any() and np.isfinite(word).all()
