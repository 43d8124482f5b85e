"""Stopping real processes, and going on."""

import re
import resource
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from planted import write_planted
from runs import QUICK, command, finish, process, run_process, scores, vectors, wait_for, with_outside, workplace  # noqa: F401

# ruff: noqa: F811
LONG = f"{QUICK} model.batch_size=32 model.epochs=60"
CHECKPOINT = Path("run/checkpoints/last.ckpt")


def assert_same_runs(one, other):
    assert np.array_equal(vectors(one), vectors(other))
    assert scores(one) == scores(other)


def kill_after_a_checkpoint(line, delay=0.0):
    earlier = CHECKPOINT.exists() and CHECKPOINT.stat().st_mtime_ns
    with process(line) as running:
        wait_for(CHECKPOINT, running)
        while CHECKPOINT.stat().st_mtime_ns == earlier and running.poll() is None:
            time.sleep(0.005)
        time.sleep(delay)
    assert not Path("run/model").exists()


@pytest.mark.parametrize("model", ["adapted", "savae"])
def test_a_run_killed_at_random_moments_ends_as_one_left_alone(command, model):
    first, second = np.random.default_rng(0).uniform(0, 0.2, 2)
    kill_after_a_checkpoint(f"train {LONG} model={model} checkpoint_seconds=0 out=run", first)
    kill_after_a_checkpoint("train resume=run", second)
    assert "Going on from step" in command("train resume=run").err
    command(f"train {LONG} model={model} out=alone")
    assert_same_runs("run", "alone")
    assert not CHECKPOINT.exists()


@pytest.mark.parametrize(("number", "model"), [(signal.SIGINT, "pv_dm"), (signal.SIGTERM, "docnade")])
def test_a_signal_saves_first_and_exits_non_zero(command, number, model):
    line = f"train {LONG} model={model}" + " model.patience=20" * (model == "docnade")
    with process(f"{line} out=run", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as running:
        while b"Training" not in (said := running.stderr.buffer.read1()):
            assert said
        time.sleep(0.2)
        assert not CHECKPOINT.exists()
        running.send_signal(number)
        assert "resume=run" in finish(running, 128 + number).err
    assert "Going on from step" in command("train resume=run").err
    command(f"{line} out=alone")
    assert_same_runs("run", "alone")


def test_what_cannot_be_resumed_is_refused_and_kept(command):
    kill_after_a_checkpoint(f"train {LONG} checkpoint_seconds=0 out=run")
    assert "its own settings" in command("train resume=run model.dim=9", status=2).err
    assert (
        "data.path=train.csv. Leave out data.path=other.csv"
        in command("train resume=run data.path=other.csv", status=2).err
    )
    assert "resume=run" in command(f"train {LONG} out=run", status=2).err
    CHECKPOINT.write_bytes(CHECKPOINT.read_bytes()[:-100])
    assert "last.ckpt is damaged" in command("train resume=run", status=2).err
    write_planted(Path("train.csv"), seed=5)
    assert "documents have changed" in command("train resume=run", status=2).err
    assert CHECKPOINT.exists()


def test_a_full_disk_is_named_and_costs_no_work(command):
    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))

    kill_after_a_checkpoint(f"train {LONG} checkpoint_seconds=0 out=run")
    saved = CHECKPOINT.read_bytes()
    error = run_process("train resume=run", status=2, preexec_fn=fill_up).err
    assert "last.ckpt: File too large. Make room" in error and "Traceback" not in error
    assert CHECKPOINT.read_bytes() == saved and not list(Path("run").rglob("*.partial"))
    command("train resume=run")
    for name in "metrics.json", "documents.parquet":
        Path("run", name).unlink()
    error = run_process("train resume=run", status=2, preexec_fn=fill_up).err
    assert re.search(r"run/\S+: File too large. Make room", error) and "Traceback" not in error
    assert not Path("run/metrics.json").exists()


def test_a_run_that_is_killed_while_it_reads_goes_on_from_anywhere(command, monkeypatch):
    command(f"train {QUICK} model=lsi out=alone")
    Path("elsewhere").mkdir()
    slowly = with_outside({"READING_SECONDS": "600"})
    with process(f"train {QUICK} model=lsi data._target_=outside.Slow out=run", env=slowly) as running:
        wait_for("run/.cache", running)
    monkeypatch.chdir("elsewhere")
    command("train resume=../run")
    assert_same_runs("../run", "../alone")
