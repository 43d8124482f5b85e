import re
import string
import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docvecs.text.key_index import distinct
from docvecs.text.rules import RULES
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary

PADDING = " " * 1000  # so that the texts are cut into segments, as they are in bulk


def words_of(text, kind="standard"):
    return Tokenizer(kind).words(text)


def lists_of(rows, words):
    return [[words[id] for id in row] for row in np.split(rows.ids, rows.offsets[1:])[:-1]]


def in_bulk(texts, kind):
    words, rows = Tokenizer(kind).split([*texts, PADDING])
    assert len(set(words)) == len(words) == len(set(rows.ids))
    return lists_of(rows, words)[:-1]


@pytest.mark.parametrize("kind", ["standard", "unicode"])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't E-mail user_7!", "don t e mail user_7"),
        ("Don’t don´t", "don t don t"),
        ("CAFÉ cafe\u0301", "café café"),
        ("ﬁne ＡＢＣ", "fine abc"),
        ("हिन्दी किताब", "हिन्दी किताब"),
        ("co\u00adoperate zero\u200bwidth", "cooperate zero width"),
        ("love❤\ufe0fyou 👩\u200d👧 cut\ud83doff", "love you cut off"),
        ("iPhone在北京", "iphone 在 在 在北 北 北京 京 京"),
        ("ที่นี่", "ที่ ที่ ที่นี่ นี่ นี่"),
        ("", ""),
    ],
)
def test_words(text, words, kind):
    assert words_of(text, kind) == in_bulk([text], kind)[0] == words.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++, C#, F# and C.", "c++ c# f# and c"),
        ("Notepad++ C++17 A+ 用Ｃ＃写", "notepad++ c++ 17 a+ 用 用 用 c# 写 写 写"),
        ("a+b page#top #7 1+ +44", "a b page top 7 1 44"),
        ("v1.10.2 costs 3.50. 7 files.txt p.4", "v1.10.2 costs 3.50 7 files txt p 4"),
        ("an in-\nvoice, well- \r\n  known", "an in invoice voice well wellknown known"),
        ("Rech\u00ad\nnung до\u2010\nговор", "rechnung до договор говор"),
        ("1990-\n1995 list -\nitem end-\n\nNext", "1990 1995 list item end next"),
        ("Excel™ sheet", "excel sheet"),
        ("비밀번호를", "비밀번호 비 비밀 밀번 번호"),
        ("PDF를", "pdf 를"),
    ],
)
def test_standard_words(text, words):
    assert words_of(text) == in_bulk([text], "standard")[0] == words.split()


@pytest.mark.parametrize(
    "spellings",
    [
        "كِتَابٌ كتاب كتـــاب الكتاب والكتاب بالكتاب للكتاب کتاب",
        "أحمد احمد",
        "مدرسة مدرسه المدرسة",
        "وزير الوزير",
        "مستشفى مستشفي",
        "مسؤول مسئول",
        "٢٠٢٤ ۲۰۲۴ २०२४ ๒๐๒๔ 2024",
        "שָׁלוֹם שלום",
        "доро\u0301га дорога ДОРОГА",
        "ёлка елка Е\u0308лка",
        "İstanbul istanbul ISTANBUL I\u0307stanbul",
        "ılık ILIK Ilık",
        "οδός ΟΔΟΣ οδος",
        "Straße STRASSE",
        "ştiinţă știință",
        "cœur coeur",
        "мʼяч м'яч м’яч",
        "학교 학교가 학교에서는 학교들을 학교입니다",
        "고양이 고양이가",
    ],
)
def test_the_spellings_of_one_word_are_one_word(spellings):
    first, *others = map(words_of, spellings.split())
    assert first and all(other == first for other in others)


@pytest.mark.parametrize(
    "pair", ["año ano", "мой мои", "schön schon", "má mà", "कल काल", "ป่า ป้า", "か が", "ѓ г", "사과 사", "ألم م"]
)
def test_what_makes_another_word_is_kept(pair):
    one, other = map(words_of, pair.split())
    assert one != other


def as_release_0_2(texts, kind):
    """The expressions that models were saved with, in polars."""
    unspaced = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{Nl}]]"
    character, column = rf"{unspaced}\p{{M}}*", pl.Series(texts, dtype=pl.String)
    if kind == "unicode":
        column = column.str.replace_all(r"[\p{Default_Ignorable_Code_Point}--\u200b]+", "").str.normalize("NFKC")
        column = column.str.replace_all(character, "$0 $0 $0")
    pattern = {
        "unicode": rf"[\w--\p{{M}}--{unspaced}][\w--{unspaced}]*|(?:{character}){{1,2}}",
        "sklearn": r"\w\w+",
        "whitespace": r"\S+",
    }
    return column.str.to_lowercase().str.extract_all(pattern[kind]).to_list()


