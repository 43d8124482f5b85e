"""Sweeps: names, failures, starting again, and the launchers."""

import json
import os
import shutil
from pathlib import Path

import joblib
import numpy as np
import polars as pl
import pytest
import yaml
from planted import write_planted
from runs import (  # noqa: F401
    QUICK,
    command,
    contents,
    jobs,
    process,
    run_process,
    scores,
    vectors,
    wait_for,
    workplace,
)

import docvecs
from docvecs.config.composing import build, choices, compose, plain
from docvecs.config.quoting import quoted
from docvecs.data import corpus
from docvecs.runs.settings import flatten
from docvecs.sweeps.grid import name_of

# ruff: noqa: F811
SWEEP = f"train -m {QUICK} out=sweep"


def setting(folder, group, key):
    return yaml.safe_load(Path(folder, "config.yaml").read_text("utf-8"))[group][key]


def test_a_sweep_tokenises_once_and_names_jobs_by_what_varies(command, monkeypatch):
    built, build_store = [], corpus.build_store
    monkeypatch.setattr(corpus, "build_store", lambda *arguments: built.append(build_store(*arguments)))
    shown = command(f"train {QUICK} model=nvdm,mldv -m model.dim=4,6 model.epochs=1").out
    (sweep,) = Path("runs").iterdir()
    assert jobs(sweep) == ["dim-4_mldv", "dim-4_nvdm", "dim-6_mldv", "dim-6_nvdm"]
    assert vectors(sweep / "dim-6_nvdm").shape == (300, 6)
    assert f"{scores(sweep / 'dim-4_mldv')['test/map']:.4f}" in shown
    assert len(built) == 1
    assert sorted(path.name for path in sweep.iterdir()) == jobs(sweep)
    assert sorted(path.name for path in Path().iterdir()) == ["runs", "test.csv", "train.csv"]


@pytest.mark.parametrize(
    ("point", "name"),
    [
        ({"model": "savae", "model.dim": "50", "seed": "0"}, "savae_dim-50_seed-0"),
        ({"experiment": "savae_paper/20ng", "model": "nvdm"}, "savae_paper-20ng_nvdm"),
        ({"model.hidden": "[256,128]", "model.lr": "1e-05"}, "hidden-256-128_lr-1e-05"),
        ({"data.path": "'../in/Données (1).csv'"}, "path-Données-1-.csv"),
        ({"model.lr": "1", "model.skipgram.lr": "2"}, "model.lr-1_model.skipgram.lr-2"),
        ({"data.text": "'../..'"}, "text"),
        ({"data.text": "文" * 200}, "text-" + "文" * 48),
        ({}, "run"),
    ],
)
def test_names(point, name):
    assert name_of(point) == name


def test_recipes_with_a_slash_and_a_sweep_of_their_own(command):
    Path("mine/experiment/paper").mkdir(parents=True)
    for name, epochs in {"short": 1, "long": 2}.items():
        recipe = {"model": {"epochs": epochs}, "hydra": {"sweeper": {"params": {"model": "nvdm,mldv"}}}}
        Path(f"mine/experiment/paper/{name}.yaml").write_text(f"# @package _global_\n{yaml.dump(recipe)}")
    command(f"{SWEEP} --config-dir mine experiment=paper/short,paper/long")
    assert jobs("sweep") == ["mldv_paper-long", "mldv_paper-short", "nvdm_paper-long", "nvdm_paper-short"]
    assert setting("sweep/nvdm_paper-long", "model", "epochs") == 2
    assert "Add -m" in command("train --config-dir mine experiment=paper/short", status=2).err


def test_paths_work_as_typed(command):
    names, out = ["a, b [1].csv", "é=${x}~.csv"], "my ${sweep}, [100%]"
    for size, name in zip((100, 120), names, strict=True):
        write_planted(Path(name), size)
    command(f"{SWEEP} model=lsi", f"data.path={','.join(names)}", f"out={out}")
    assert [setting(Path(out, job), "data", "path") for job in jobs(out)] == names
    assert [scores(Path(out, job))["data/documents"] for job in jobs(out)] == [160, 180]
    assert {path.name for path in Path().iterdir()} == {*names, out, "test.csv", "train.csv"}


