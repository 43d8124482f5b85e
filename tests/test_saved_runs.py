"""Runs that an earlier release saved. Never write them again: they stand for users' folders."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from conftest import ROOT
from planted import write_planted
from runs import command, contents, jobs, scores, vectors, workplace  # noqa: F401

from docvecs.config.migration import saved_config
from docvecs.runs.folder import RunFolder
from docvecs.runs.identity import fingerprint_of

# ruff: noqa: F811
SAVED = sorted(path.parent for path in (ROOT / "tests" / "saved_runs").rglob("config.yaml"))
SWEEP = "train -m data=files data.path=train.csv data.tokenizer=unicode model.dim=4 logger=none out=sweep"


@pytest.fixture(params=SAVED, ids=lambda path: f"{path.parent.name}-{path.name}")
def saved(request):
    shutil.copytree(request.param, "run")
    write_planted(Path("train.csv"), 40)
    write_planted(Path("test.csv"), 12, seed=1)
    return request.param


def lasting(folder):
    """The probe's `C` is a choice between nearly equal losses."""
    return {key: value for key, value in scores(folder).items() if key != "probe/c"}


def test_it_is_scored_searched_and_compared(command, saved):
    command("evaluate run=run out=again")
    assert {key: scores("again")[key] for key in lasting(saved)} == pytest.approx(lasting(saved), rel=1e-2)
    assert "train-" in command("search run topic1word1").out
    assert saved.name in command("compare run -o table.md").out


def test_one_that_stopped_after_its_fit_is_finished(command, saved):
    for name in "metrics.json", "documents.parquet":
        Path("run", name).unlink()
    command("train resume=run")
    np.testing.assert_allclose(vectors("run"), vectors(saved), atol=1e-5)


def test_a_vae_keeps_the_training_that_it_had_before_a_setting_was_added():
    model = saved_config(RunFolder(ROOT / "tests/saved_runs/v1/savae"))["model"]
    assert (model["decoder_lr_factor"], model["subsample"]) == (1, None)


def test_a_sweep_goes_on_and_compares_with_new_runs(command):
    shutil.copytree(ROOT / "tests/saved_runs/v1_0.2.0/sweep", "sweep")
    write_planted(Path("train.csv"), 40)
    assert "2 skipped, 1 done" in command(f"{SWEEP} model=lsi,pv_dbow,mldv").out
    assert len({fingerprint_of(RunFolder(Path("sweep", job))) for job in jobs("sweep")}) == 1


def test_its_corpus_is_not_overwritten(command, saved):
    Path("run/run.json").write_text(json.dumps(RunFolder(Path("run")).record | {"directory": str(Path.cwd())}))
    assert "destroy an input" in command("compare run -o train.csv", status=2).err


def test_a_file_in_its_folder_of_documents_is_not_overwritten(command, saved):
    Path("run/run.json").write_text(json.dumps(RunFolder(Path("run")).record | {"directory": str(Path.cwd())}))
    Path("train.csv").unlink()
    Path("train.csv/inner").mkdir(parents=True)
    Path("train.csv/inner/note.md").write_text("my only copy")
    assert "destroy an input" in command("compare run -o train.csv/inner/note.md", status=2).err


@pytest.mark.parametrize("record", ["run.json", "inputs.json"])
def test_an_input_whose_name_is_too_long_for_this_system_is_passed_over(command, saved, record):
    name = "C:" + "\\folder" * 50
    records = {"run.json": RunFolder(Path("run")).record | {"directory": name}, "inputs.json": {name: ""}}
    Path("run", record).write_text(json.dumps(records[record]))
    Path("table.md").write_text("old")
    command("compare run -o table.md")
    assert "val MAP" in Path("table.md").read_text()


@pytest.mark.parametrize("lost", [["metrics.json"], ["metrics.json", "documents.parquet"]])
def test_one_that_stopped_notices_changed_documents(command, saved, lost):
    for name in lost:
        Path("run", name).unlink()
    before = contents("run/model"), contents("run/tables")
    table = pl.read_csv("train.csv")
    table.head(-1).write_csv("train.csv")
    assert "documents have changed" in command("train resume=run", status=2).err
    assert (contents("run/model"), contents("run/tables")) == before and not Path("run/metrics.json").exists()


def test_a_job_that_stopped_before_its_fit_is_still_known_once_it_has_finished(command):
    job = Path("sweep/lsi")
    job.mkdir(parents=True)
    for name in "config.yaml", "run.json":
        shutil.copy(ROOT / "tests/saved_runs/v1_0.2.0" / job / name, job)
    assert "1 resumed" in command(f"{SWEEP} model=lsi").out
    assert "1 skipped" in command(f"{SWEEP} model=lsi").out
