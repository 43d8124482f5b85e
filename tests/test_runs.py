"""A single run, from the command line to its folder, and evaluate.py."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml
from conftest import ROOT
from runs import DATA, QUICK, command, contents, run_process, scores, vectors, workplace  # noqa: F401

import docvecs
from docvecs.models.outside import models_that_learn
from docvecs.runs.folder import RunFolder

# ruff: noqa: F811
AWKWARD = ["Données (1), [final].csv", "a=b~c.csv", "${HOME} 100%.csv", "it's \\${x.csv", "~nobody-has.csv"]


def test_a_run_prints_only_its_own_messages_and_fills_its_folder():
    result = run_process(f"{DATA} checkpoint_seconds=0 out=run", program=[sys.executable, ROOT / "train.py"])
    assert "Run saved in run" in result.out
    for noise in ("warn", "wandb", "gpu", "tip", "deprecat", "site-packages", "weights_only"):
        assert noise not in (result.out + result.err).lower()
    assert sorted(path.name for path in Path().iterdir()) == ["run", "test.csv", "train.csv"]
    assert {path.name for path in Path("run").iterdir()} - {".lock"} == {
        *(
            "config.yaml",
            "run.json",
            "inputs.json",
            "metrics.json",
            "documents.parquet",
            "model",
            "tables",
            "plots",
            "wandb",
        )
    }
    assert scores("run")["test/map"] > 0.8  # chance is 0.25
    documents = pl.read_parquet("run/documents.parquet")
    np.testing.assert_allclose(docvecs.load("run").encode(documents["text"]), vectors("run"), atol=1e-5)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("model=savea", "Did you mean savae?"),
        ("data=20ngg", "Did you mean 20ng?"),
        ("experiment=nothing/here", "There is no experiment=nothing/here"),
        ("modle=savae", "Did you mean model?"),
        ("model.dimm=3", "Did you mean model.dim?"),
        ("model=lsi model.lr=1", "no option model.lr for model=lsi"),
        ("+model.depth=3", "has no setting model.depth"),
        ("logger.mode=online", "logger.mode needs a logger="),
        ("savae", "key=value"),
        ("tickets.csv", "data=files data.path=tickets.csv"),
        ("epochs=2", "Did you mean model.epochs?"),
        ("data=demo", "Add data=files"),
        ("data.min_docs=500", "Lower data.min_docs"),
        ("seed=0,1", "Add -m"),
        ("model.dim=fifty", "model.dim must be a whole number"),
        ("model.dim=${nothing}", "nothing"),
        ("model.lr=-1", "model.lr must be above 0"),
        *((f"model=savae model.hidden={bad}", "model.hidden must be a list") for bad in ("500", "[]", "[8,0]")),
        ("model=mldv model.init=skipgram model.skipgram.dim=20", "model.skipgram.dim must be the same"),
        ("model=mldv model.init=skipgram model.skipgram.epochs=-1", "model.skipgram.epochs must be above 0"),
        ("seed=0.5", "seed must be a whole number"),
        ("test=maybe", "test must be true or false"),
        ("checkpoint_seconds=often", "checkpoint_seconds must be a number"),
        ("callbacks.clusters.max_documents=many", "callbacks.clusters.max_documents must be"),
        ("trainer.accelerator=abacus", "must be cpu or cuda"),
        ("trainer.accelerator=mps", "must be cpu or cuda"),
        ("+trainer.nothing=1", "The trainer cannot start"),
        ("+trainer.fast_dev_run=true", "model.epochs"),
        ("+trainer.limit_train_batches=2", "model.epochs"),
        ("+trainer.gradient_clip_val=1", "model.clip"),
        ("+trainer.precision=64", "trainer.precision must be"),
        ("+trainer.accumulate_grad_batches=0", "must be a whole number"),
        ("validate_every=often", "validate_every must be a number"),
        ("model._target_=nowhere.Model", "PYTHONPATH"),
        ("+trainer.max_epochs=3", "model.epochs"),
        ("logger=wandb logger.mode=onlin", "logger.mode must be one of"),
        ("data.path=absent.csv", "absent.csv"),
        ("model=mldv model.init=zeros", "model.init must be"),
        ("model=nvdm model.lr=1e30", "NaN"),
        ("model=nvdm model.lr=1e30 logger=wandb checkpoint_seconds=0", "NaN"),
    ],
)
def test_a_mistake_gets_a_short_message_and_leaves_out_free(command, mistake, message):
    error = command(f"train {QUICK} out=run {mistake}", status=2).err
    assert message in error.splitlines()[-1]
    assert "Traceback" not in error
    assert len(error.splitlines()[-1]) < 400
    assert not Path("run").exists()


def test_a_fit_that_diverges_without_a_nan_says_so(command):
    line = f"train {QUICK} model=savae model.epochs=1 model.batch_size=16 validate_every=0"
    assert "diverged" not in command(f"{line} out=sound").err
    assert "diverged. Lower model.lr" in command(f"{line} model.lr=3 out=wild").err
    assert all(value > 1 for name, value in scores("wild").items() if "perplexity_per" in name)


def test_a_run_never_overwrites(command):
    command(f"train {QUICK} model=lsi out=run")
    Path("notes").mkdir()
    Path("notes/mine.txt").write_text("mine")
    before = contents(".")
    for out in ("run", "notes", "train.csv", "."):
        assert "never overwrites" in command(f"train {QUICK} out={out}", status=2).err
    assert contents(".") == before


def test_runs_that_start_together_get_a_folder_each():
    def claim(number):
        return RunFolder.claim({"out": None, "number": number}, Path("runs"), "same")

    with ThreadPoolExecutor(8) as pool:
        folders = list(pool.map(claim, range(16)))
    assert [folder.read("config.yaml")["number"] for folder in folders] == list(range(16))


@pytest.mark.parametrize("name", [*AWKWARD, "2024"])
def test_paths_work_as_typed(command, name):
    shutil.copy("train.csv", name)
    out = name.replace(".csv", "") + "0"
    command(f"train {QUICK} model.epochs=2 checkpoint_seconds=0", f"data.path={name}", f"out={out}")
    assert yaml.safe_load(Path(out, "config.yaml").read_text("utf-8"))["data"]["path"] == name
    command("evaluate callbacks=none out=again", f"run={out}")
    assert scores("again")["data/documents"] == scores(out)["data/documents"]


def test_encode_takes_the_columns_that_the_run_was_trained_on(command):
    table = pl.read_csv("train.csv")
    table.with_columns(subject=table["text"].reverse(), ref=pl.col("id") + "x").write_csv("both.csv")
    command("train data=files data.path=both.csv data.text=subject data.id=ref model=lsi logger=none out=run")
    for model in "run", "run/model":
        command(f"encode {model} both.csv -o again.parquet")
        assert pl.read_parquet("again.parquet")["id"][0] == "train-0x"
        np.testing.assert_allclose(pl.read_parquet("again.parquet")["vector"].to_numpy(), vectors("run"), atol=1e-5)


def test_a_tilde_is_the_home_folder(command, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    command(f"train {QUICK} model=lsi data.path=~/train.csv out=~/run")
    assert (tmp_path / "run/metrics.json").exists()


@pytest.mark.parametrize("model", ["", "model=savae", "model=docnade"])
def test_evaluate_gives_the_same_metrics_from_the_folder_alone(command, model, monkeypatch, tmp_path):
    command(f"train {DATA} logger=none model.dim=8 model.epochs=4 {model} out=run")
    command(f"evaluate run=run {DATA} out=named")
    for path in ("train.csv", "test.csv"):
        Path(path).unlink()
    monkeypatch.setenv("DOCVECS_CACHE", str(tmp_path / "empty"))
    Path("run").rename("moved")
    before = contents("moved")
    command("evaluate run=moved")
    (own,) = Path("moved/evaluations").iterdir()
    assert scores(own) == scores("named") == scores("moved")
    assert ("test/perplexity_per_token" in scores(own)) == bool(model)
    assert before.items() <= contents("moved").items()


def test_evaluate_scores_several_runs_on_another_corpus(command):
    command(f"train -m {QUICK} model=lsi seed=0,1 out=sweep")
    command("evaluate -m run=sweep/seed-0,sweep/seed-1 data=files data.path=test.csv out=other")
    assert scores("other/seed-0")["data/documents"] == scores("other/seed-1")["data/documents"] == 60
    assert "such as sweep/seed-" in command("evaluate run=sweep", status=2).err
    assert "Name the run" in command("evaluate", status=2).err


@pytest.mark.parametrize("model", ["", "model=savae"])
def test_the_seed_decides_the_vectors(command, model):
    for out, seed in {"first": 0, "again": 0, "other": 1}.items():
        command(f"train {DATA} logger=none callbacks=none model.epochs=3 {model} seed={seed} out={out}")
    assert np.array_equal(vectors("first"), vectors("again"))
    assert not np.allclose(vectors("first"), vectors("other"))


def test_without_labels_a_run_reports_the_metrics_that_need_none(command):
    shown = command(f"train {DATA} data.label=none model=nvdm model.epochs=3 out=run").out
    assert {"val/halves", "test/halves", "test/perplexity_per_token"} <= scores("run").keys()
    assert not [key for key in scores("run") if "map" in key or "accuracy" in key or "dunn" in key]
    assert "halves" in shown


def test_one_label_gives_no_scores_of_labels(command):
    pl.read_csv("train.csv").with_columns(label=pl.lit("same")).write_csv("same.csv")
    command("train data=files data.path=same.csv model=lsi logger=none out=run")
    assert {key for key in scores("run") if key.startswith("val/")} == {"val/halves", "val/halves_documents"}


def test_help_lists_the_choices_wherever_the_flag_stands(command):
    shown = command("train model=savae --help model.dim=7").out
    assert "dim: 7" in shown
    assert "trainer: cpu, ddp, gpu" in shown


@pytest.mark.parametrize("model", [name for name in models_that_learn() if name not in ("lsi", "lda")])
def test_mixed_precision_learns_as_full_precision_does(command, model):
    """What trainer=gpu asks of the losses, as far as a CPU can show it."""
    line = f"train {QUICK} model={model} model.epochs=30 callbacks.perplexity=null"
    command(f"{line} out=full")
    command(f"{line} +trainer.precision=bf16-mixed out=mixed")
    assert scores("mixed")["test/map"] == pytest.approx(scores("full")["test/map"], abs=0.05)
