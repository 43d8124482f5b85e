"""What a search finds, and the passages that it shows."""

import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from small_index import LABELS, TEXTS, small_model

from docvecs import Index
from docvecs.index import ranking, sketches, snapshot
from docvecs.index.forms import WordList, respellings
from docvecs.index.passages import WIDTH, best_passage
from docvecs.index.sketches import Sketches, estimate_cosines, random_axes
from docvecs.inference.products import unit
from docvecs.text.tokenizer import Tokenizer

MODEL = small_model()
OTHERS = {
    "code": "the screen shows ERR-48213 and stops",
    "parts": "err 17 err 18 48213 48213",
    "phrase": "a long note, in which some paper jam, as they say, is mentioned once among many other words",
    "scattered": "jam, jam, jam, more paper, paper, paper",
    "study": "one study of mice",
    "german": "Die Rechnungen für den Laserdrucker",
    "turkish": "kitaplarımız geldi",
    "russian": "новые принтеры сломались",
    "arabic": "وصل بالقطار",
    "chinese": "我的打印机坏了",
    "korean": "프린터가 자꾸 멈춥니다",
    "typo": "please approve the reimbursement",
    "together": "red wine glass cellar door",
    "apart": "red glass cellar wine",
    "band": "The Who",
    "plus": "C++ crashes",
    "sharp": "C# crashes",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index.create(tmp_path_factory.mktemp("ranking") / "index", MODEL)
    index.add(TEXTS, range(len(TEXTS)), LABELS)
    index.add(OTHERS.values(), OTHERS)
    return index


def ids(hits):
    return [hit.id for hit in hits]


def test_by_words_is_bm25(index):
    documents = [Tokenizer().words(text) for text in [*TEXTS, *OTHERS.values()]]
    mean, query = np.mean([len(words) for words in documents]), ["topic1word3", "common7", "common7"]

    def part(word, words):
        having, count = sum(word in each for each in documents), words.count(word)
        idf = math.log(1 + (len(documents) - having + 0.5) / (having + 0.5))
        return idf * count / (count + 1.2 * (0.4 + 0.6 * len(words) / mean))

    expected = np.array([sum(part(word, words) for word in query) for words in documents])
    hits = index.search("topic1word3 common7 common7", 1000, by="words")
    assert sorted(ids(hits)) == np.flatnonzero(expected).tolist()
    assert [hit.score for hit in hits] == pytest.approx(expected[ids(hits)] / expected.max(), abs=1e-5)


def test_by_meaning_is_the_cosine(index):
    vectors = MODEL.encode(TEXTS, normalize_embeddings=True)
    cosines = vectors @ vectors[7]
    hits = index.search(TEXTS[7], 1000, by="meaning")
    assert ids(hits) == np.argsort(-cosines).tolist()
    assert [hit.score for hit in hits] == pytest.approx(cosines[ids(hits)], abs=1e-5)
    assert ids(index.search(like=7, k=5)) == ids(index.search(like=["7", 8], k=5)[0]) == ids(hits[1:6])


def test_together_they_find_the_word_and_then_its_topic(index):
    hits = index.search("topic2word5 unheard", 55)
    has_word = ["topic2word5" in hit.text.split() for hit in hits]
    assert all(has_word[:10]) and not all(has_word) and all(hit.labels == ["topic2"] for hit in hits)


def test_a_document_is_found_first_by_its_own_text(index):
    assert [hits[0].id for hits in index.search(TEXTS, 1)] == list(range(len(TEXTS)))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("err-48213", "code"),
        ("topic1word1 topic1word2 topic1word3 (ERR-48213)", "code"),
        ('"paper jam" topic1word1', "phrase"),
        ("“paper jam”", "phrase"),
        ("paper jam", "scattered"),
        ("studies", "study"),
        ("Rechnung", "german"),
        ("Drucker", "german"),
        ("kitaplar", "turkish"),
        ("принтер", "russian"),
        ("القطار", "arabic"),
        ("打印机", "chinese"),
        ("프린터", "korean"),
        ("riembursement", "typo"),
        ("the who", "band"),
        ('"the who" topic1word1', "band"),
        ("topic1word1 显示ERR-48213错误", "code"),
        ("C++", "plus"),
        ("C#", "sharp"),
    ],
)
def test_words_that_the_model_lacks(index, query, first):
    hit = index.search(query)[0]
    assert hit.id == first and hit.passage.marks


@pytest.mark.skipif(not (ROOT.parent / "shared/faults").is_dir(), reason="needs ../shared")
@pytest.mark.parametrize(
    ("name", "query", "wanted"),
    [
        ("arabic", "القطار", "وَصَلَ"),
        ("arabic", "الطعام", "جدا"),
        ("arabic", "اسعار", "الوقود"),
        ("korean", "프린터", "프린터"),
        ("korean", "환불", "환불"),
        ("turkish", "iptal iade", "İptal"),
        ("hyphenated", "reimbursement", "travel"),
        ("cpp_csharp", "C++", "C++"),
        ("cpp_csharp", "C#", "C#"),
    ],
)
def test_the_shared_faults(tmp_path, name, query, wanted):
    index = Index.create(tmp_path / "index", MODEL)
    index.add(pl.read_csv(Path(ROOT.parent, "shared/faults", f"{name}.csv"))[:, 1])
    assert wanted in index.search(query)[0].text