def test_a_failed_job_shows_and_does_not_stop_the_rest(command):
    shown = command(f"{SWEEP} model=nvdm model.epochs=3 model.lr=1e30,-1,0.01", status=1).out
    assert jobs("sweep") == ["lr-0.01"]
    assert "NaN" in shown
    assert "must be above 0" in shown
    assert "2 failed, 1 done" in shown


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("model=lsi,nvdn", "Did you mean nvdm?"),
        ("model=nvdm,lsi model.lr=0.1", "no option model.lr for model=lsi"),
        ("seed=0,1 trainer=ddp", "cannot each be distributed"),
        ("seed=0,1 resume=sweep", "same command again"),
        ("'model.lr=interval(0,1)'", "search=default"),
        ("seed=0,1 out=train.csv", "not a sweep"),
        ("seed=0,1 hydra/launcher=joblip", "hydra/launcher"),
    ],
)
def test_a_mistake_stops_the_sweep_before_it_starts(command, mistake, message):
    assert message in command(f"{SWEEP} {mistake}", status=2).err
    assert not Path("sweep").exists()


def test_a_job_is_known_by_its_settings_and_not_by_its_name(command):
    command(f"{SWEEP} model=lsi seed=0,1")
    Path("sweep/dim-4_seed-0").mkdir()
    Path("sweep/dim-4_seed-0/notes.txt").write_text("mine")
    before = contents("sweep")
    assert "2 skipped" in command(f"{SWEEP} model=lsi seed=0,1,1").out
    assert contents("sweep") == before
    # The same names for other settings, and then other names for the same settings.
    assert "2 done" in command(f"{SWEEP} model=lsi seed=0,1 model.dim=5").out
    assert "2 skipped, 1 done" in command(f"{SWEEP} model=lsi model.dim=8,5,4 'seed=choice(0)'").out
    dims = {job: setting(Path("sweep", job), "model", "dim") for job in jobs("sweep")}
    assert dims == {"seed-0": 8, "seed-1": 8, "seed-0_2": 5, "seed-1_2": 5, "dim-4_seed-0_2": 4}
    assert before.items() <= contents("sweep").items()


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_job_is_not_passed_off_as_one_on_changed_documents(command, is_finished):
    command(f"{SWEEP} model=lsi")
    if not is_finished:
        Path("sweep/run/metrics.json").unlink()
    before = contents("sweep")
    write_planted(Path("train.csv"), seed=5)
    assert "documents have changed" in command(f"{SWEEP} model=lsi", status=1).out
    assert contents("sweep") == before


def test_a_sweep_killed_halfway_ends_as_one_left_alone(command):
    sweep = f"{SWEEP} model=savae model.epochs=20 seed=0,1,2"
    with process(f"{sweep} checkpoint_seconds=0") as running:
        wait_for("sweep/seed-1/checkpoints/last.ckpt", running)
    again = command(sweep)
    assert "1 skipped, 1 resumed, 1 done" in again.out
    command(f"{sweep} out=alone")
    for job in jobs("alone"):
        assert scores(f"sweep/{job}") == scores(f"alone/{job}")
        assert np.array_equal(vectors(f"sweep/{job}"), vectors(f"alone/{job}"))


