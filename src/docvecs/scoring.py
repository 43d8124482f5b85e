"""Scoring a trained model on a corpus, for train.py and evaluate.py alike."""

import time
from dataclasses import is_dataclass
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import Logger

from docvecs.callbacks.evaluation import Evaluation
from docvecs.config import Config
from docvecs.data.corpus import Corpus
from docvecs.errors import DocvecsError
from docvecs.fitting import QUIET, quiet_lightning
from docvecs.models.base import DocumentModel
from docvecs.progress import log
from docvecs.report.plots import plot_run
from docvecs.run_folder import RunFolder
from docvecs.settings import check_settings
from docvecs.tracking import dashboards


class _EncodingClock(Callback):
    def on_test_start(self, *_: Any) -> None:
        self.started = time.perf_counter()

    def on_test_epoch_end(self, *_: Any) -> None:
        self.ended = time.perf_counter()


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
        if is_dataclass(callback):  # now, and not after the fit
            check_settings(callback, f"callbacks.{name}", may_be_zero={"min_tokens"})
        if isinstance(callback, Evaluation):
            callback.test = config["test"]
        callbacks.append(callback)
    return callbacks


def score(
    model: DocumentModel, corpus: Corpus, callbacks: list[Callback], loggers: list[Logger], folder: RunFolder
) -> dict[str, float]:
    """Encode every document, run the evaluations, and write their tables and plots."""
    log.info("Encoding and evaluating")
    clock = _EncodingClock()
    with quiet_lightning():
        settings: dict[str, Any] = QUIET | {"logger": loggers or False, "callbacks": [clock, *callbacks]}
        Trainer(accelerator="cpu", devices=1, inference_mode=False, **settings).test(model, corpus, verbose=False)
    metrics = {"time/encode": clock.ended - clock.started, "time/evaluate": time.perf_counter() - clock.ended}
    for callback in callbacks:
        if isinstance(callback, Evaluation):
            metrics |= callback.metrics
            for name, table in callback.tables.items():
                folder.write_table(name, table)
                if not name.endswith("_by_document"):
                    for dashboard in dashboards(loggers):
                        dashboard.log_frame(name, table)
    for dashboard in dashboards(loggers):
        dashboard.log_map(corpus, model.vectors)
    plot_run(folder)
    unknown = int((corpus.documents.lengths == 0).sum())
    if unknown:
        log.info(f"{unknown:,} of {len(corpus.documents):,} documents have no known word, and are encoded as zeros.")
    return metrics | {"data/documents": len(corpus.documents), "data/unknown_documents": unknown}


def conclude(metrics: dict[str, float], loggers: list[Logger], folder: RunFolder) -> dict[str, float]:
    metrics = dict(sorted(metrics.items()))
    for logger in loggers:
        logger.log_metrics(metrics)
    folder.write("metrics.json", metrics)
    return metrics