def test_respellings_are_exactly_the_words_one_slip_away():
    letters = "abc"
    words = [""]
    for _ in range(6):
        words = list({*words, *(word + letter for word in words for letter in letters)})
    lexicon = WordList(words)
    for word in "abca", "aabcb", "cbbac":
        cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        slips = {a + b[1:] for a, b in cuts} | {a + b[1::-1] + b[2:] for a, b in cuts}
        slips |= {a + letter + b[skip:] for a, b in cuts for letter in letters for skip in (0, 1)}
        assert respellings(word, lexicon) == sorted(slips - {word})


def test_a_filter_on_labels(index):
    hits = index.search("topic1word3 common1", 1000, labels=["topic2", "topic3"])
    assert sorted(ids(hits)) == [row for row, label in enumerate(LABELS) if label in ("topic2", "topic3")]
    assert index.search("err-48213", labels="topic0") == index.search("common1", labels="none such") == []


PIECES = [*"\"'()[]{}*-+^:%_\\\0 \ud83d“”«»東é", "AND", "OR", "NOT", "NEAR", "common1", "paper", "; DROP TABLE words"]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(ranking.WAYS))
def test_a_query_is_only_text(index, query, by):
    hits = index.search(f"topic0word1 {query}", by=by)
    assert len(hits) == 10 and all(str(hit.passage) for hit in hits + index.search(query, by=by))


def test_operators_are_words(index):
    assert ids(index.search("common1 AND -common2*")) == ids(index.search("common1 common2"))


@pytest.mark.parametrize("by", ranking.WAYS)
def test_a_large_index_cuts_corners_and_finds_nearly_the_same(index, monkeypatch, by):
    queries = [" ".join(text.split()[:5]) for text in TEXTS[:40]]
    exact = index.search(queries, 5, by=by)
    monkeypatch.setattr(snapshot, "MOST_EXACT", 100)
    monkeypatch.setattr(ranking, "SHORTLISTS", dict.fromkeys(ranking.WAYS, 40))
    monkeypatch.setattr(ranking, "POSTINGS_BUDGET", 200)
    large = Index.open(index.path)
    quick = large.search(queries, 5, by=by)
    assert large._memory.vectors is None
    assert np.mean([len({*ids(a)} & {*ids(b)}) / 5 for a, b in zip(exact, quick, strict=True)]) > 0.93
    assert large.search(queries, 5, by=by, exact=True) == exact


@pytest.mark.parametrize(
    ("dim", "finely", "refined", "error"),
    [(256, False, 0, 0.035), (256, True, 0, 0.023), (256, True, 1, 0.008), (20, True, 1, 0.008)],
)
def test_sketches_estimate_cosines_even_far_from_the_origin(monkeypatch, dim, finely, refined, error):
    monkeypatch.setattr(sketches, "REFINED", refined)
    vectors = unit(np.random.default_rng(0).normal(1, 1, (601, dim)).astype(np.float32))
    axes = random_axes(dim)
    blocks = [Sketches.of(part, axes) for part in (vectors[1:2], vectors[2:])]
    misses = estimate_cosines(blocks, vectors[0], axes, finely) - vectors[1:] @ vectors[0]
    assert abs(misses.mean()) < 0.005 and misses.std() < error


def test_words_that_stand_together_count_more(index):
    assert ids(index.search("red wine", 2)) == ["together", "apart"]
    assert ids(index.search("red wine", 2, by="words")) == ["apart", "together"]


def test_the_passage_is_where_the_words_meet():
    text = f"A printer. {'Filler here. ' * 40}The Printers\n\thave   jammed again. {'More filler. ' * 40}"
    passage = best_passage(text, {"printer": 1, "jam": 1}, Tokenizer())
    assert "The **Printers** have **jammed** again." in str(passage) and len(passage.text) <= WIDTH + 6
    assert [passage.text[start:stop] for start, stop in passage.marks] == ["Printers", "jammed"]
    assert (
        passage.text.startswith("...") and passage.text.endswith("...") and passage.text[3:-3] in " ".join(text.split())
    )


def test_passages_of_other_kinds():
    weights = dict.fromkeys(Tokenizer().words("打印机"), 1)
    assert str(best_passage("我的打印机坏了", weights, Tokenizer())) == "我的**打印机**坏了"
    assert str(best_passage("  no\nmatch " + "word " * 100, weights, Tokenizer())).startswith("no match word")
    assert str(best_passage("", weights, Tokenizer())) == ""
