import os
import pickle
import signal
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from planted import planted, write_planted
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

import docvecs
from docvecs import DocvecsError, DocVectorizer
from docvecs.config.composing import compose, plain
from docvecs.models.base import GradientModel
from docvecs.models.outside import models_that_learn
from docvecs.runs.settings import flatten
from docvecs.training.train import train

TEXTS, LABELS = planted()


@pytest.fixture(scope="module")
def fitted():
    return DocVectorizer(dim=8, epochs=2).fit(TEXTS)


def test_it_trains_as_the_command_does(fitted, tmp_path):
    options = ["data=files", "logger=none", "callbacks=none", "model.dim=8", "model.epochs=2"]
    paths = [f"data.path='{write_planted(tmp_path / 'planted.csv')}'", f"out='{tmp_path / 'run'}'"]
    folder, _ = train(plain(compose(options + paths)))
    assert np.array_equal(docvecs.load(folder.path).encode(TEXTS), fitted.transform(TEXTS))


def test_the_seed_decides_and_labels_do_not(fitted):
    assert np.array_equal(clone(fitted).fit_transform(TEXTS, LABELS), fitted.transform(TEXTS))
    assert not np.array_equal(clone(fitted).set_params(seed=1).fit_transform(TEXTS), fitted.transform(TEXTS))


def test_a_grid_search_over_models_and_their_settings():
    pipeline = Pipeline([("vectors", DocVectorizer(dim=8)), ("classes", KNeighborsClassifier())])
    grid = [
        {"vectors__model": ["lsi"], "vectors__max_words": np.array([2, 200])},
        {"vectors__model": ["mldv"], "vectors__epochs": [1], "vectors__lr": [np.float32(1e-6)]},
    ]
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(TEXTS, LABELS)
    assert search.best_params_ == {"vectors__model": "lsi", "vectors__max_words": 200}
    assert search.best_score_ > 0.95 > 0.5 > search.cv_results_["mean_test_score"][0]


@pytest.mark.parametrize("name", models_that_learn())
def test_every_setting_of_every_model_is_reachable(name):
    defaults = flatten(plain(compose([f"model={name}"]))["model"])
    changed = {key: 12345 for key in defaults if not key.endswith(("name", "_target_"))}
    vectorizer = DocVectorizer(name).set_params(**{key.replace(".", "__"): 12345 for key in changed})
    assert flatten(clone(vectorizer)._config()["model"]) == defaults | changed


def test_clone_and_pickle(fitted):
    copy = clone(fitted)
    assert repr(copy) == "DocVectorizer(dim=8, epochs=2)"
    assert copy.set_params(epochs=3).get_params() == fitted.get_params() | {"epochs": 3} != fitted.get_params()
    with pytest.raises(NotFittedError):
        copy.transform(TEXTS)
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).transform(TEXTS), fitted.transform(TEXTS))


def test_a_column_of_a_table():
    columns = make_column_transformer((DocVectorizer("lsi", dim=2), "body"), verbose_feature_names_out=False)
    table = columns.set_output(transform="polars").fit_transform(pl.DataFrame({"body": TEXTS, "team": LABELS}))
    assert table.columns == ["docvectorizer0", "docvectorizer1"] and len(table) == len(TEXTS)


def in_pandas(texts, dtype):
    return pytest.importorskip("pandas").Series(texts, index=range(len(texts), 0, -1), dtype=dtype)


FORMS = {
    "generator": lambda texts: (text for text in texts),
    "tokens": lambda texts: [(text or "").split() for text in texts],
    "numpy strings": lambda texts: np.array([text or "" for text in texts]),
    "numpy column": lambda texts: np.array(texts, object)[:, None],
    "polars": pl.Series,
    "polars categories": lambda texts: pl.Series(texts, dtype=pl.Categorical),
    "polars tokens": lambda texts: pl.Series(texts).str.split(" "),
    "polars table": lambda texts: pl.DataFrame({"text": texts}),
    "pandas": lambda texts: in_pandas(texts, None),
    "pandas NA": lambda texts: in_pandas(texts, "string"),
    "pandas table": lambda texts: in_pandas(texts, object).to_frame(),
    "half an emoji": lambda texts: [text and text + "\ud83d" for text in texts],
}


