"""Epochs, validation, and Lightning's own callbacks, schedulers and loggers."""

import json
import logging
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import torch
from runs import DATA, QUICK, command, scores, vectors, wandb_runs, workplace  # noqa: F401
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from docvecs import cli
from docvecs.config.composing import choices, group_defaults
from docvecs.models.length import default_epochs, optimiser_steps
from docvecs.training.trainer import lightning_contained, make_trainer

# ruff: noqa: F811
MLDV = f"train {QUICK} model=mldv model.batch_size=80 model.lr=0.01"  # three steps an epoch
WATCHED = "+callbacks.watcher._target_=outside.Watcher"


def lightnings(name, **settings):
    settings["_target_"] = f"pytorch_lightning.callbacks.{name}"
    return " ".join(f"+callbacks.{name}.{key}={value}" for key, value in settings.items())


def curve(folder):
    return pl.read_parquet(f"{folder}/tables/validation.parquet")


@pytest.mark.parametrize(
    ("documents", "steps_per_epoch", "epochs"), [(10_000, 40, 20), (40_000, 160, 10), (100, 1, 160), (10**8, 999, 1)]
)
def test_the_length_of_a_fit(documents, steps_per_epoch, epochs):
    assert default_epochs(20, documents, steps_per_epoch, 8) == epochs
    assert default_epochs(0.1, 10_000, 10, 8) == 5  # for 50 steps
    assert optimiser_steps(12, 5, 4) == 2 + 2 + 1


def test_epochs_are_real_and_what_is_logged_is_kept(command):
    command(f"{MLDV} model.epochs=4 model._target_=outside.HalvedEachEpoch {WATCHED} out=run")
    logged = scores("run")
    assert (logged["watched/epochs"], logged["watched/batches"], logged["watched/test"]) == (4, 12, 7)
    assert logged["watched/rate"] == pytest.approx(0.01 / 8)
    assert logged["val/documents"] == 24


def test_an_outside_model_on_our_encoder_is_scored_again_without_its_code(command):
    command(f"{MLDV} model._target_=outside.OnOurEncoder model.name=own out=run")
    Path("run/config.yaml").write_text(Path("run/config.yaml").read_text().replace("outside.", "gone."))
    command("evaluate run=run out=again")
    assert scores("again")["test/map"] == scores("run")["test/map"] > 0.8


def test_a_scheduler_may_follow_a_score(command):
    command(f"{MLDV} model.epochs=4 model._target_=outside.HalvedOnPlateau {WATCHED} out=run")
    assert scores("run")["watched/rate"] == pytest.approx(0.01 / 4)


def test_accumulation_takes_every_batch_and_ends_the_schedule(command):
    command(f"{MLDV} model.epochs=20 +trainer.accumulate_grad_batches=2 {WATCHED} out=run")
    assert scores("run")["watched/batches"] == 60
    assert scores("run")["watched/rate"] == pytest.approx(0.01 * (0.5 / 60) / 0.9)


def test_wandb_shows_validation_against_the_epoch(command):
    command(f"train {DATA} model=mldv model.dim=8 model.epochs=6 validate_every=2 logger.project=Müller out=run")
    (logged,) = wandb_runs("run")
    points = [(row["epoch"], row["val/map"]) for row in logged.history if "val/map" in row]
    assert (logged.axes["val/*"], logged.run.project) == ("epoch", "Müller")
    assert points[:3] == curve("run").select("epoch", "val/map").rows()
    assert [epoch for epoch, _ in points[:3]] == [2, 4, 6]
    assert points[2] == points[3] == (6, scores("run")["val/map"])
    assert not [name for name in curve("run").columns if name.startswith("test/")]


def test_by_default_there_are_a_few_points(command, monkeypatch):
    monkeypatch.setattr("docvecs.callbacks.validation.START_SECONDS", 1e6)  # a busy machine would drop some
    command(f"{MLDV} model.epochs=10 out=run")
    assert (curve("run")["epoch"] * 3).to_list() == [7, 14, 21, 28]
    monkeypatch.setattr("docvecs.callbacks.validation.TIME_SHARE", 0)
    command(f"{MLDV} model.epochs=10 out=hurried")
    assert len(curve("hurried")) == 1


@pytest.mark.parametrize("model", [name for name in choices("model") if "epochs" in group_defaults("model", name)])
def test_validating_changes_no_vector(command, model):
    for every in 0, 0.5:
        command(
            f"train {QUICK} model={model} model.epochs=2 model.batch_size=60 validate_every={every} out=every{every}"
        )
    assert len(curve("every0.5")) > 1
    assert not Path("every0/tables/validation.parquet").exists()
    assert np.array_equal(vectors("every0"), vectors("every0.5"))


def test_early_stopping_stops_a_fit(command):
    stopping = lightnings("EarlyStopping", monitor="val/map", mode="max", patience=2, min_delta=1)
    command(f"{MLDV} model.epochs=50 {stopping} out=run")
    assert curve("run")["epoch"].to_list() == [1, 2, 3]
    assert pl.read_parquet("run/tables/history.parquet")["epoch"][-1] == 3


