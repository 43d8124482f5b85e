"""What the tests of runs share: the command line, a folder to work in, and a reader of W&B's offline files."""

import json
import logging
import os
import shlex
import struct
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from planted import write_planted

from docvecs import cli
from docvecs.config.composing import compose, plain
from docvecs.training.train import train

DOCVECS = str(Path(sys.executable).with_name("docvecs"))
DATA = "data=files data.path=train.csv data.test_path=test.csv"
QUICK = f"{DATA} logger=none model.dim=8 callbacks.probe=null"


@pytest.fixture(autouse=True)
def workplace(tmp_path, tmp_path_factory, monkeypatch):
    """A working directory with two planted splits. W&B keeps its own files out of the user's home."""
    monkeypatch.chdir(tmp_path)
    for name in ("CACHE", "DATA", "CONFIG"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(tmp_path_factory.getbasetemp() / "wandb"))
    write_planted(tmp_path / "train.csv")
    write_planted(tmp_path / "test.csv", 60, seed=1)


@pytest.fixture
def command(capsys):
    """Runs `docvecs ...` in this process. The first argument is split as by a shell, and the others are not."""
    log = logging.getLogger("docvecs")
    before = log.level, log.handlers, log.propagate

    def run(line, *arguments, status=0):
        try:
            cli.main([*shlex.split(line), *arguments])
            ended = 0
        except SystemExit as stop:
            ended = stop.code
        result = capsys.readouterr()
        assert ended == status, result.err
        return result

    yield run
    log.setLevel(before[0])
    log.handlers, log.propagate = before[1:]


def trained(out, *overrides, **data):
    """A run on some files, in this process."""
    config = plain(compose(["data=files", "logger=none", *overrides]))
    config["data"] |= data
    return train(config | {"out": str(out)})[0]


@contextmanager
def process(line, program=(DOCVECS,), **options):
    """A real process, which does not outlive the test."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*program, *shlex.split(line)], **pipes, **options) as running:
        try:
            yield running
        finally:
            running.kill()


def finish(running, status=0):
    out, err = running.communicate(timeout=240)
    assert running.returncode == status, err
    return SimpleNamespace(out=out, err=err)


def run_process(line, status=0, **options):
    with process(line, **options) as running:
        return finish(running, status)


def with_outside(variables=()):
    """An environment in which outside.py can be imported."""
    return os.environ | dict(variables) | {"PYTHONPATH": str(Path(__file__).parent)}


def wait_for(path, running):
    deadline = time.monotonic() + 120
    while not Path(path).exists():
        assert running.poll() is None, running.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def scores(folder):
    metrics = json.loads((Path(folder) / "metrics.json").read_text())
    return {key: value for key, value in metrics.items() if not key.startswith("time/")}


def vectors(folder):
    return np.array(pl.read_parquet(Path(folder) / "documents.parquet", glob=False)["vector"].to_list())


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def jobs(folder):
    return sorted(path.parent.name for path in Path(folder).glob("*/config.yaml"))


def wandb_runs(folder):
    return [_wandb_run(path) for path in sorted(Path(folder).glob("wandb/offline-run-*/*.wandb"))]


def _wandb_run(path):
    def values(items):
        return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}

    records = list(_records(path.read_bytes()))
    of_kind = lambda kind: [getattr(record, kind) for record in records if record.HasField(kind)]  # noqa: E731
    (run,) = of_kind("run")
    history = [values(row.item) for row in of_kind("history")]
    paths = {key: value for row in history for key, value in row.items() if key.endswith(".path")}
    tables = {key: json.loads((path.parent / "files" / name).read_text()) for key, name in paths.items()}
    return SimpleNamespace(
        run=run,
        config=values(run.config.update),
        history=history,
        tables={key[:-5]: pl.DataFrame(t["data"], t["columns"], orient="row") for key, t in tables.items()},
        axes={metric.glob_name: metric.step_metric for metric in of_kind("metric")},
        artifacts=of_kind("artifact"),
        exit_codes=[ending.exit_code for ending in of_kind("exit")],
    )


def _records(data, block=32768):
    """The file is a LevelDB log of protocol buffers, after a header of seven bytes."""
    from wandb.proto.wandb_internal_pb2 import Record

    at, pending = 7, b""
    while at + 7 <= len(data):
        if (room := block - at % block) < 7:
            at += room
            continue
        _, length, kind = struct.unpack_from("<IHB", data, at)
        pending, at = pending + data[at + 7 : at + 7 + length], at + 7 + length
        if kind in (1, 4):  # a whole record, or its last part
            yield Record.FromString(pending)
            pending = b""
