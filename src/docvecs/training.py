"""A training run: from a config to a finished folder."""

import logging
import shlex
import shutil
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl
import torch
from omegaconf import OmegaConf
from pytorch_lightning.loggers import Logger
from pytorch_lightning.utilities import rank_zero_only

from docvecs.atomic import atomic
from docvecs.callbacks.checkpoint import Checkpoint
from docvecs.callbacks.loss_log import LossLog
from docvecs.config import Config, build, model_defaults
from docvecs.data.corpus import Corpus
from docvecs.distributed import SharedBatches, is_first_process
from docvecs.encoders.model import save_tensors
from docvecs.errors import DocvecsError, Interrupted
from docvecs.evaluating import restore
from docvecs.files.limits import FRAME_ROWS
from docvecs.fitting import check_trainer, fit
from docvecs.models.base import GradientModel, LikelihoodModel
from docvecs.progress import log
from docvecs.run_folder import FORMAT_VERSION, RunFolder
from docvecs.scoring import conclude, make_callbacks, score
from docvecs.signals import interrupt, on_stop_signal
from docvecs.tracking import dashboards, open_loggers
from docvecs.trainers import is_distributed


def train(config: Config) -> tuple[RunFolder, dict[str, float]]:
    """Train, save and score. With `resume`, the settings are those in that run's folder."""
    folder = RunFolder.open(config["resume"]) if config["resume"] else None
    if folder and folder.is_finished:
        log.info("This run has finished already.")
        return folder, folder.read("metrics.json")
    run = _Run(_saved_config(folder) if folder else config)
    if is_distributed(run.config["trainer"]) and not is_first_process():
        run.assist(folder)
        return folder or RunFolder(Path()), {}
    # Slurm also numbers tasks that are runs of their own, and loggers heed it.
    rank_zero_only.rank = 0  # type: ignore[attr-defined]

    with on_stop_signal(interrupt):
        if folder:
            return folder, run.complete(folder)
        folder = RunFolder.claim(config, Path("runs"), f"{run.model.name}_{run.corpus.name}")
        with folder.released_on_failure():
            folder.write("run.json", _origin())
            return folder, run.complete(folder)


def _origin() -> dict[str, Any]:
    """The part of run.json that resuming needs before the corpus has been read."""
    return {"format_version": FORMAT_VERSION, "directory": str(Path.cwd())}


def check_documents(corpus: Corpus, folder: RunFolder) -> None:
    corpus.open()
    if folder.record.get("corpus", corpus.fingerprint) != corpus.fingerprint:
        raise DocvecsError(
            f"The documents have changed since {folder.path} began. Restore them, or choose another out=."
        )


def _saved_config(folder: RunFolder) -> Config:
    """With the documents' paths found again, if the run began in another working directory."""
    config, began_in = folder.read("config.yaml"), Path(folder.record.get("directory", "."))
    if "model" not in config:
        raise DocvecsError(f"{folder.path} holds an evaluation. Give the folder of a training run.")
    defaults = model_defaults(config["model"]["name"])  # a model may have gained settings since
    config["model"] = OmegaConf.to_container(OmegaConf.merge(defaults, config["model"]))
    for key in ("path", "test_path"):
        if (path := config["data"].get(key)) and (began_in / str(path)).exists():
            config["data"][key] = str(began_in / str(path))
    return config