def test_the_training_loss_can_be_monitored(command):
    stopping = lightnings("EarlyStopping", monitor="train/loss", patience=1, min_delta=1000)
    command(f"{MLDV} model.epochs=20 {stopping} out=run")
    assert pl.read_parquet("run/tables/history.parquet")["epoch"][-1] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [("callbacks.retrieval=null", "`val/map` which is not available"), ("validate_every=0", "cannot be 0")],
)
def test_monitoring_a_score_that_is_not_there_is_explained(command, options, message):
    assert message in command(f"{MLDV} {lightnings('EarlyStopping', monitor='val/map')} {options}", status=2).err


@pytest.mark.parametrize("logger", ["none", "csv", "wandb"])
def test_a_model_checkpoint_keeps_the_best_inside_the_run(command, logger):
    keeping = lightnings("ModelCheckpoint", monitor="val/silhouette", mode="min")  # so that the last is not the best
    command(f"{MLDV.replace('=none', f'={logger}')} model.epochs=5 {keeping} out=run")
    (kept,) = Path().rglob("*.ckpt")
    assert kept.is_relative_to("run")
    assert scores("run")["val/silhouette"] == curve("run")["val/silhouette"].min() < curve("run")["val/silhouette"][-1]
    assert sorted(path.name for path in Path().iterdir()) == ["run", "test.csv", "train.csv"]


def test_a_run_that_was_moved_keeps_its_best_checkpoint(command):
    line = f"{MLDV} model.epochs=2 {lightnings('ModelCheckpoint', monitor='val/silhouette', mode='min')}"
    command(f"{line} out=alone")
    command(f"{line} +callbacks.stop._target_=outside.Stop checkpoint_seconds=0 out=run0", status=143)
    for step in range(1, 6):
        Path(f"run{step - 1}").rename(f"run{step}")
        command(f"train resume=run{step}", status=143 * (step < 5))
    assert np.array_equal(vectors("run5"), vectors("alone"))


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("+trainer.profiler=simple", 0, "Profiler Report"),
        (lightnings("ModelSummary"), 0, "Trainable params"),
        ("+trainer.val_check_interval=00:00:00:01", 0, ""),
        ("+trainer.max_time=00:00:00:00", 0, "stopped early"),
        (lightnings("LearningRateFinder", num_training_steps=25), 0, ""),
        ("+trainer.val_check_interval=100", 2, "must be less than or equal"),
        ("+trainer.max_time=60", 2, "The trainer cannot start"),
    ],
)
def test_lightnings_other_options_work_or_are_refused(command, caplog, monkeypatch, options, status, message):
    monkeypatch.setattr(logging.getLogger("pytorch_lightning"), "propagate", True)
    assert message in command(f"{MLDV} model.epochs=12 {options} out=run", status=status).err + caplog.text
    assert Path("run/metrics.json").exists() == (not status)


def test_tensorboard_gets_curves_and_the_learning_rate(command):
    monitor = f"{lightnings('LearningRateMonitor')} +trainer.log_every_n_steps=1"
    command(f"{MLDV.replace('=none', '=tensorboard')} model.epochs=2 validate_every=1 {monitor} out=run")
    (folder,) = {path.parent for path in Path("run").rglob("events.*")}
    events = EventAccumulator(str(folder)).Reload()
    assert [event.step for event in events.Scalars("val/map")] == [3, 6, 6]
    rates = {event.step: event.value for event in events.Scalars("lr-AdamWithRows")}
    assert rates[5] == pytest.approx(0.01 * (0.5 / 6) / 0.9)


@pytest.mark.parametrize(
    "options",
    [
        "validate_every=0.7",
        "+trainer.accumulate_grad_batches=2 validate_every=1",
        "model._target_=outside.HalvedOnPlateau",
        "model._target_=outside.HalvedEachEpoch",
        lightnings("EarlyStopping", monitor="val/map", mode="max", patience=1, min_delta=1),
    ],
)
def test_a_fit_that_is_stopped_at_every_step_ends_as_one_left_alone(command, options):
    line = f"{MLDV} model.epochs=3 callbacks.clusters=null {options}"
    command(f"{line} out=alone")
    command(f"{line} +callbacks.stop._target_=outside.Stop checkpoint_seconds=0 out=run", status=143)
    stops = 1
    while not Path("run/model").exists():
        try:
            cli.main(["train", "resume=run"])
        except SystemExit as stop:
            assert stop.code == 143 and (stops := stops + 1) < 10
    assert stops >= 3
    assert np.array_equal(vectors("run"), vectors("alone"))
    assert curve("run").equals(curve("alone"))


def test_a_gpu_is_cuda_and_deterministic(monkeypatch):
    monkeypatch.setattr("docvecs.training.trainer.Trainer", dict)
    with lightning_contained():
        settings = make_trainer(group_defaults("trainer", "gpu"), Path(), [])
    assert (settings["accelerator"], settings["deterministic"]) == ("cuda", "warn")


def test_a_fit_leaves_torchs_mode_as_it_was(command):
    command(f"{MLDV} model.epochs=1 +trainer.deterministic=warn out=run")
    assert not torch.are_deterministic_algorithms_enabled()
    assert "time/fit" in json.loads(Path("run/metrics.json").read_text())


def test_an_evaluation_with_hooks_of_its_own_takes_part_in_the_fit(command):
    command(f"{MLDV} model.epochs=2 validate_every=0 +callbacks.mine._target_=outside.WatchingEvaluation out=run")
    assert scores("run")["watched/by_evaluation"] == 6
