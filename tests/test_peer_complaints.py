"""What users of other libraries complain of, for every model."""

import unicodedata

import numpy as np
import pytest
from planted import planted

import docvecs
from docvecs import DocvecsError, DocVectorizer, NoKnownWordsWarning
from docvecs.models.outside import models_that_learn

UNSPACED = {
    "chinese": ("打印机卡纸了", "我的打印机没有纸", "忘记密码无法登录"),
    "japanese": ("プリンターが壊れた", "プリンターの紙がない", "パスワードを忘れました"),
    "thai": ("เครื่องพิมพ์เสีย", "เครื่องพิมพ์ไม่มีกระดาษ", "ลืมรหัสผ่าน"),
}
ACCENTED = ["Crème brûlée à Genève", "Tiếng Việt rất đẹp", "한국어 문서", "हिन्दी किताब"]
TEXTS = planted(120)[0] + [text for _, *texts in UNSPACED.values() for text in texts] * 3 + ACCENTED * 3
UNHEARD = "ᚠᚢᚦ"  # in runes, for which not even the default model has pieces
TINY = {
    "one word": ["hello"],
    "one word again and again": ["hello hello hello"] * 3,
    "one document": ["the printer on the second floor jams"],
    "two documents": ["the printer jams", "my password is lost"],
    "a word each": ["printer", "password", "invoice", "", None],
    "fewer words than dimensions": ["red green", "green blue", "blue red red"] * 10,
}


@pytest.fixture(scope="module", params=models_that_learn())
def name(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(name):
    """A vectorizer, and what its fit_transform gave."""
    vectorizer = DocVectorizer(name, dim=16)
    return vectorizer, vectorizer.fit_transform(TEXTS)


@pytest.fixture
def encode(fitted):
    return fitted[0].transform


def test_a_text_always_gets_the_same_vector(fitted, encode, tmp_path):
    vectorizer, vectors = fitted
    vectorizer.save(tmp_path / "model")
    assert vectors.dtype == np.float32 and vectors.shape == (len(TEXTS), 16)
    assert np.array_equal(encode(TEXTS), vectors)
    assert np.array_equal(docvecs.load(tmp_path / "model").encode(TEXTS), vectors)
    np.testing.assert_allclose([encode([text])[0] for text in TEXTS[::5]], vectors[::5], rtol=0, atol=1e-5)
    np.testing.assert_allclose(encode(TEXTS[::-1] * 3)[: len(TEXTS)], vectors[::-1], rtol=0, atol=1e-5)


def test_the_end_of_a_long_document_counts(encode):
    np.testing.assert_allclose(*encode([f"{UNHEARD} " * 300_000 + TEXTS[0], TEXTS[0]]), rtol=0, atol=1e-5)
    start = "common1 common2 common3 common4 " * 17_000
    first, second = encode([start + (text + " ") * 500 for text in TEXTS[:2]])
    assert np.linalg.norm(first - second) > 0.01 * np.linalg.norm(first)


def test_texts_without_known_words_keep_their_rows_as_zeros(fitted, encode):
    with pytest.warns(NoKnownWordsWarning, match="5 of 7 texts"):
        vectors = encode(["", TEXTS[3], None, f"{UNHEARD} {UNHEARD}", float("nan"), TEXTS[1], "?!"])
    assert vectors.any(1).tolist() == [False, True, False, False, False, True, False]
    np.testing.assert_allclose(vectors[[1, 5]], fitted[1][[3, 1]], rtol=0, atol=1e-5)
    with pytest.warns(NoKnownWordsWarning, match="1 of 1 texts"):
        assert not encode([UNHEARD]).any()
    assert encode([]).shape == (0, 16)


def test_every_known_word_has_a_vector(fitted, encode):
    vectors = encode(fitted[0].model_.words)
    assert np.isfinite(vectors).all() and vectors.any(1).all()


def test_scripts_without_spaces(name):
    known = [text for _, *texts in UNSPACED.values() for text in texts]
    vectorizer = DocVectorizer(name, dim=16).fit(TEXTS + known * 17)  # enough for every model to learn them
    for language, texts in UNSPACED.items():
        vectors = vectorizer.transform(texts)  # a new text on printers, then known ones on printers and passwords
        query, printer, password = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        assert query @ printer > query @ password, language


def test_both_normal_forms(encode):
    composed, decomposed = ([unicodedata.normalize(form, text) for text in ACCENTED] for form in ("NFC", "NFD"))
    assert composed != decomposed and encode(composed).any(1).all()
    assert np.array_equal(encode(composed), encode(decomposed))


def test_a_single_string_is_refused(name, fitted, encode):
    for call in encode, fitted[0].model_.encode, DocVectorizer(name).fit, DocVectorizer(name).fit_transform:
        with pytest.raises(DocvecsError, match="single string"):
            call(TEXTS[0])


@pytest.mark.filterwarnings("ignore::docvecs.NoKnownWordsWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("case", TINY)
def test_a_tiny_corpus(name, case):
    vectors = DocVectorizer(name, dim=16).fit_transform(TINY[case])
    assert vectors.shape == (len(TINY[case]), 16) and np.isfinite(vectors).all()
    assert vectors.any(1).tolist() == [bool(text) for text in TINY[case]]


@pytest.mark.parametrize(("texts", "cause"), [([], "no texts"), (["", None, "?"], "None of the 3")])
def test_a_corpus_without_words_is_refused(name, texts, cause):
    with pytest.raises(DocvecsError, match=cause):
        DocVectorizer(name).fit(texts)
