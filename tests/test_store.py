"""The token store, phrases and the cache."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import planted
from sklearn.feature_extraction.text import CountVectorizer

from docvecs.data.cache import cached
from docvecs.text.documents import Documents
from docvecs.text.key_index import KeyIndex
from docvecs.text.phrases import common_phrases, count_with_phrases
from docvecs.text.row_files import read_rows, write_rows
from docvecs.text.rows import Rows, offsets_of
from docvecs.text.store import build_store, build_store_for, open_store
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary, WordLimits


def test_the_store_holds_scikit_learns_counts_under_the_training_vocabulary(tmp_path):
    texts = [*planted(60)[0], "", "Only in the TEST split: common1, common1"]
    is_training = np.arange(len(texts)) < 50
    parts = [pl.Series(texts[:7]), texts[7:]]
    build_store(parts, Tokenizer("sklearn"), WordLimits(None, 5, 1), is_training, tmp_path)
    vocabulary, documents = open_store(tmp_path)
    theirs = CountVectorizer(min_df=5).fit(texts[:50])
    assert sorted(vocabulary.words) == list(theirs.get_feature_names_out())
    expected = theirs.transform(texts).toarray()[:, [theirs.vocabulary_[word] for word in vocabulary.words]]
    assert np.array_equal(documents.counts.matrix(len(vocabulary)).toarray(), expected)
    in_order = [vocabulary.words[id] for id in documents.take(np.array([3])).tokens.ids]
    assert in_order == [word for word in texts[3].split() if word in theirs.vocabulary_]


def test_documents_keep_the_words_that_the_vocabulary_lacks(tmp_path):
    def unknown(documents):
        spellings, rows = documents.unknown
        assert sorted(spellings) == sorted({spellings[id] for id in rows.ids})
        return [" ".join(spellings[id] for id in row) for row in np.split(rows.ids, rows.offsets[1:-1])]

    vocabulary, texts = Vocabulary(["red", "blue"], Tokenizer()), ["Teal red mauve", "blue", "", "mauve ochre"]
    build_store_for(vocabulary, [texts], tmp_path)
    for documents in open_store(tmp_path)[1], vocabulary.documents(texts):
        assert documents.tokens.ids.tolist() == [0, 1] and documents.full_lengths.tolist() == [3, 1, 0, 2]
        assert unknown(documents) == ["teal mauve", "", "", "mauve ochre"]
        assert unknown(documents.take(np.array([3, 1]))) == ["mauve ochre", ""]
        assert list(map(unknown, documents.take(np.array([0, 3])).halves())) == [["teal", "mauve"], ["mauve", "ochre"]]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.lists(st.integers(0, 2), max_size=12), min_size=1, max_size=6))
def test_phrases_are_the_common_n_grams(texts):
    def n_grams(text):
        return Counter(tuple(text[at : at + n]) for n in (1, 2, 3) for at in range(len(text) - n + 1))

    tokens = Rows(np.array([word for text in texts for word in text], np.int32), offsets_of(list(map(len, texts))))
    keys = common_phrases(tokens, 3, longest=3, limit=100, min_count=2)
    features = [(0,), (1,), (2,)]
    for key in keys.tolist():
        features.append((*features[key >> 32], key & 0xFFFFFFFF))
    overall = sum(map(n_grams, texts), Counter())
    assert set(features[3:]) == {gram for gram, count in overall.items() if len(gram) > 1 and count >= 2}
    bags = count_with_phrases(tokens.ids, tokens.owners, len(texts), KeyIndex(keys), 3, 3)
    assert bags.matrix(len(features)).toarray().tolist() == [[n_grams(t)[gram] for gram in features] for t in texts]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_pass_leaves_none_of_the_store_in_memory(tmp_path):
    def resident_kilobytes():
        return int(re.search(r"(?s)/tokens\.ids\n.*?Rss: *(\d+)", maps.read_text().partition(str(tmp_path))[2])[1])

    maps, ids = Path("/proc/self/smaps"), np.arange(2_000_000, dtype=np.int32)
    documents = Documents(write_rows([Rows(ids, np.arange(0, len(ids) + 1, 100))], tmp_path / "tokens"))
    assert documents.tokens.ids.sum() == ids.sum() and resident_kilobytes() > 7_000
    assert sum(chunk.tokens.ids.sum() for chunk in documents.chunks()) == ids.sum()
    assert resident_kilobytes() == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files")
def test_a_store_may_be_larger_than_memory(tmp_path):
    write_rows([Rows(np.array([7, 8], np.int32), np.array([0, 2]))], tmp_path / "tokens")
    os.truncate(tmp_path / "tokens.ids", 4 * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    assert read_rows(tmp_path / "tokens").take(np.array([0])).ids.tolist() == [7, 8]
    (tmp_path / "tokens.ids").unlink()


def test_the_next_build_clears_away_a_killed_one(tmp_path):
    program = """
import os, pathlib
from docvecs.data.cache import cached
cached("store", [pathlib.Path()], lambda folder: ((folder / "half").touch(), os.kill(os.getpid(), 9)))
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False)
    assert list(tmp_path.rglob("half")) and not (tmp_path / "store").exists()
    cached("store", [tmp_path], lambda folder: (folder / "whole").touch())
    assert {path.name for path in tmp_path.rglob("*")} - {"store.lock", "contents.json"} == {"store", "whole"}


def test_a_failed_build_leaves_no_cache(tmp_path):
    def fill_the_disk(folder):
        (folder / "half").write_text("half")
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        cached("store", [tmp_path], fill_the_disk)
    assert {path.name for path in tmp_path.iterdir()} <= {"store.lock"}


def test_of_two_processes_one_builds_the_cache_and_both_read_it(tmp_path):
    program = """
import os, pathlib, time
from docvecs.data.cache import cached
def build(folder):
    time.sleep(1.5)
    (folder / "builder").write_text(str(os.getpid()))
print((cached("store", [pathlib.Path()], build) / "builder").read_text())
"""
    both = [subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(2)]
    (builder,) = {int(process.communicate()[0]) for process in both}
    assert builder in {process.pid for process in both} - {os.getpid()}
