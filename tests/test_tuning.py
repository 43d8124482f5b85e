"""Hyperparameter search."""

import json
import shutil
from pathlib import Path
from statistics import fmean

import pytest
from runs import QUICK, command, contents, jobs, scores, workplace  # noqa: F401

from docvecs.config.composing import choices
from docvecs.sweeps.grid import Grid

# ruff: noqa: F811
SEARCH = f"train {QUICK} search=default out=search"
RATES = f"{SEARCH} model=mldv model.epochs=2 'model.lr=tag(log,interval(1e-5,0.5))' search.random_trials=2"


def best(folder):
    return json.loads(Path(folder, "best.json").read_text())


def test_a_search_is_judged_on_validation_and_goes_on_where_it_stopped(command):
    command(f"{RATES} search.trials=5")
    found = {job: scores(f"search/{job}") for job in jobs("search")}
    assert len(found) == 5
    assert not [key for metrics in found.values() for key in metrics if key.startswith("test/")]
    winner = best("search")["runs"][0]
    assert best("search")["value"] == found[winner]["val/map"] == max(m["val/map"] for m in found.values())
    assert best("search")["options"] == [winner.replace("lr-", "model.lr=")]

    command(f"{RATES} search.trials=3 out=stopped")
    shutil.rmtree(Path("stopped", jobs("stopped")[0]))
    before = {path: content for path, content in contents("stopped").items() if path.name != "best.json"}
    assert "2 skipped" in command(f"{RATES} search.trials=5 out=stopped").out
    assert {job: scores(f"stopped/{job}") for job in jobs("stopped")} == found
    assert before.items() <= contents("stopped").items()


def test_a_trial_is_the_mean_over_seeds_and_a_failed_one_never_wins(command):
    space = "model=nvdm model.epochs=3 model.lr=0.01,1e30 seed=0,1 search.trials=4 search.parallel=4"
    shown = command(f"{SEARCH} {space} search.metric=val/perplexity_per_token search.maximise=false").out
    assert "2 failed" in shown
    assert jobs("search") == best("search")["runs"] == ["lr-0.01_seed-0", "lr-0.01_seed-1"]
    each = [scores(f"search/{job}")["val/perplexity_per_token"] for job in jobs("search")]
    assert best("search")["value"] == fmean(each)


def test_a_search_in_which_every_trial_fails_says_so(command):
    assert "failed" in command(f"{SEARCH} model.lr=-1,-2 search.trials=2", status=1).out


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("model.dim=2,4 search.metric=test/map", "validation only"),
        ("model.dim=2,4 search.trials=many", "search.trials must be"),
        ("seed=0,1", "Nothing to search"),
        ("search=gradeint", "Did you mean gradient?"),
        ("search=gradient model=lsi", "for model=lsi"),
        ("'model.lr=tag(log,interval(0,1))'", "above 0 on a log scale"),
        ("model=lsi model.dim=2,4 data.label=none", "val/halves"),
    ],
)
def test_mistakes(command, mistake, message):
    assert message in command(f"{SEARCH} {mistake}", status=2).err


def test_every_space_fits_its_models_and_a_typed_value_leaves_it():
    models = {"default": "lsi", "gradient": "mldv", "variational": "savae", "lda": "lda"}
    for space in choices("search"):
        grid = Grid("train", [f"search={space}", f"model={models[space]}"])
        assert grid.config(dict.fromkeys(grid.axes, "1"))["search"]["metric"] == "val/map"
    grid = Grid("train", ["search=gradient", "model.lr=0.1"])
    assert set(grid.axes) == {"model.batch_size", "model.epochs"}
    epochs = grid.axes["model.epochs"]
    assert (type(epochs.interval[0]), epochs.on_log_scale) == (int, True)
