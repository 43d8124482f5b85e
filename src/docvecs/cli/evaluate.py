"""`docvecs evaluate` and evaluate.py."""

from omegaconf import DictConfig

from docvecs.cli.overrides import run_app
from docvecs.config import plain
from docvecs.report.summary import summary


def job(config: DictConfig) -> None:
    from docvecs.evaluating import evaluate  # late, so that --help and mistakes do not wait for torch

    folder, metrics = evaluate(plain(config))
    print(f"\n{summary(metrics)}\nResults saved in {folder.path}")


def main(arguments: list[str]) -> None:
    run_app("evaluate", job, arguments)
