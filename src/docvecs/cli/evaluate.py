"""`docvecs evaluate` and evaluate.py."""

from docvecs.cli.overrides import run_app
from docvecs.report.summary import summary
from docvecs.runs.settings import Config
from docvecs.sweeps.grid import Grid, name_of


def one_run(config: Config) -> None:
    from docvecs.training.evaluate import evaluate  # late, so that --help and mistakes do not wait for torch

    folder, metrics = evaluate(config)
    print(f"\n{summary(metrics)}\nResults saved in {folder.path}")


def many_runs(grid: Grid) -> None:
    for name, config in [(name_of(point), grid.config(point)) for point in grid.points(list(grid.axes))]:
        one_run(config | {"out": config["out"] and f"{config['out']}/{name}"})


def main(arguments: list[str]) -> None:
    run_app("evaluate", arguments, one_run, many_runs)
