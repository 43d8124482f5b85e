"""Slurm, as far as its variables, its signals and submitit's local executor can stand for it."""

import shutil
import signal
import socket
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from runs import QUICK, command, finish, process, run_process, scores, vectors, wait_for, with_outside, workplace  # noqa: F401

# ruff: noqa: F811
FIT = f"train {QUICK} model=mldv model.batch_size=35 model.epochs=3"
SWEEP = f"train -m {QUICK} model=mldv model.batch_size=8 checkpoint_seconds=0 hydra/launcher=submitit_local out=sweep"


def job(tasks, **more):
    """The variables of a batch script."""
    named = {"JOB_ID": 77, "JOB_NAME": "fit", "NTASKS": tasks, "NODELIST": "127.0.0.1", "PROCID": 0, "LOCALID": 0}
    return {f"SLURM_{name}": str(value) for name, value in (named | {"NODEID": 0} | more).items()}


def worker(running, folder):
    """The process of the sweep that holds this run's lock."""
    wait_for(f"{folder}/checkpoints/last.ckpt", running)
    lock = str(Path(folder, ".lock").absolute())
    children = psutil.Process(running.pid).children(recursive=True)
    return next(child for child in children if lock in [file.path for file in child.open_files()])


@pytest.mark.parametrize("tasks", [1, 4])
def test_a_batch_job_is_an_ordinary_run_and_ignores_stray_checkpoints(command, monkeypatch, tasks):
    command(f"{FIT} out=alone")
    keep = "+callbacks.keep._target_=pytorch_lightning.callbacks.ModelCheckpoint"
    command(f"{FIT} seed=1 {keep} out=other")
    shutil.copy(next(Path("other").rglob("*.ckpt")), "hpc_ckpt_1.ckpt")
    for name, value in job(tasks).items():
        monkeypatch.setenv(name, value)
    command(f"{FIT} out=run")
    assert np.array_equal(vectors("run"), vectors("alone"))


def test_ddp_in_a_job_of_one_task_starts_its_own_processes():
    run_process(f"{FIT} trainer=ddp +callbacks.world._target_=outside.World out=run", env=with_outside(job(1)))
    assert scores("run")["processes"] == 2


def test_ddp_under_srun_uses_its_tasks():
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = {"MASTER_PORT": str(free.getsockname()[1])}
    tasks = [with_outside(job(2, STEP_ID=0, NTASKS_PER_NODE=2, PROCID=rank, LOCALID=rank) | meeting) for rank in (0, 1)]
    line = f"{FIT} trainer=ddp +callbacks.world._target_=outside.World out=run"
    with process(line, env=tasks[0]) as first, process(line, env=tasks[1]) as second:
        assert "Run saved" in finish(first).out
        assert not finish(second).out
    assert scores("run")["processes"] == 2


def test_tasks_that_do_not_match_the_devices_are_refused(command, monkeypatch):
    for name, value in job(3, STEP_ID=0, NTASKS_PER_NODE=3).items():
        monkeypatch.setenv(name, value)
    assert "ntasks-per-node=3" in command(f"{FIT} trainer=ddp out=run", status=2).err
    assert not Path("run").exists()


def test_a_job_outlives_sigterm_and_the_death_of_another():
    with process(f"{SWEEP} model.epochs=15 seed=0,1") as running:
        worker(running, "sweep/seed-0").kill()
        worker(running, "sweep/seed-1").terminate()  # submitit waits for Slurm's next signal, to be requeued
        assert "1 failed, 1 done" in finish(running, 1).out


def test_ctrl_c_cancels_the_jobs():
    with process(
        f"{SWEEP} model.epochs=9999", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as running:
        fitting = worker(running, "sweep/run")
        running.send_signal(signal.SIGINT)
        finish(running, 130)
    deadline = time.monotonic() + 60
    while fitting.is_running() and fitting.status() != psutil.STATUS_ZOMBIE:
        if time.monotonic() > deadline:
            fitting.kill()
            pytest.fail("The job went on.")
        time.sleep(0.05)
