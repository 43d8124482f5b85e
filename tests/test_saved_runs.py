"""Runs that an earlier release saved. Never write them again: they stand for users' folders."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from planted import write_planted
from runs import command, scores, vectors, workplace  # noqa: F401

# ruff: noqa: F811
SAVED = sorted(path.parent for path in (ROOT / "tests" / "saved_runs").rglob("config.yaml"))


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
    assert lasting("again") == pytest.approx(lasting(saved), rel=1e-2)
    assert "train-" in command("search run topic1word1").out
    assert saved.name in command("compare run -o table.md").out


def test_one_that_stopped_after_its_fit_is_finished(command, saved):
    for name in "metrics.json", "documents.parquet":
        Path("run", name).unlink()
    command("train resume=run")
    np.testing.assert_allclose(vectors("run"), vectors(saved), atol=1e-5)
