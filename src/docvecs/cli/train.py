"""`docvecs train` and train.py."""

import shlex
import sys
from functools import partial

from docvecs.cli.overrides import run_app
from docvecs.config.composing import choices
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError, Interrupted
from docvecs.report.summary import summary
from docvecs.runs.folder import RunFolder
from docvecs.runs.settings import Config, flatten
from docvecs.sweeps.grid import Grid
from docvecs.sweeps.outcomes import sweep_summary
from docvecs.sweeps.sweep import Sweep
from docvecs.terminal.signals import interrupt, on_stop_signal


def one_run(arguments: list[str], config: Config) -> None:
    if config["resume"]:
        _refuse_changes(arguments, config)
    from docvecs.training.train import train  # late, so that --help and mistakes do not wait for torch

    folder, metrics = train(config)
    if metrics:
        print(f"\n{summary(metrics)}\nRun saved in {folder.path}")


def _refuse_changes(arguments: list[str], config: Config) -> None:
    """A run goes on with its own settings. Its first command may be repeated, but not changed."""
    asked, saved = flatten(config), flatten(RunFolder.open(config["resume"]).read("config.yaml"))
    for argument in arguments:
        key = argument.partition("=")[0]
        key = f"{key}.name" if key in ("model", "data") else key
        if key != "resume" and key in asked and asked[key] != saved.get(key):
            raise DocvecsError(
                f"A run goes on with its own settings, and this one has {key}={saved.get(key)}. "
                f"Leave out {argument}, or start a new run."
            )


def many_runs(grid: Grid) -> None:
    sweep = Sweep(grid, "search" if "search" in grid.shared else "sweep")
    try:
        with on_stop_signal(interrupt), sweep.opened():
            succeeded = _search(sweep) if "search" in grid.shared else _sweep(sweep)
    except Interrupted:
        place = shlex.quote(f"out={sweep.path}")
        print(f"The sweep has stopped. To go on, give the same command with {place}", file=sys.stderr)
        raise
    if not succeeded:
        sys.exit(1)


def _sweep(sweep: Sweep) -> bool:
    outcomes = sweep.run(sweep.grid.points(list(sweep.grid.axes)))
    print(f"\n{sweep_summary(outcomes)}")
    if any(outcome.metrics for outcome in outcomes):
        print(f"See them side by side: docvecs compare {shlex.quote(str(sweep.path))}")
    return not any(outcome.error for outcome in outcomes)


def _search(sweep: Sweep) -> bool:
    from docvecs.sweeps.tuning import Search  # late, as Optuna is slow to import

    search = Search(**sweep.grid.shared.search)
    trials = search.run(sweep)
    print(f"\n{sweep_summary([outcome for trial in trials for outcome in trial.outcomes], [search.metric])}")
    if best := search.best(trials):
        options = [f"{key}={value}" for key, value in best.point.items()]
        runs = [outcome.folder.path.name for outcome in best.outcomes]
        record = {"metric": search.metric, "value": best.value, "options": options, "runs": runs}
        RunFolder(sweep.path).write("best.json", record)
        print(f"Best {search.metric}: {best.value:.4f}, with {shlex.join(options)}\nSaved in {sweep.path}")
    return best is not None


def _with_its_groups(arguments: list[str]) -> list[str]:
    """A resumed run's options are those of its own model and corpus, and not of the default ones."""
    typed = dict(argument.split("=", 1) for argument in arguments if "=" in argument)
    if not (run := RunFolder(typed_path(typed.get("resume", "")))).has_begun or "resume" not in typed:
        return arguments
    saved = flatten(run.read("config.yaml"))
    names = {group: saved.get(f"{group}.name") for group in ("model", "data") if group not in typed}
    return [*(f"{group}={name}" for group, name in names.items() if name in choices(group)), *arguments]


def main(arguments: list[str]) -> None:
    run_app("train", _with_its_groups(arguments), partial(one_run, arguments), many_runs)
