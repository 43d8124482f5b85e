"""A training run: from a config to a finished folder."""

import logging
import os
import shlex
import time
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
import torch
from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint
from pytorch_lightning.loggers import Logger
from pytorch_lightning.utilities import rank_zero_only

from docvecs.callbacks.checkpoint import Checkpoint
from docvecs.callbacks.evaluation import Evaluation, Scored
from docvecs.callbacks.loss_log import LossLog
from docvecs.callbacks.validation import Validation
from docvecs.config.composing import build
from docvecs.config.devices import is_distributed
from docvecs.config.hydra_adapter import env_override
from docvecs.config.migration import config_to_resume, outside_classes
from docvecs.disk.atomic import atomic
from docvecs.disk.digests import file_digest
from docvecs.disk.privacy import as_private_as
from docvecs.encoders.base import arrays_of
from docvecs.errors import DocvecsError, Interrupted
from docvecs.files.limits import FRAME_ROWS
from docvecs.inference.model import Model
from docvecs.inference.storage import save_tensors
from docvecs.models.base import GradientModel, LikelihoodModel
from docvecs.runs.folder import FORMAT_VERSION, RunFolder
from docvecs.runs.guard import inputs_of
from docvecs.runs.identity import check_documents
from docvecs.runs.settings import Config
from docvecs.terminal.progress import log
from docvecs.terminal.signals import interrupt, on_stop_signal
from docvecs.tracking import dashboards, open_loggers
from docvecs.training.distributed import is_first_process
from docvecs.training.evaluate import restore
from docvecs.training.fit import Loop, fit
from docvecs.training.score import conclude, encode_corpus, evaluations, logged, make_callbacks, score
from docvecs.training.trainer import check_trainer

_SCRATCH = "DOCVECS_SHARED_SCRATCH"  # tells the processes that Lightning starts where the corpus is tokenised


def train(config: Config, scratch: Path | None = None) -> tuple[RunFolder, dict[str, float]]:
    """Train, save and score. With `resume`, the settings are those in that run's folder.

    A private corpus is tokenised in the run's folder, unless a sweep's jobs share a `scratch` folder.
    """
    folder = RunFolder.open(config["resume"]) if config["resume"] else None
    if folder and folder.is_finished:
        log.info("This run has finished already.")
        return folder, folder.read("metrics.json")
    run = _Run(config_to_resume(folder) if folder else config)
    if is_distributed(run.config["trainer"]) and not is_first_process():
        run.assist(folder)
        return folder or RunFolder(Path()), {}
    # Slurm also numbers tasks that are runs of their own, and loggers heed it.
    rank_zero_only.rank = 0  # type: ignore[attr-defined]

    with on_stop_signal(interrupt):
        if folder:
            return folder, run.complete(folder, scratch)
        folder = RunFolder.claim(config, Path("runs"), f"{run.model.name}_{run.corpus.name}")
        with folder.released_on_failure():
            folder.write("run.json", _origin(config))
            return folder, run.complete(folder, scratch)


def _origin(config: Config) -> dict[str, Any]:
    """The part of run.json that resuming needs before the corpus has been read."""
    return {"format_version": FORMAT_VERSION, "directory": str(Path.cwd()), "outside_classes": outside_classes(config)}


def _inputs_behind(sources: list[Path]) -> dict[str, str]:
    """The files that a model starts from and, if they are an earlier run's, those that it read."""
    runs = filter(None, map(RunFolder.around, {path.parent for path in sources}))
    earlier = {path: digest for run in runs for path, digest in inputs_of(run).items()}
    return earlier | {str(path.absolute()): file_digest(path) for path in sources if path.is_file()}


