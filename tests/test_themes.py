"""Finding and naming themes, on vectors and texts whose themes are planted."""

import pickle
import re
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from conftest import ROOT
from planted import planted
from runs import command, contents, trained, workplace  # noqa: F401
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import normalize

import docvecs
from docvecs.themes import finding
from docvecs.themes.finding import themes_of
from docvecs.themes.graph import linked
from docvecs.themes.levels import PRICE, Division, best_supported, silhouette, support
from docvecs.themes.names import Namer

# ruff: noqa: F811


def nested(families, kinds, size, spread=0.5, seed=0):
    """Vectors in `families` far apart, each with `kinds` that are nearer. Also each vector's family and kind."""
    rng = np.random.default_rng(seed)
    kind = rng.permutation(np.arange(families * kinds * size) // size)
    centres = rng.normal(size=(families, 64)).repeat(kinds, 0) + rng.normal(0, spread, (families * kinds, 64))
    return (centres[kind] + rng.normal(0, 0.4, (len(kind), 64))).astype(np.float32), kind // kinds, kind


def found(vectors, k=None):
    return themes_of(vectors, lambda rows: ["some words"] * len(rows), k)


@pytest.mark.parametrize("count", [3, 12, 40])
def test_the_documents_decide_the_number(count):
    vectors, family, _ = nested(count, 1, 1200 // count)
    assert adjusted_rand_score(family, found(vectors).labels) == 1


def test_fine_themes_lie_within_broad_ones():
    vectors, family, kind = nested(5, 4, 50, spread=0.35)
    themes = found(vectors)
    assert adjusted_rand_score(family, themes.broad.labels) == 1
    assert adjusted_rand_score(kind, themes.fine.labels) > 0.95
    assert [themes.fine.themes[label].parent for label in themes.fine.labels] == themes.broad.labels.tolist()
    for level in themes.broad, themes.fine:
        sizes = [theme.size for theme in level.themes]
        assert sizes == sorted(sizes, reverse=True) == np.bincount(level.labels).tolist()


@pytest.mark.parametrize("k", [1, 2, 5, 20, 33, 400])
def test_k_gives_that_many(k):
    vectors, family, kind = nested(5, 4, 20)
    themes = found(vectors, k)
    assert len(themes.themes) == len(set(themes.labels)) == k
    if truth := {5: [family], 20: [kind]}.get(k):
        assert adjusted_rand_score(*truth, themes.labels) > 0.95


@pytest.mark.parametrize(("k", "message"), [(0, "above 0"), (2.5, "whole number"), (4, "only 3 documents that differ")])
def test_a_k_that_cannot_be_met_is_refused(k, message):
    with pytest.raises(docvecs.DocvecsError, match=message):
        found(np.eye(3, dtype=np.float32).repeat(10, 0), k)


def test_fit_is_the_cosine_with_the_themes_centre_and_picks_the_typical():
    vectors, _, _ = nested(4, 1, 100)
    themes, units = found(vectors), normalize(normalize(vectors) - normalize(vectors).mean(0))
    for number, theme in enumerate(themes.themes):
        rows = np.flatnonzero(themes.labels == number)
        assert themes.fit[rows] == pytest.approx(units[rows] @ normalize([units[rows].sum(0)])[0], abs=0.005)
        assert theme.typical == rows[np.argsort(-themes.fit[rows])[:3]].tolist()


def test_the_silhouette_is_scikit_learns():
    vectors, _, kind = nested(3, 2, 15, spread=0.2)
    kind[0] = 6  # alone
    assert silhouette(normalize(vectors), kind) == pytest.approx(silhouette_score(vectors, kind, metric="cosine"), 1e-4)


def test_support_on_a_case_worked_by_hand():
    # Two pairs, each linked only within itself, and each vector 30 degrees from its pair's centre.
    angles = np.radians([0, 60, 180, 240])
    units, graph = np.c_[np.cos(angles), np.sin(angles)], linked(np.array([[1], [0], [3], [2]]))
    modularity, unexplained, entropy = 1 / 2, 4 * 0.25 / 2, np.log(2)
    inside, outside = 1 - 0.5, (2 + 1.5) / 2
    expected = modularity + (outside - inside) / outside - np.log(unexplained) / 2 - PRICE * entropy
    assert support(units, graph, np.array([0, 0, 1, 1])) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("supports", "themes"),
    [([0.5, 1.01, 1, 1, 0.5], 16), ([0.5, 1, 1, 1.01, 0.5], 32), ([0.5, 1, 0.8, 0.7, 0.5], 8), ([1, 0, 0, 0, 0], 4)],
)
def test_a_peak_is_taken_and_of_a_plateau_the_middle_or_just_after(supports, themes):
    divisions = [Division(1, None, 4 * 2**at, each) for at, each in enumerate(supports)]
    assert best_supported(divisions).themes == themes


def test_documents_outside_the_sample_get_their_themes_too(monkeypatch):
    monkeypatch.setattr(finding, "SAMPLE", 300)
    vectors, family, _ = nested(6, 1, 500)
    vectors[7] = 0
    themes = found(vectors)
    assert (themes.labels[7], np.isnan(themes.fit[7])) == (-1, True)
    assert adjusted_rand_score(np.delete(family, 7), np.delete(themes.labels, 7)) == 1


def test_copies_of_one_document_do_not_make_a_theme_of_their_own():
    vectors, family, _ = nested(4, 1, 100)
    rows = np.r_[np.arange(400), np.zeros(200, int)]
    assert adjusted_rand_score(family[rows], found(vectors[rows]).labels) == 1


def phrases(*themes):
    labels = np.repeat(np.arange(len(themes)), [len(texts) for texts in themes])
    return Namer([text for texts in themes for text in texts]).phrases(labels)


def test_names_have_phrases_as_written_and_no_function_words():
    rates = [f"Why is the exchange rate {end}?" for end in ("so bad", "not as it was", "like this", "what it is")]
    cards = [f"{start} my PIN" for start in ("I forgot", "Forgot", "Where do I find", "Can you tell me")]
    german = [f"{start} der Straße" for start in ("Er ist auf", "Wir sind nicht auf", "Sie ist mit uns in", "Und an")]
    assert phrases(rates, cards, german) == [["exchange rate"], ["PIN", "forgot"], ["Straße"]]


@pytest.mark.parametrize("stop", [". ", "!\n", '?" ', "... ", "… ", ".) ", "。", "؟ ", "। "])
def test_a_phrase_stays_within_a_sentence(stop):
    texts = [f"{n} exchange rate{stop}Parcel {n}" for n in range(4)]
    assert sorted(phrases(texts, ["other matters"] * 9)[0]) == ["Parcel", "exchange rate"]


@pytest.mark.parametrize("phrase", ["example.org", "release 2.5 beta"])
def test_a_dot_within_a_name_ends_no_sentence(phrase):
    assert phrases([f"{n}, {phrase}. {n}" for n in range(4)], ["", "other matters"] * 9)[0] == [phrase]


def test_a_script_without_spaces_gets_whole_words():
    football = ["世界杯开幕", "看世界杯", "今年世界杯很好", "谁赢世界杯"]
    assert phrases(football, ["房价上涨", "北京房价", "房价如何"]) == [["世界杯"], ["房价"]]


def test_no_two_names_are_alike():
    first, second, _ = phrases(
        *([f"invoice {n} refund {n} parcel {n} {own * (n < 3)}" for n in range(6)] for own in ("courier", "warehouse")),
        ["other matters"] * 60,
    )
    assert len(set(first[:3]) & set(second[:3])) == 1
    assert "warehouse" in second


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("themes")
    texts, labels = planted()
    ids = ["=1+1", *range(1, 241)]
    table = pl.DataFrame({"id": map(str, ids), "text": [*texts, "?"], "label": [*labels, "topic0"]})
    table.write_csv(folder / "texts.csv")
    return trained(folder / "run", "model=lsi", "model.dim=8", "callbacks=none", path=str(folder / "texts.csv"))


def test_find_themes_names_the_planted_topics_and_takes_new_texts(run):
    model, (texts, labels) = docvecs.load(run.path), planted()
    themes = docvecs.find_themes(model, iter(texts))
    assert adjusted_rand_score(labels, themes.labels) == 1
    assert docvecs.find_themes(model, texts).fine.themes == themes.fine.themes
    assert np.array_equal(themes.assign(texts).fine.labels, themes.fine.labels)
    new_texts, new_labels = planted(10, seed=5)
    new = pickle.loads(pickle.dumps(themes)).assign(new_texts)
    assert [new.themes[label].name[:6] for label in new.labels] == new_labels
    assert sum(theme.size for theme in new.themes) == 10


@pytest.mark.filterwarnings("ignore::docvecs.NoKnownWordsWarning")
@pytest.mark.filterwarnings("error")
def test_few_identical_and_empty_texts(run):
    model, (texts, labels) = docvecs.load(run.path), planted(20)
    assert adjusted_rand_score(labels, docvecs.find_themes(model, texts).labels) == 1
    for some in texts[:1], texts[:1] * 50:
        themes = docvecs.find_themes(model, some)
        assert [(theme.size, theme.typical) for theme in themes.fine.themes] == [(len(some), [0])]
        assert themes.fit == pytest.approx(1, abs=1e-3)
    assert adjusted_rand_score([0, 1, 2] * 9, docvecs.find_themes(model, texts[:3] * 9).labels) == 1
    for some in [], ["", None, "unheard"]:
        themes = docvecs.find_themes(model, some)
        assert (themes.themes, themes.labels.tolist()) == ([], [-1] * len(some))
    with pytest.raises(docvecs.DocvecsError, match="Expected a model"):
        docvecs.find_themes(texts, model)


def test_the_command_prints_the_themes_and_writes_each_documents(run, command):
    before = contents(run.path)
    out = command(f"themes {run.path} -o themes.csv -o themes.parquet").out
    assert sorted(re.findall(r"(?m)^\d +60 +24.9% +(topic\d)word", out)) == [f"topic{number}" for number in range(4)]
    table = pl.read_parquet("themes.parquet")
    assert table["name"].str.head(6).to_list() == [*planted()[1], None]
    assert table.select("id", "theme", "fit").row(-1) == ("240", -1, None)
    assert (table["id"][0], pl.read_csv("themes.csv")["id"][0]) == ("=1+1", "'=1+1")
    assert contents(run.path) == before


def test_the_command_puts_a_files_documents_into_the_same_themes(run, command):
    command(f"themes {run.path} -k 4 -o old.csv")
    command(f"themes {run.path} -k 4 --assign test.csv -o new.csv")
    old, new = pl.read_csv("old.csv"), pl.read_csv("new.csv")
    assert new["id"].equals(pl.read_csv("test.csv")["id"])
    assert new["name"].str.head(6).to_list() == planted(60, seed=1)[1]
    assert set(new.select("theme", "name").rows()) < set(old.select("theme", "name").rows())


def test_outputs_neither_replace_nor_expose_the_texts(run, command):
    assert "destroy an input" in command(f"themes {run.path} -o {run.path.parent}/texts.csv", status=2).err
    Path("test.csv").chmod(0o600)
    command(f"themes {run.path} --assign test.csv -o new.csv")
    assert stat.S_IMODE(Path("new.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("-o themes.xlsx", "must end in"), ("--text body", "--assign"), ("--assign test.csv -o new.html", "must end in")],
)
def test_mistakes_get_a_short_message(run, command, arguments, message):
    assert message in command(f"themes {run.path} {arguments}", status=2).err


def test_a_run_of_the_last_release_has_themes_without_torch():
    saved = ROOT / "tests/saved_runs/v1_0.2.0/contrastive"
    code = "import sys, docvecs.cli; docvecs.cli.main(sys.argv[1:]); sys.exit('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, "themes", saved], check=True, capture_output=True, text=True)
    assert sorted(re.findall(r"% +(topic\d)word", done.stdout)) == [f"topic{number}" for number in range(4)]
