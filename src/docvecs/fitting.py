"""Fitting a model: the one path for train.py, the estimator, and models that pretrain another."""

import logging
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from docvecs.data.batches import TrainingBatches
from docvecs.data.corpus import Corpus
from docvecs.encoders.model import Model
from docvecs.errors import DocvecsError
from docvecs.models.base import DocumentModel
from docvecs.text.documents import Documents

QUIET: dict[str, Any] = {
    "logger": False,
    "enable_checkpointing": False,
    "enable_progress_bar": False,
    "enable_model_summary": False,
}


class StopOnNan(Callback):
    def on_train_batch_end(self, trainer: Trainer, model: Any, outputs: Any, *_: Any) -> None:
        if not math.isfinite(loss := outputs["loss"].item()):
            raise DocvecsError(
                f"The loss became {'NaN' if math.isnan(loss) else 'infinite (next would be NaN)'} at step "
                f"{trainer.global_step}. Lower model.lr, which is {model.lr}."
            )


def check_trainer(settings: dict[str, Any]) -> None:
    try:
        with quiet_lightning():
            Trainer(**QUIET | settings, max_epochs=1)
    except (MisconfigurationException, TypeError, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(".!")
        raise DocvecsError(f"The trainer cannot start: {cause}. Correct it, or use trainer=cpu.") from error


def fit(model: DocumentModel, corpus: Corpus, checkpoint: Path | None = None, **trainer: Any) -> Model:
    """Train on the corpus, with these arguments for Lightning's `Trainer`."""
    corpus.open()
    documents = corpus.training_documents(model.holds_out)
    _train(model, documents, len(corpus.vocabulary), trainer, datamodule=corpus, ckpt_path=checkpoint)
    tables = {name: table.detach() for name, table in model.word_tables().items()}
    if not all(value.isfinite().all() for value in model.encoder.state_dict().values()):
        raise DocvecsError("The weights became NaN in the last step. Lower model.lr.")
    model.trained = Model(model.name, corpus.vocabulary, model.encoder, tables)
    return model.trained


def fit_quietly(model: DocumentModel, documents: Documents, n_words: int) -> None:
    _train(model, documents, n_words, {}, train_dataloaders=TrainingBatches(model))


def _train(model: DocumentModel, documents: Documents, n_words: int, trainer: dict[str, Any], **data: Any) -> None:
    model.prepare(documents, n_words)
    documents.release()
    if model.total_steps:
        callbacks = [StopOnNan(), *trainer.get("callbacks", [])]
        with quiet_lightning():
            settings = {"accelerator": "cpu", "devices": 1, **QUIET, **trainer, "callbacks": callbacks}
            Trainer(**settings, max_epochs=1).fit(model, **data)
    model.finish()


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Without Lightning's tips, and its advice on data loaders that docvecs does not use."""
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.ERROR)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
