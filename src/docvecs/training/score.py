"""Scoring a trained model on a corpus, for train.py and evaluate.py alike."""

import math
import time
from dataclasses import is_dataclass

import numpy as np
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import Logger

from docvecs.callbacks.evaluation import Evaluation, Scored
from docvecs.config.checks import check_settings
from docvecs.data.batches import Chunks
from docvecs.data.corpus import Corpus
from docvecs.errors import DocvecsError
from docvecs.inference.model import Model, count_zeros
from docvecs.models.base import DocumentModel
from docvecs.report.plots import plot_run
from docvecs.runs.folder import RunFolder
from docvecs.runs.settings import Config
from docvecs.terminal.progress import log
from docvecs.tracking import dashboards
from docvecs.training.trainer import lightning_contained, make_trainer


def make_callbacks(config: Config) -> list[Callback]:
    if not isinstance(config["test"], bool):
        raise DocvecsError(f"test must be true or false, not {config['test']!r}.")
    callbacks = []
    for name, node in (config["callbacks"] or {}).items():
        if not node:
            continue
        try:
            callback = instantiate(node, _convert_="all")
        except InstantiationException as error:
            cause = error.__cause__ or str(error).splitlines()[0]
            raise DocvecsError(f"callbacks.{name} cannot be made: {cause}") from error
        if not isinstance(callback, Callback):
            raise DocvecsError(f"callbacks.{name} is no Lightning callback. Give it a _target_ that names one.")
        if is_dataclass(callback):  # now, and not after the fit
            check_settings(callback, f"callbacks.{name}", may_be_zero={"min_tokens"})
        callbacks.append(callback)
    return callbacks


def evaluations(callbacks: list[Callback]) -> list[Evaluation]:
    return [callback for callback in callbacks if isinstance(callback, Evaluation)]


def encode_corpus(
    model: DocumentModel, trained: Model | None, corpus: Corpus, test: bool
) -> tuple[Scored, dict[str, float]]:
    """Every document's vector, and the figures of encoding them."""
    log.info("Encoding and evaluating")
    started, total = time.perf_counter(), len(corpus.documents)
    vectors = model.vectors(trained, corpus, np.arange(total))
    seconds, unknown = time.perf_counter() - started, count_zeros(vectors)
    if unknown:
        log.info(f"{unknown:,} of {total:,} documents have no known word, and are encoded as zeros.")
    test_rows = corpus.test_rows if test else corpus.test_rows[:0]
    scored = Scored(model, trained, corpus, vectors, corpus.train_rows, corpus.val_rows, test_rows, with_test=test)
    return scored, {"time/encode": seconds, "data/documents": total, "data/unknown_documents": unknown}


def score(scored: Scored, callbacks: list[Callback], loggers: list[Logger], folder: RunFolder) -> dict[str, float]:
    """Run the evaluations and Lightning's test loop, and write the tables and plots."""
    started, metrics = time.perf_counter(), _test_loop(scored, callbacks, loggers, folder)
    for evaluation in evaluations(callbacks):
        scores, tables = evaluation.results(scored)
        metrics |= scores
        for name, table in tables.items():
            folder.write_table(name, table)
            if not name.endswith("_by_document"):
                for dashboard in dashboards(loggers):
                    dashboard.log_frame(name, table)
    metrics["time/evaluate"] = time.perf_counter() - started
    for dashboard in dashboards(loggers):
        dashboard.log_map(scored.corpus, scored.vectors)
    plot_run(folder)
    return metrics


def _test_loop(scored: Scored, callbacks: list[Callback], loggers: list[Logger], folder: RunFolder) -> dict[str, float]:
    """For a model's `test_step` and the callbacks' hooks, over the test split or else the validation part."""
    rows = next((rows for rows in (scored.test_rows, scored.val_rows) if len(rows)), scored.train_rows)
    with lightning_contained():
        trainer = make_trainer({}, folder.lightning, callbacks, logger=loggers or False)
        trainer.test(scored.model, Chunks(scored.corpus.documents.take(rows)), verbose=False)
    return logged(trainer)


def logged(trainer: Trainer) -> dict[str, float]:
    """The last value of all that was given to `self.log`."""
    return {name: number for name, value in trainer.callback_metrics.items() if math.isfinite(number := float(value))}


def conclude(
    metrics: dict[str, float], loggers: list[Logger], folder: RunFolder, end: dict[str, float] | None = None
) -> dict[str, float]:
    """`end` is the last point of the training curve. These scores end the validation curves there."""
    metrics, end = dict(sorted(metrics.items())), end or {}
    for logger in loggers:
        logger.log_metrics(metrics | ({"epoch": end["epoch"]} if end else {}), int(end.get("step", 0)))
    folder.write("metrics.json", metrics)
    return metrics
