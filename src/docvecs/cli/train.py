"""`docvecs train` and train.py."""

from omegaconf import DictConfig

from docvecs.cli.overrides import run_app
from docvecs.config import plain
from docvecs.report.summary import summary


def job(config: DictConfig) -> float | None:
    from docvecs.training import train  # late, so that --help and mistakes do not wait for torch

    folder, metrics = train(plain(config))
    if metrics:
        print(f"\n{summary(metrics)}\nRun saved in {folder.path}")
    return metrics.get("val/map")


def main(arguments: list[str]) -> None:
    run_app("train", job, arguments)
