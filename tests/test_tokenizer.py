import re
import string
import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docvecs.text.tokenizer import STABLE, Tokenizer
from docvecs.text.vocabulary import Vocabulary


def words_of(text):
    return Tokenizer().split(pl.Series([text], dtype=pl.String))[0].to_list()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't E-mail user_7!", "don t e mail user_7"),
        ("Don’t don´t", "don t don t"),
        ("CAFÉ cafe\u0301", "café café"),
        ("ﬁne ＡＢＣ", "fine abc"),
        ("हिन्दी किताब", "हिन्दी किताब"),
        ("co\u00adoperate zero\u200bwidth", "cooperate zero width"),
        ("love❤\ufe0fyou 👩\u200d👧", "love you"),
        ("iPhone在北京", "iphone 在 在 在北 北 北京 京 京"),
        ("ที่นี่", "ที่ ที่ ที่นี่ นี่ นี่"),
        (None, ""),
    ],
)
def test_words(text, words):
    assert words_of(text) == words.split()


def test_normalising_would_change_nothing_in_the_texts_that_skip_it():
    stable = re.findall(f"[{STABLE}]", "".join(map(chr, range(0x3000))))
    every_pair = "".join(first + second for first in stable for second in stable)
    assert len(stable) > 300 and unicodedata.is_normalized("NFKC", every_pair)
    assert words_of(every_pair) == words_of(every_pair + "\u3000")


# Words that differ only in one block of eight letters, or in the order of their blocks.
BLOCKS = st.lists(st.sampled_from(["abcdefgh", "ABCDEFGH", "12345678", "a", "_", " ", "\0", "é"])).map("".join)


@settings(deadline=None, database=None, derandomize=True)
@given(
    st.lists(st.none() | BLOCKS | st.text(string.printable), max_size=8),
    st.sampled_from(["unicode", "sklearn"]),
)
def test_ids_are_those_of_pythons_regex(texts, kind):
    split = [re.findall(r"\w+" if kind == "unicode" else r"\w\w+", (text or "").lower()) for text in texts]
    known = sorted({word for words in split for word in words})[::2]
    tokens = Vocabulary(known, Tokenizer(kind)).tokens(pl.Series(texts, dtype=pl.String))
    rows = [row.tolist() for row in np.split(tokens.ids, tokens.offsets[1:])[:-1]]
    assert rows == [[known.index(word) for word in words if word in known] for words in split]
    assert tokens.ids.dtype == np.int32 and tokens.weights is None


def test_many_similar_words_keep_their_own_ids():
    words = [f"{number:08}{other:08}" for number in range(300) for other in range(300)]
    tokens = Vocabulary(words, Tokenizer()).tokens(pl.Series([" ".join(words)]))
    assert np.array_equal(tokens.ids, np.arange(len(words)))
