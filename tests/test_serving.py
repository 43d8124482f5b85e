"""The core alone: without the lab's packages, in threads, and in forked workers."""

import json
import os
import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import packages_distributions, requires

import numpy as np
import pytest
from conftest import ROOT

import docvecs

MODELS = [path.with_suffix("") for path in sorted((ROOT / "tests/saved_models").glob("*/*.json"))]
POOLING = ROOT / "tests/saved_models/v1/pooling"
LISTED = [line.partition("#")[0].strip() for line in (ROOT / "serving.txt").read_text().splitlines()[1:]]
ONLY_THESE = """
import json, sys, warnings
class Refusing:
    def find_spec(self, name, path, target=None):
        if name in {refused}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Refusing())
import docvecs, numpy as np
warnings.simplefilter("ignore", docvecs.NoKnownWordsWarning)
def recorded(folder):
    with open(folder + ".json", encoding="utf-8") as file:
        return json.load(file)
"""

pytestmark = pytest.mark.filterwarnings("ignore::docvecs.NoKnownWordsWarning")


providers = cache(packages_distributions)


def name_of(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def with_their_needs(requirements):
    names = {name_of(requirement) for requirement in requirements if "extra ==" not in requirement}
    installed = {name_of(owner) for owners in providers().values() for owner in owners}
    return names.union(*(with_their_needs(requires(name) or []) for name in names & installed))


def serve(program, *arguments, packages=LISTED):
    """Run it in a Python that can import no other installed packages."""
    allowed = with_their_needs(packages) | {"docvecs"}
    refused = {module for module, owners in providers().items() if allowed.isdisjoint(map(name_of, owners))}
    assert {"torch", "polars", "sklearn"} <= refused
    command = [sys.executable, "-c", ONLY_THESE.format(refused=refused) + program, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=300, env=os.environ | {"OMP_NUM_THREADS": "2"}
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_list_is_part_of_the_plain_install():
    assert set(LISTED) <= set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])


def test_the_listed_packages_give_every_encoders_recorded_vectors():
    program = """
from docvecs.cli import main
for folder in sys.argv[1:]:
    expected = recorded(folder)
    vectors = docvecs.load(folder).encode(list(expected) * 50, show_progress_bar=True)
    np.testing.assert_allclose(vectors, list(expected.values()) * 50, rtol=0, atol=1e-5)
main(["words", sys.argv[1], "printer", "-k", "1"])
"""
    assert serve(program, *MODELS).split()[:2] == ["score", "word"]


def test_the_listed_packages_search_an_index(tmp_path):
    program = """
index = docvecs.Index.create(sys.argv[1], docvecs.load(sys.argv[2]))
index.add(["no paper", "the printers jam"], ids=["first", "second"])
print(index.search(["printer"], k=1)[0][0].id)
"""
    assert serve(program, tmp_path / "tickets.index", POOLING).strip() == "second"


def test_one_text_needs_no_scipy():
    program = """
for folder in sys.argv[1:]:
    model = docvecs.load(folder)
    for text, vector in recorded(folder).items():
        if len(text) < 200:
            np.testing.assert_allclose(model.encode([text])[0], vector, rtol=0, atol=1e-5)
            print(np.any(vector))
"""
    assert serve(program, *MODELS, packages=["numpy", "regex", "safetensors"]).count("True") >= len(MODELS)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_forked_workers_give_the_parents_vectors_whether_or_not_it_encoded_first():
    program = """
import multiprocessing
import docvecs.text.inputs
docvecs.text.inputs.CHUNK_CHARACTERS = 2000  # so that threads share the work
models = {folder: docvecs.load(folder) for folder in sys.argv[1:]}
def encode(folder):
    return models[folder].encode(list(recorded(folder)) * 30)
def in_workers():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return pool.map_async(encode, models).get(200)
for before, parents, after in zip(in_workers(), list(map(encode, models)), in_workers(), strict=True):
    print(parents.any() and np.array_equal(before, parents) and np.array_equal(after, parents))
"""
    assert serve(program, *MODELS).split() == ["True"] * len(MODELS)


@pytest.mark.parametrize("folder", MODELS, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_threads_share_a_new_model(folder):
    expected, model = json.loads(folder.with_suffix(".json").read_text("utf-8")), docvecs.load(folder)
    with ThreadPoolExecutor(8) as pool:
        for copies, vectors in enumerate(pool.map(model.encode, (list(expected) * n for n in range(1, 25))), 1):
            np.testing.assert_allclose(vectors, list(expected.values()) * copies, rtol=0, atol=1e-5)


@pytest.mark.parametrize("form", ["array", "chunked", "dictionary", "tokens", "table"])
def test_pyarrow_columns(form):
    pa, model = pytest.importorskip("pyarrow"), docvecs.load(POOLING)
    texts = ["the printer", None, "Paper"]
    column = {
        "array": pa.array(texts, pa.large_string()),
        "chunked": pa.chunked_array([texts[:2], texts[2:]]),
        "dictionary": pa.array(texts).dictionary_encode(),
        "tokens": pa.array([text and text.split() for text in texts]),
        "table": pa.table({"text": texts}),
    }[form]
    vectors = model.encode(column)
    assert np.array_equal(vectors, model.encode(texts)) and vectors.any(1).tolist() == [True, False, True]


def test_the_keywords_of_sentence_transformers(capsys):
    model, texts = docvecs.load(POOLING.with_name("mlp")), ["the printer", "", "Paper"]
    plain = model.encode(texts, batch_size=2, convert_to_numpy=True)
    assert np.array_equal(plain, model.encode(texts)) and not capsys.readouterr().err
    units = model.encode(texts, normalize_embeddings=True, show_progress_bar=True)
    assert "3/3" in capsys.readouterr().err
    np.testing.assert_allclose(np.linalg.norm(units, axis=1), [1, 0, 1], atol=1e-6)
    np.testing.assert_allclose(units * np.linalg.norm(plain, axis=1, keepdims=True), plain, atol=1e-6)


def test_a_run_of_an_outside_model_says_where_its_vectors_are(tmp_path):
    (tmp_path / "documents.parquet").touch()
    with pytest.raises(docvecs.DocvecsError, match=r"outside model.*documents\.parquet"):
        docvecs.load(tmp_path)


def test_the_pages_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docvecs.load(POOLING).save("tickets-model")
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/serving.md").read_text("utf-8"), re.DOTALL)[1], names)
    assert names["vectors"].shape == (2, names["model"].dim) and names["vectors"].any()
