"""Models whose vectors come from elsewhere: a sentence-transformers model, and a file."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from planted import planted
from runs import DATA, command, scores, vectors, workplace  # noqa: F401
from test_scores import LSI, write_beir

from docvecs.models import outside, sentence_model

# ruff: noqa: F811

PRETRAINED = "train model=pretrained logger=none"
PRECOMPUTED = "train model=precomputed logger=none"
QUICK = "callbacks.probe=null"


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a real sentence-transformers model, which takes the mean of random vectors of words."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = ["?", *sorted({word for text in planted()[0] for word in text.split()})]
    tokenizer = Tokenizer(models.WordLevel({word: row for row, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    weights = np.random.default_rng(0).normal(size=(len(words), 64)).astype(np.float32)
    model = SentenceTransformer(modules=[StaticEmbedding(tokenizer, weights)], prompts={"query": "common0 "})
    model.save(str(folder := tmp_path_factory.mktemp("models") / "tiny"), create_model_card=False)
    return folder, model


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the model."""
    texts, encode = [], sentence_model.SentenceModel.encode

    def noting(self, some, *options):
        texts.extend(some)
        return encode(self, some, *options)

    monkeypatch.setattr(sentence_model.SentenceModel, "encode", noting)
    return texts


def record(run):
    return json.loads(Path(run, "run.json").read_text())


def test_a_pretrained_model_is_scored_marked_and_scored_again(command, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCVECS_CACHE", str(tmp_path / "cache"))
    command(f"{PRETRAINED} model.source={tiny[0]} {DATA} {QUICK} out=run")
    texts = pl.read_parquet("run/documents.parquet")["text"].to_list()
    np.testing.assert_allclose(vectors("run"), tiny[1].encode(texts), atol=1e-6)
    assert record("run")["outside_knowledge"] == ["tiny"] and not Path("run/model").exists()
    assert scores("run")["test/map"] > 0.5 and scores("run")["test/halves"] > 0.2  # twice chance, 1 in 4 and about 0.1
    assert not [*tmp_path.rglob("*.npy")]  # no copy of a private corpus's vectors stays

    command(f"evaluate run=run {QUICK} out=again")
    assert scores("again") == scores("run")


def test_a_public_corpus_is_encoded_once_by_each_model(command, tiny, encoded):
    shutil.copytree(tiny[0], "model")
    line = f"{PRETRAINED} model.source=model data=demo callbacks=none"
    command(f"{line} out=first")
    command(f"{line} model.dim=3 out=second")
    assert len(encoded) == len(vectors("first"))
    np.testing.assert_array_equal(vectors("second"), vectors("first")[:, :3])
    Path("model/README.md").write_text("Changed")
    command(f"{line} out=third")
    assert len(encoded) == 2 * len(vectors("first"))


def test_queries_get_the_models_prompt_for_them(command, tiny):
    queries, _ = write_beir()
    command(f"{PRETRAINED} model.source={tiny[0]} data=beir data.path=beir out=run")
    asked = tiny[1].encode([f"common0 {text}" for text in queries.values()])
    pl.DataFrame({"id": list(queries), "vector": asked}).write_parquet("queries.parquet")
    files = "model.path=run/documents.parquet model.queries_path=queries.parquet"
    command(f"{PRECOMPUTED} {files} data=beir data.path=beir out=file")
    assert scores("run")["test/ndcg_at_10"] == pytest.approx(scores("file")["test/ndcg_at_10"])
    assert "val/ndcg_at_10" in scores("run").keys() - scores("file").keys()  # a file has no vectors of titles


def test_a_model_that_brings_code_is_refused(command, tiny):
    shutil.copytree(tiny[0], "model")
    Path("model/own.py").write_text("open('ran', 'w').close()\nclass Module: ...\n")
    Path("model/modules.json").write_text(json.dumps([{"idx": 0, "name": "0", "path": "", "type": "own.Module"}]))
    assert "Cannot load model" in command(f"{PRETRAINED} model.source=model {DATA}", status=2).err
    assert not Path("ran").exists()


def test_without_the_extra_the_message_names_it(command, monkeypatch):
    monkeypatch.setattr(sentence_model, "find_spec", lambda name: None)
    assert "pip install 'sentence-transformers" in command(f"{PRETRAINED} {DATA}", status=2).err


def test_a_text_is_cut_between_words_where_it_has_spaces():
    assert outside._halves("one two three four") == ("one two", " three four")
    assert outside._halves("A 打印机坏了请尽快维修") == ("A 打印机坏", "了请尽快维修")


def test_what_encode_writes_scores_as_its_model_does(command):
    command(f"{LSI} {DATA} {QUICK} callbacks.halves=null out=lsi")
    pl.concat([pl.read_csv(name) for name in ("test.csv", "train.csv")]).reverse().write_csv("all.csv")
    for suffix in "parquet", "npy", "csv", "tsv", "jsonl":
        command(f"encode lsi all.csv -o vectors.{suffix}")
        command(f"{PRECOMPUTED} model.path=vectors.{suffix} {DATA} callbacks=none out={suffix}")
        np.testing.assert_allclose(vectors(suffix), vectors("lsi"), atol=1e-6)
        Path(f"vectors.{suffix}").unlink()
    assert record("npy")["outside_knowledge"] == ["vectors.npy"]
    command(f"evaluate run=npy {QUICK} out=again")
    assert scores("again") == pytest.approx(scores("lsi"), abs=1e-4)


def test_splits_that_share_their_ids_need_a_file_each(command):
    for name in "train", "test":
        rows = pl.read_csv(f"{name}.csv").drop("id").with_row_index("id")
        rows.write_csv(f"{name}.csv")
        rows.select("id", vector=pl.concat_list("id", len(name))).write_parquet(f"{name}.parquet")
    line = f"{PRECOMPUTED} model.path=train.parquet {DATA} callbacks=none out=run"
    assert "model.test_path" in command(line, status=2).err
    command(f"{line} model.test_path=test.parquet")
    assert vectors("run").tolist() == [[n, 5] for n in range(240)] + [[n, 4] for n in range(60)]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ([("other", [1, 2])], "no vector for 'train-239'"),
        ([("train-239", [1, 2])] * 2, "several vectors for 'train-239'"),
        ([("train-239", [1.0, np.nan])], "infinite number for 'train-239'"),
        ([("train-239", [1.0, None])], "infinite number for 'train-239'"),
        ([("train-239", None)], "infinite number for 'train-239'"),
        ([("train-239", [1, 2, 3])], "of one length"),
    ],
)
def test_a_faulty_vector_is_named(command, last, message):
    rows = [(f"train-{n}", [n, 1]) for n in range(239)] + last
    pl.DataFrame(rows, {"id": pl.String, "vector": pl.List(pl.Float64)}, orient="row").write_parquet("v.parquet")
    assert message in command(f"{PRECOMPUTED} model.path=v.parquet data=files data.path=train.csv", status=2).err
