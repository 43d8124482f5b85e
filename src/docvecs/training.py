"""A training run: from a config to a finished folder."""

import shutil
import time
from importlib.metadata import version
from pathlib import Path

import polars as pl
import torch
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger
from pytorch_lightning.utilities import rank_zero_only

from docvecs.atomic import atomic
from docvecs.callbacks.checkpoint import Checkpoint
from docvecs.callbacks.loss_log import LossLog
from docvecs.config import Config, build
from docvecs.data.corpus import Corpus
from docvecs.encoders.model import save_tensors
from docvecs.errors import DocvecsError, Interrupted
from docvecs.evaluating import restore
from docvecs.fitting import fit
from docvecs.models.base import DocumentModel, GradientModel, LikelihoodModel
from docvecs.progress import log
from docvecs.run_folder import FORMAT_VERSION, RunFolder
from docvecs.scoring import conclude, make_callbacks, score
from docvecs.tracking import open_loggers


def train(config: Config) -> tuple[RunFolder, dict[str, float]]:
    """Train, save and score. With `resume`, the settings are those in that run's folder."""
    folder = RunFolder.open(config["resume"]) if config["resume"] else None
    if folder and folder.is_finished:
        log.info("This run has finished already.")
        return folder, folder.read("metrics.json")
    if folder:
        config = folder.read("config.yaml")
    model, corpus, callbacks = build(config, "model"), build(config, "data"), make_callbacks(config)
    if config["trainer"].get("strategy") and not isinstance(model, GradientModel):
        raise DocvecsError(f"{model.name} is fitted by a library in one process. Use trainer=cpu.")

    started = time.perf_counter()
    corpus.open()
    metrics = {"time/prepare": time.perf_counter() - started}
    if rank_zero_only.rank:  # the other processes of a distributed fit write nothing
        folder = folder or RunFolder(Path())
        _fit(config, model, corpus, callbacks, [], folder)
        return folder, {}

    if not folder:
        folder = RunFolder.claim(config["out"], Path("runs"), f"{model.name}_{corpus.name}")
        folder.write("config.yaml", config)
    _record_corpus(corpus, folder)
    log.info(
        f"{corpus.name}: {len(corpus.train_rows):,} training and {len(corpus.test_rows):,} test documents, "
        f"{len(corpus.vocabulary):,} words, {len(corpus.label_names):,} labels"
    )
    with open_loggers(config, folder.path) as loggers:
        if (folder.path / "model").exists():  # stopped after the fit
            model = restore(folder)
        else:
            _save_fit(model, folder, _fit(config, model, corpus, callbacks, loggers, folder))
        metrics |= folder.read("run.json")["fit"] | score(model, corpus, callbacks, loggers, folder)
        with atomic(folder.documents) as draft:
            vectors = pl.LazyFrame({"vector": model.vectors})
            pl.concat([corpus.table(), vectors], how="horizontal").sink_parquet(draft, compression_level=1)
        return folder, conclude(metrics, loggers, folder)


def _record_corpus(corpus: Corpus, folder: RunFolder) -> None:
    if not (folder.path / "run.json").exists():
        record = {
            "format_version": FORMAT_VERSION,
            "docvecs": version("docvecs"),
            "corpus": corpus.fingerprint,
        }
        folder.write("run.json", record | {"threads": torch.get_num_threads()})
    elif folder.read("run.json")["corpus"] != corpus.fingerprint:
        raise DocvecsError(
            f"The documents have changed since {folder.path} began. Restore them, or start a new run."
        )


def _fit(
    config: Config,
    model: DocumentModel,
    corpus: Corpus,
    callbacks: list[Callback],
    loggers: list[Logger],
    folder: RunFolder,
) -> tuple[dict[str, float], list[dict[str, float]]]:
    """The times taken, and the training curve."""
    losses, checkpoint = LossLog(), Checkpoint(folder.checkpoint, config["checkpoint_seconds"])
    started, started_cpu = time.perf_counter(), time.process_time()
    try:
        fit(
            model,
            corpus,
            folder.checkpoint if folder.checkpoint.exists() else None,
            **config["trainer"],
            callbacks=[losses, checkpoint, *callbacks],
            logger=loggers or False,
        )
    except Interrupted:
        log.info(f"Stopped and saved. Go on with resume={folder.path}")
        raise
    finally:
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()  # one process scores the model, and must not wait
    times = {"time/fit": time.perf_counter() - started + checkpoint.earlier_seconds}
    if not checkpoint.earlier_seconds:
        times["time/fit_cpu"] = time.process_time() - started_cpu
    return times, losses.history


def _save_fit(model: DocumentModel, folder: RunFolder, fitted: tuple[dict[str, float], list]) -> None:
    times, history = fitted
    if history:
        folder.write_table("history", pl.DataFrame(history))
    if isinstance(model, LikelihoodModel):
        save_tensors(model.decoder.state_dict(), folder.decoder)
    folder.write("run.json", folder.read("run.json") | {"fit": times})
    model.trained.save(folder.path / "model")  # last, as it marks the fit as done
    shutil.rmtree(folder.checkpoint.parent, ignore_errors=True)