OLDER = ["unicode", "sklearn", "whitespace"]
AWKWARD = [
    *"aAHIc12_ \n\r\0\x1c'.:^`<-+#,ΣσΑİıéßǅ²½™…’\u00a0\u0085\u3000，。北京のカｶﾞー々㈱𠀀กำຳ한ᄀ\u1161\u11a8الو١ё\u2027",
    *"\u0301\u0307\u0331\u0338\u0345\u064e\u0640\u0e48\u3099\u00ad\u200b\u200d\ufe0f",
    "-\n",
    "++",
    "2.3",
]


def awkward_texts(count):
    rng = np.random.default_rng(0)
    # Few characters at a time, so that they meet in every order.
    alphabets = (rng.integers(len(AWKWARD), size=rng.integers(2, 7)) for _ in range(count))
    return ["".join(AWKWARD[at] for at in rng.choice(alphabet, rng.integers(12))) for alphabet in alphabets]


@pytest.fixture(scope="module")
def awkward():
    return [*awkward_texts(12_000), "a" + "\u0301\u0331\u0344\uff9e\u093e\u0f73\u0308" * 20]


@pytest.mark.parametrize("kind", OLDER)
def test_saved_models_keep_their_words(awkward, kind):
    expected = as_release_0_2(awkward, kind)
    assert in_bulk(awkward, kind) == expected
    assert [words_of(text, kind) for text in awkward] == expected


@pytest.mark.parametrize("kind", OLDER)
def test_saved_models_keep_their_words_in_every_script(kind):
    assigned = [char for char in map(chr, range(0x20100)) if unicodedata.category(char) not in ("Cn", "Cs", "Co")]
    sample = [char for at, char in enumerate(assigned) if unicodedata.category(char) != "Lo" or at % 8 == 0]
    texts = [f"a{char}北{char}" for char in sample]
    assert in_bulk(texts, kind) == as_release_0_2(texts, kind)


@pytest.mark.parametrize("kind", RULES)
def test_every_way_of_splitting_gives_the_same_words(awkward, kind):
    tokenizer = Tokenizer(kind)
    expected = [tokenizer.words(text) for text in awkward]
    assert in_bulk(awkward, kind) == expected
    assert [[word for word, *_ in tokenizer.places(text)] for text in awkward[:1000]] == expected[:1000]
    vocabulary = Vocabulary(sorted({word for words in expected for word in words})[::2], tokenizer)
    known = set(vocabulary.words)
    for size in 20, len(awkward):
        unknown, rows = vocabulary.all_tokens(awkward[:size])
        assert lists_of(rows, vocabulary.words + unknown) == expected[:size] and known.isdisjoint(unknown)
        only_known = [[word for word in words if word in known] for words in expected[:size]]
        assert lists_of(vocabulary.tokens(awkward[:size]), vocabulary.words) == only_known


def test_places_are_in_the_text_as_it_was_written():
    text = "“Ünï” (C++) in-\nvoice ﬁne, 北京。كِتَاب"
    assert [(word, text[start:stop]) for word, start, stop in Tokenizer().places(text)] == [
        ("ünï", "Ünï"),
        ("c++", "C++"),
        ("in", "in"),
        ("invoice", "in-\nvoice"),
        ("voice", "voice"),
        ("fine", "ﬁne"),
        *[(word, word) for word in ["北", "北", "北京", "京", "京"]],
        ("كتاب", "京。كِتَاب"),
    ]


# Words that differ only in one block of eight letters, or in the order of their blocks.
BLOCKS = st.lists(st.sampled_from(["abcdefgh", "ABCDEFGH", "12345678", "a", "_", " ", "\0", "é"])).map("".join)


@settings(deadline=None, database=None, derandomize=True)
@given(st.lists(BLOCKS | st.text(string.printable), max_size=8), st.sampled_from(["unicode", "sklearn"]))
def test_ids_are_those_of_pythons_regex(texts, kind):
    split = [re.findall(r"\w+" if kind == "unicode" else r"\w\w+", text.lower()) for text in texts]
    known = sorted({word for words in split for word in words})[::2]
    tokens = Vocabulary(known, Tokenizer(kind)).tokens([*texts, PADDING])
    assert lists_of(tokens, known)[:-1] == [[word for word in words if word in known] for words in split]
    assert tokens.ids.dtype == np.int32 and tokens.weights is None


def test_many_similar_words_keep_their_own_ids():
    words = [f"{number:08}{other:08}" for number in range(300) for other in range(300)]
    tokens = Vocabulary(words, Tokenizer()).tokens([" ".join(words)])
    assert np.array_equal(tokens.ids, np.arange(len(words)))


def test_distinct_keys_are_numpys():
    keys = np.random.default_rng(0).integers(30_000, size=50_000) << 20
    examples, kinds = distinct(keys)
    assert np.array_equal(np.sort(keys[examples]), np.unique(keys)) and np.array_equal(keys[examples][kinds], keys)
