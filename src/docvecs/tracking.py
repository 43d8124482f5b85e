"""Sending a run's results to its logger, which is Weights & Biases unless the user chooses another."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
from hydra.utils import get_object
from pytorch_lightning.loggers import Logger, WandbLogger

from docvecs.config import Config, flatten


def wandb_logger(save_dir: str, **init: Any) -> WandbLogger:
    """Takes the arguments of `wandb.init`. Lightning's own call passes one that wandb warns of."""
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    import wandb

    run = wandb.init(dir=save_dir, **init)
    run.define_metric("train/*", step_metric="trainer/global_step")
    return WandbLogger(experiment=run, save_dir=save_dir)


@contextmanager
def open_loggers(config: Config, folder: Path) -> Iterator[list[Logger]]:
    if not config["logger"]:
        yield []
        return
    settings = dict(config["logger"])
    logger = get_object(settings.pop("_target_"))(save_dir=str(folder), **settings)
    settings_of_run = flatten({key: config[key] for key in ("model", "data", "seed") if key in config})
    logger.log_hyperparams({key: value for key, value in settings_of_run.items() if "_target_" not in key})
    status = 1
    try:
        yield [logger]
        status = 0
    finally:
        logger.finalize("failed" if status else "success")
        if isinstance(logger, WandbLogger):
            logger.experiment.finish(exit_code=status)  # or a sweep's runs merge into one


def log_table(loggers: list[Logger], name: str, table: pl.DataFrame) -> None:
    for logger in loggers:
        if isinstance(logger, WandbLogger) and not name.endswith("_by_document"):
            import wandb

            logged = wandb.Table(columns=table.columns, data=[list(row) for row in table.rows()])
            is_curve = name.endswith("/curve")
            logger.experiment.log(
                {name: wandb.plot.line(logged, *table.columns, title=name) if is_curve else logged}
            )
