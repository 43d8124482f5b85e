"""Sending a run's results to its logger, which is Weights & Biases unless the user chooses another."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from hydra.utils import get_object
from pytorch_lightning.loggers import Logger, WandbLogger

from docvecs.config.checks import check_settings
from docvecs.data.corpus import Corpus
from docvecs.errors import DocvecsError
from docvecs.report.projection import project
from docvecs.runs.settings import Config, flatten

MODES = ("offline", "online", "disabled")
MAX_TEXT = 300  # characters of each document in the map


@dataclass
class Extras:
    map_documents: int
    log_text: bool
    log_model: bool


class Dashboard(WandbLogger):
    """Takes the arguments of `wandb.init`, and `Extras`. Lightning's own call passes one that wandb warns of."""

    def __init__(self, save_dir: str, config: Config, is_public: bool, extras: Config, mode: str, **init: Any) -> None:
        self.extras = Extras(**extras)
        check_settings(self.extras, "logger.extras", may_be_zero={"map_documents"})
        self.shows_words = is_public or self.extras.log_text
        if mode not in MODES:  # with none, wandb would go by its variables, and by default online
            raise DocvecsError(f"logger.mode must be one of {', '.join(MODES)}, not {mode!r}.")
        os.environ["WANDB_ERROR_REPORTING"] = "false"  # or it reports errors even when offline
        import wandb

        folder = Path(save_dir).absolute()
        init |= {key: str(init[key]) for key in ("project", "entity", "name", "group") if init[key] is not None}
        if os.environ.get("WANDB_SWEEP_ID"):  # W&B's agent has chosen the run's place and id
            init |= {"project": None, "entity": None}
        else:
            # A resumed run keeps its id. Left to wandb, WANDB_RUN_ID would merge all the jobs of a sweep.
            earlier = [path.stem.removeprefix("run-") for path in folder.glob("wandb/*run-*/run-*.wandb")]
            init |= {"id": earlier[0], "resume": "allow"} if earlier else {"id": os.urandom(6).hex()}
        init["name"] = init["name"] or folder.name
        try:
            # A new run, even if the calling program has one of its own, which may be online.
            run = wandb.init(dir=folder, config=config, mode=mode, reinit="create_new", **init)  # type: ignore[arg-type]
        except (wandb.Error, ValueError, TypeError) as error:
            cause = " ".join(str(error).split())[:300]
            raise DocvecsError(f"W&B did not start: {cause} To run without it, use logger=none.") from error
        for curves in "train/*", "val/*":
            run.define_metric(curves, step_metric="epoch")  # so that they overlay whatever the batch size
        super().__init__(experiment=run, save_dir=save_dir)

    def log_frame(self, name: str, frame: pl.DataFrame) -> None:
        """A table with anything but numbers may hold the user's words."""
        if self.shows_words or all(kind.is_numeric() for kind in frame.dtypes):
            self._log_table(name, frame)

    def _log_table(self, name: str, frame: pl.DataFrame) -> None:
        import wandb

        if self.experiment.disabled:
            return
        table = wandb.Table(columns=list(frame.columns), data=[list(row) for row in frame.rows()])
        chart = {"curve": wandb.plot.line, "map": wandb.plot.scatter}.get(name.rpartition("/")[2])
        # As a file of the run. Unbound, it would also become an artifact, staged by its path on this machine.
        table.bind_to_run(self.experiment, f"{name}_table" if chart else name, self.experiment.step)
        self.experiment.log({name: chart(table, *frame.columns[:2], title=name) if chart else table})  # type: ignore[operator]

    def log_map(self, corpus: Corpus, vectors: np.ndarray) -> None:
        """Of the same documents in every run. Their ids and texts go only if the user has asked."""
        known = np.flatnonzero(vectors.any(1))
        rows = np.sort(np.random.default_rng(0).permutation(known)[: self.extras.map_documents])
        if not len(rows):
            return
        private = [pl.col("id"), pl.col("text").str.head(MAX_TEXT)] if self.extras.log_text else []
        table = corpus.table().with_row_index("row").filter(pl.col("row").is_in(rows.tolist()))
        label = pl.col("labels").list.join(", ").alias("label")
        columns = table.select(label if self.shows_words else label.rank("dense"), "split", "row", *private)
        points = pl.DataFrame(project(vectors[rows]), ["x", "y"], orient="row")
        self._log_table("documents/map", points.hstack(columns.collect()))

    def log_model_folder(self, folder: Path) -> None:
        import wandb

        if self.extras.log_model:
            artifact = wandb.Artifact(f"model-{self.experiment.id}", type="model")
            artifact.add_dir(str(folder.absolute()), policy="immutable")  # makes no second copy
            self.experiment.log_artifact(artifact)


@contextmanager
def open_loggers(config: Config, folder: Path, is_public: bool) -> Iterator[list[Logger]]:
    if not config["logger"]:
        yield []
        return
    settings = dict(config["logger"])
    kind = get_object(settings.pop("_target_"))
    flat = flatten({key: config[key] for key in ("model", "data", "seed", "run") if key in config})
    flat = {key: value for key, value in flat.items() if "_target_" not in key}
    if kind is Dashboard:
        logger = kind(str(folder), flat, is_public, **settings)
    else:
        try:
            logger = kind(save_dir=str(folder), **settings)
        except ModuleNotFoundError as error:
            raise DocvecsError(f"{str(error).splitlines()[0]} Or choose another logger=.") from error
        logger.log_hyperparams(flat)
    status = 1
    try:
        yield [logger]
        status = 0
    finally:
        logger.finalize("failed" if status else "success")
        if isinstance(logger, WandbLogger):
            logger.experiment.finish(exit_code=status)


def dashboards(loggers: list[Logger]) -> list[Dashboard]:
    return [logger for logger in loggers if isinstance(logger, Dashboard)]