class _Run:
    """Every setting is checked on construction, before anything is read or written."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.model, self.corpus = build(config, "model"), build(config, "data")
        self.callbacks = make_callbacks(config)
        if type(seconds := config["checkpoint_seconds"]) not in (int, float) or not seconds >= 0:
            raise DocvecsError(f"checkpoint_seconds must be a number, at least 0, not {seconds!r}.")
        if is_distributed(config["trainer"]) and not isinstance(self.model, GradientModel):
            raise DocvecsError(f"{self.model.name} is fitted by a library in one process. Use trainer=cpu.")
        if config["trainer"].get("strategy") not in (None, "ddp"):
            raise DocvecsError(f"trainer.strategy must be ddp, not {config['trainer']['strategy']!r}.")
        check_trainer(self._trainer_settings())

    def _trainer_settings(self) -> dict[str, Any]:
        trainer = self.config["trainer"]
        return trainer | {"strategy": SharedBatches()} if is_distributed(trainer) else trainer

    def _prepare(self) -> None:
        started, corpus = time.perf_counter(), self.corpus
        corpus.open()
        self.metrics = {"time/prepare": time.perf_counter() - started}
        log.info(
            f"{corpus.name}: {len(corpus.train_rows):,} training and {len(corpus.test_rows):,} test "
            f"documents, {len(corpus.vocabulary):,} words, {len(corpus.label_names):,} labels"
        )

    def assist(self, folder: RunFolder | None) -> None:
        """Take part in a distributed fit, and write nothing."""
        log.setLevel(logging.WARNING)
        if not (folder and folder.model.exists()):
            # The first process gives the exit status. Lightning would kill it if this one ended in failure.
            with suppress(Interrupted):
                self._fit([], Checkpoint(folder.checkpoint if folder else None, self.config["checkpoint_seconds"]))

    def complete(self, folder: RunFolder) -> dict[str, float]:
        """Do whatever the folder still lacks."""
        try:
            with folder.locked():
                return folder.read("metrics.json") if folder.is_finished else self._complete(folder)
        except Interrupted:
            log.info(f"Stopped. Go on with {shlex.quote(f'resume={folder.path}')}")
            raise

    def _complete(self, folder: RunFolder) -> dict[str, float]:
        self._prepare()
        self._record(folder)
        with open_loggers(self.config, folder.path) as loggers:
            if folder.model.exists():
                self.model = restore(folder)
            else:
                self._fit_and_save(loggers, folder)
            shutil.rmtree(folder.checkpoint.parent, ignore_errors=True)
            scores = score(self.model, self.corpus, self.callbacks, loggers, folder)
            with atomic(folder.documents) as draft:
                table = [self.corpus.table(), pl.LazyFrame({"vector": self.model.vectors})]
                pl.concat(table, how="horizontal").sink_parquet(
                    draft.absolute(), compression_level=1, row_group_size=FRAME_ROWS
                )
            for dashboard in dashboards(loggers):
                dashboard.log_model_folder(folder.model)
            return conclude(self.metrics | folder.record["fit"] | scores, loggers, folder)

    def _record(self, folder: RunFolder) -> None:
        check_documents(self.corpus, folder)
        record = _origin() | {
            "docvecs": version("docvecs"),
            "corpus": self.corpus.fingerprint,
            "threads": torch.get_num_threads(),
        }
        if not folder.checkpoint.exists() and not folder.model.exists():
            folder.write("run.json", record)
        elif (release := folder.record.get("docvecs")) != record["docvecs"] and not folder.model.exists():
            raise DocvecsError(
                f"{folder.checkpoint} is from docvecs {release}. Use that release, or delete the checkpoint."
            )

    def _fit(self, loggers: list[Logger], checkpoint: Checkpoint) -> list[dict[str, float]]:
        """The training curve."""
        losses = LossLog()
        try:
            fit(
                self.model,
                self.corpus,
                checkpoint.saved(),
                **self._trainer_settings(),
                callbacks=[losses, checkpoint, *self.callbacks],
                logger=loggers or False,
            )
        finally:
            if is_distributed(self.config["trainer"]) and torch.distributed.is_initialized():
                torch.distributed.destroy_process_group()  # one process scores the model, and must not wait
        return losses.history

    def _fit_and_save(self, loggers: list[Logger], folder: RunFolder) -> None:
        checkpoint = Checkpoint(folder.checkpoint, self.config["checkpoint_seconds"])
        started, started_cpu = time.perf_counter(), time.process_time()
        history = self._fit(loggers, checkpoint)
        times = {"time/fit": time.perf_counter() - started + checkpoint.earlier_seconds}
        if not checkpoint.earlier_seconds and not is_distributed(self.config["trainer"]):
            times["time/fit_cpu"] = time.process_time() - started_cpu
        with on_stop_signal(checkpoint.note):
            if history:
                folder.write_table("history", pl.DataFrame(history))
            if isinstance(self.model, LikelihoodModel):
                save_tensors(self.model.decoder.state_dict(), folder.decoder)
            folder.write("run.json", folder.record | {"fit": times})
            self.model.trained.save(folder.model.absolute())  # last, as it marks the fit as done
        if checkpoint.signal:  # it came in the last step
            raise Interrupted(checkpoint.signal)