class _Run:
    """Every setting is checked on construction, before anything is read or written."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.model, self.corpus = build(config, "model"), build(config, "data")
        self.callbacks, self.validate_every = make_callbacks(config), config.get("validate_every")
        for key, value in (
            ("checkpoint_seconds", config["checkpoint_seconds"]),
            ("validate_every", self.validate_every or 0),
        ):
            if type(value) not in (int, float) or not value >= 0:
                raise DocvecsError(f"{key} must be a number, at least 0, not {value!r}.")
        if is_distributed(config["trainer"]) and not isinstance(self.model, GradientModel):
            raise DocvecsError(f"{self.model.name} is fitted by a library in one process. Use trainer=cpu.")
        check_trainer(config["trainer"])
        for callback in self.callbacks:
            monitor = callback.monitor if isinstance(callback, EarlyStopping | ModelCheckpoint) else None
            if monitor and monitor.startswith("val") and (self.validate_every == 0 or not self.corpus.val_fraction):
                raise DocvecsError(f"{monitor} is monitored, so validate_every and data.val_fraction cannot be 0.")

    def assist(self, folder: RunFolder | None) -> None:
        """Take part in a distributed fit, and write nothing."""
        log.setLevel(logging.WARNING)
        if folder and folder.model.exists():
            return
        # The first process gives the exit status. Lightning would kill it if this one ended in failure.
        with suppress(Interrupted), ExitStack() as stack:
            scratch = Path(os.environ.get(_SCRATCH) or stack.enter_context(TemporaryDirectory(prefix="docvecs-")))
            self.corpus.open(scratch)
            self._fit(scratch, [], Checkpoint(folder.checkpoint if folder else None, self.config["checkpoint_seconds"]))

    def complete(self, folder: RunFolder, shared: Path | None) -> dict[str, float]:
        """Do whatever the folder still lacks."""
        try:
            with folder.locked():
                if folder.is_finished:
                    return folder.read("metrics.json")
                started = time.perf_counter()
                sources = self.corpus.private_sources() + self.model.sources
                with as_private_as(sources, folder.path), folder.scratch() as scratch:
                    self.corpus.open(shared or scratch)
                    self.metrics = {"time/prepare": time.perf_counter() - started}
                    with env_override({_SCRATCH: str(scratch.absolute())}):
                        return self._complete(folder)
        except Interrupted:
            log.info(f"Stopped. Go on with {shlex.quote(f'resume={folder.path}')}")
            raise

    def _complete(self, folder: RunFolder) -> dict[str, float]:
        corpus = self.corpus
        log.info(
            f"{corpus.name}: {len(corpus.train_rows):,} training and {len(corpus.test_rows):,} test "
            f"documents, {len(corpus.vocabulary):,} words, {len(corpus.label_names):,} labels"
        )
        self._record(folder)
        with open_loggers(self.config, folder.path, bool(folder.record.get("public"))) as loggers:
            if folder.model.exists():
                self.model, trained = restore(folder)
            else:
                trained = self._fit_and_save(loggers, folder)
            folder.checkpoint.unlink(missing_ok=True)
            with suppress(OSError):  # a user's ModelCheckpoint may have chosen the same folder
                folder.checkpoint.parent.rmdir()
            scored, encoding = encode_corpus(self.model, trained, corpus, self.config["test"])
            _save_documents(scored, folder)  # before the scores, so that one that fails loses nothing
            scores = score(scored, self.callbacks, loggers, folder)
            for dashboard in dashboards(loggers) if trained else []:
                dashboard.log_model_folder(folder.model)
            history = folder.read_table("history")
            end = None if history is None else history.row(-1, named=True)
            return conclude(folder.record["fit"] | self.metrics | encoding | scores, loggers, folder, end)

    def _record(self, folder: RunFolder) -> None:
        check_documents(folder, self.corpus.fingerprint, self.corpus.vocabulary.words)
        record = {
            "format_version": FORMAT_VERSION,
            "docvecs": version("docvecs"),
            "corpus": self.corpus.fingerprint,
            "public": self.corpus.is_public and not self.model.sources,
            "outside_knowledge": self.model.outside_knowledge,
            "threads": torch.get_num_threads(),
            **self.corpus.record(),
        }
        if not folder.checkpoint.exists() and not folder.model.exists():
            folder.write("inputs.json", _inputs_behind(self.model.sources) | self.corpus.digests)
            folder.write("run.json", folder.record | record)
        elif (release := folder.record.get("docvecs")) != record["docvecs"] and not folder.model.exists():
            raise DocvecsError(
                f"{folder.checkpoint} is from docvecs {release}. Use that release, or delete the checkpoint."
            )

    def _fit(self, root: Path, loggers: list[Logger], checkpoint: Checkpoint) -> Model | None:
        self.losses = LossLog()
        self.validation = Validation(self.corpus, evaluations(self.callbacks), self.validate_every)
        callbacks = [self.losses, checkpoint, self.validation]
        callbacks += [each for each in self.callbacks if not isinstance(each, Evaluation) or each.has_hooks]
        loop = Loop(root, self.config["trainer"], callbacks, loggers, checkpoint.saved(), self.validate_every != 0)
        try:
            return fit(self.model, self.corpus, loop)
        finally:
            if is_distributed(self.config["trainer"]) and torch.distributed.is_initialized():
                torch.distributed.destroy_process_group()  # one process scores the model, and must not wait

    def _fit_and_save(self, loggers: list[Logger], folder: RunFolder) -> Model | None:
        checkpoint = Checkpoint(folder.checkpoint, self.config["checkpoint_seconds"])
        started, started_cpu = time.perf_counter(), time.process_time()
        trained = self._fit(folder.lightning, loggers, checkpoint)
        seconds = time.perf_counter() - started + checkpoint.earlier_seconds
        facts = {"time/fit": seconds - self.validation.seconds}
        if self.validation.history:
            facts["time/validate"] = self.validation.seconds
        if not checkpoint.earlier_seconds and not is_distributed(self.config["trainer"]):
            facts["time/fit_cpu"] = (time.process_time() - started_cpu) * facts["time/fit"] / seconds
        if isinstance(self.model, GradientModel):
            curves = {name for point in (*self.losses.history, *self.validation.history) for name in point}
            facts |= {name: value for name, value in logged(self.model.trainer).items() if name not in curves}
        with on_stop_signal(checkpoint.note):
            for name, history in ("history", self.losses.history), ("validation", self.validation.history):
                if history:
                    folder.write_table(name, pl.DataFrame(history, infer_schema_length=None))
            if isinstance(self.model, LikelihoodModel):
                save_tensors(arrays_of(self.model.decoder), folder.decoder)
            folder.write("run.json", folder.record | {"fit": facts})
            if trained:
                trained.save(folder.model.absolute())  # last, as it marks the fit as done
        if checkpoint.signal:  # it came in the last step
            raise Interrupted(checkpoint.signal)
        return trained


def _save_documents(scored: Scored, folder: RunFolder) -> None:
    if len(scored.corpus.queries):
        folder.write_table("queries", scored.corpus.queries)
    with atomic(folder.documents) as draft:
        table = pl.concat([scored.corpus.table(), pl.LazyFrame({"vector": scored.vectors})], how="horizontal")
        table.sink_parquet(draft.absolute(), compression_level=1, row_group_size=FRAME_ROWS)