def test_joblib_shares_out_the_cores():
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
    line = f"{SWEEP} model=lsi model.dim=4,-1,6 hydra/launcher=joblib hydra.launcher.n_jobs=2"
    result = run_process(line, status=1, env=environment)
    assert "2 done, 1 failed" in result.out
    assert "warn" not in result.err.lower()
    assert jobs("sweep") == ["dim-4", "dim-6"]
    assert json.loads(Path("sweep/dim-4/run.json").read_text())["threads"] == max(joblib.cpu_count() // 2, 1)


def test_submitit_runs_the_jobs_that_are_left(command):
    command(f"{SWEEP} model=lsi seed=0,1")
    expected = scores("sweep/seed-1")
    shutil.rmtree("sweep/seed-1")
    assert "1 skipped, 1 done" in command(f"{SWEEP} model=lsi seed=0,1 hydra/launcher=submitit_local").out
    assert scores("sweep/seed-1") == pytest.approx(expected)
    assert len(list(Path("sweep/.submitit").glob("*/*result.pkl"))) == 1


@pytest.mark.parametrize("recipe", choices("experiment"))
def test_a_recipe_suits_every_model(recipe):
    for model in "savae", "nvdm", "pv_dbow", "docnade", "skipgram", "lsi":
        config = plain(compose([f"experiment={recipe}", f"model={model}"]))
        assert (build(config, "model").name, config["data"]["name"]) == (model, recipe.rpartition("/")[2])


def test_the_savae_papers_recipe_has_its_settings():
    model = compose(["experiment=savae_paper/20ng"]).model
    assert (model.name, model.tf_idf, model.context, model.eval_samples) == ("savae", False, 5, 20)


def test_a_recipes_settings_for_its_corpus_reach_no_other():
    recipe = "experiment=savae_paper/20ng"
    assert compose([recipe]).data.metadata and not compose([recipe, "data.metadata=false"]).data.metadata
    assert compose([recipe, "data=r8"]).data.keys() == compose(["data=r8"]).data.keys()


@pytest.mark.parametrize(
    ("options", "held_out"),
    [
        ("-m model=lsi seed=0,1", False),
        ("-m model=lsi data.path=train.csv,test.csv", False),
        ("-m model=lsi model.dim=4,5", True),
        ("-m model=lsi data.max_words=50,60", True),
        ("-m model=lsi model.dim=4,5 data.hold_out=false", False),
        ("model=lsi model.dim=4,5 search=default search.trials=1", True),
    ],
)
def test_scores_that_choose_come_from_documents_that_were_held_out(command, options, held_out):
    command(f"train {QUICK} out=sweep {options}")
    assert {setting(f"sweep/{job}", "data", "hold_out") for job in jobs("sweep")} == {held_out}


def test_a_sweep_that_exists_keeps_its_hold_out(command):
    command(f"{SWEEP} model=lsi seed=0,1")
    assert "1 skipped, 1 done" in command(f"{SWEEP} model=lsi model.dim=8,4").out
    assert {setting(f"sweep/{job}", "data", "hold_out") for job in jobs("sweep")} == {False}


@pytest.mark.parametrize("recipe", choices("experiment"))
def test_a_recipe_learns_from_everything(recipe):
    assert compose([f"experiment={recipe}"]).data.hold_out is False


def test_held_out_documents_have_no_part_in_the_model(command):
    command(f"train {QUICK} model=lsi data.hold_out=true out=first")
    held_out = pl.read_parquet("first/tables/val_map_by_document.parquet")["row"]
    table = pl.read_csv("train.csv")
    table.with_columns(table["text"].clone().scatter(held_out, "words of their own")).write_csv("train.csv")
    command(f"train {QUICK} model=lsi data.hold_out=true out=changed")
    command(f"train {QUICK} model=lsi out=all")
    assert list(contents("first/model").values()) == list(contents("changed/model").values())
    assert "own" in docvecs.load("all").words


def test_a_job_is_known_wherever_its_code_lay(command):
    command(f"{SWEEP} model=lsi seed=0,1")
    for path in Path("sweep").glob("*/config.yaml"):
        path.write_text(path.read_text().replace("docvecs.models.lsi.Lsi", "docvecs.elsewhere.Lsi"))
    assert "2 skipped" in command(f"{SWEEP} model=lsi seed=0,1").out


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("logger.project=Müller", "Müller"),
        ("logger.name=東京 2", "東京 2"),
        ("callbacks.nearest_words.words=[Größe,size, 'é,è']", ["Größe", "size", "é,è"]),
        ("data.text=[subject,Body (full), 2024]", ["subject", "Body (full)", "2024"]),
        ("data.text='[a]'", "[a]"),
        ("data.text=Größe [cm]", "Größe [cm]"),
    ],
)
def test_values_work_as_typed(typed, value):
    assert flatten(plain(compose(["data=files", quoted(typed, sweep=False)])))[typed.partition("=")[0]] == value