@pytest.mark.filterwarnings("ignore::docvecs.NoKnownWordsWarning")
@pytest.mark.parametrize("form", FORMS)
def test_texts_in_any_form(form, monkeypatch):
    texts = [*TEXTS[:10], None, *TEXTS[10:20]]
    expected = DocVectorizer("lsi", dim=4).fit_transform(texts)
    monkeypatch.setattr("docvecs.text.inputs.TEXTS_AT_ONCE", 8)
    vectorizer = DocVectorizer("lsi", dim=4)
    np.testing.assert_allclose(vectorizer.fit_transform(FORMS[form](texts)), expected, atol=1e-5)
    np.testing.assert_allclose(vectorizer.transform(FORMS[form](texts)), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (np.array("a text"), "single string"),
        ({"a": "text"}, "got a dict"),
        (None, "got a NoneType"),
        (["text", 7], "Text 1 is a int"),
        (pl.DataFrame({"a": ["text"], "b": ["text"]}), "one column"),
    ],
)
def test_what_is_not_texts_is_refused(fitted, texts, cause):
    with pytest.raises(DocvecsError, match=cause):
        fitted.transform(texts)


@pytest.mark.parametrize("form", [list, pl.Series])
def test_the_limit_on_a_documents_size(fitted, form, monkeypatch):
    for module in "strings", "text.inputs":
        monkeypatch.setattr(f"docvecs.{module}.MAX_DOCUMENT_CHARACTERS", 100)
    assert fitted.transform(form(["common1 " + "é" * 92])).any()
    for call in fitted.transform, DocVectorizer().fit:
        with pytest.raises(DocvecsError, match="Text 1 is longer than the limit of 100 "):
            call(form(["short", "a" * 101]))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "mdlv"}, "Did you mean mldv"),
        ({"epoch": 3}, "Did you mean epochs"),
        ({"model": "lsi", "lr": 0.1}, "lsi has no setting 'lr'"),
        ({"_target_": "builtins.dict"}, "no setting '_target_'"),
        ({"dim": 0}, "dim must be above 0"),
        ({"seed": np.random.default_rng()}, "seed must be a number"),
        ({"tokenizer": "bert"}, "no tokenizer 'bert'"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(DocvecsError, match=cause):
        DocVectorizer(**settings).fit(TEXTS)


def test_progress_is_shown_when_asked(fitted, capfd):
    clone(fitted).set_params(verbose=True).fit(TEXTS)
    assert "Training" in capfd.readouterr().err
    clone(fitted).fit(TEXTS)
    assert capfd.readouterr() == ("", "")


def test_ctrl_c_reaches_the_caller(monkeypatch):
    handler = signal.getsignal(signal.SIGINT)

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(GradientModel, "training_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        DocVectorizer().fit(TEXTS)
    assert signal.getsignal(signal.SIGINT) is handler


FIT_EVERY_MODEL = """
import logging, os, pickle, random, signal, warnings
import numpy, torch
from hydra.core.global_hydra import GlobalHydra
from docvecs import DocVectorizer
from docvecs.models.outside import models_that_learn

def state():
    return {
        "random": pickle.dumps((random.getstate(), numpy.random.get_state(), torch.get_rng_state().numpy())),
        "torch": (torch.get_num_threads(), torch.is_grad_enabled(), torch.are_deterministic_algorithms_enabled()),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "logging": [(log.level, log.handlers[:]) for log in map(logging.getLogger, ("", "docvecs"))],
        "environment": set(os.environ.items()),
        "warnings": set(warnings.filters),
        "hydra": GlobalHydra.instance().is_initialized(),
        "folder": os.getcwd(),
    }

before = state()
for name in models_that_learn():
    DocVectorizer(name, dim=2).fit_transform(["red green", "green blue", "blue red"])
    for key, value in state().items():
        assert value == before[key], (name, key, value ^ before[key] if isinstance(value, set) else "")
"""


def test_fitting_is_silent_and_leaves_nothing_behind(tmp_path):
    folders = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME", "DOCVECS_CACHE"], str(tmp_path))
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TORCH")}
    done = subprocess.run(
        [sys.executable, "-c", FIT_EVERY_MODEL],
        cwd=tmp_path,
        env=kept | folders,
        capture_output=True,
        text=True,
    )
    assert (done.stderr, done.stdout, done.returncode) == ("", "", 0)
    made_by_imports = ("matplotlib", "torchinductor", ".config")  # the libraries' own caches
    assert [path for path in tmp_path.iterdir() if not path.name.startswith(made_by_imports)] == []
