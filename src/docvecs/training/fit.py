"""Fitting a model: the one path for train.py and the estimator."""

import math
import signal
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import Logger
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from docvecs.data.batches import Chunks
from docvecs.data.corpus import Corpus
from docvecs.errors import DocvecsError
from docvecs.inference.model import Model
from docvecs.models.base import DocumentModel, GradientModel
from docvecs.models.length import optimiser_steps
from docvecs.runs.settings import Config
from docvecs.terminal.progress import log
from docvecs.terminal.signals import may_set_handlers
from docvecs.training.trainer import lightning_contained, make_trainer


class StopOnNan(Callback):
    def on_train_batch_end(self, trainer: Trainer, model: Any, outputs: Any, *_: Any) -> None:
        if not math.isfinite(loss := outputs["loss"].item()):
            raise DocvecsError(
                f"The loss became {'NaN' if math.isnan(loss) else 'infinite (next would be NaN)'} at step "
                f"{model.steps_done}. Lower model.lr, which is {model.lr}."
            )


class KeepSignalHandler(Callback):
    """Lightning would end the fit at SIGTERM, even if the program has its own plans for that."""

    def on_fit_start(self, *_: Any) -> None:
        self.handler = signal.getsignal(signal.SIGTERM)

    def on_train_start(self, *_: Any) -> None:
        if callable(self.handler) and may_set_handlers():
            signal.signal(signal.SIGTERM, self.handler)


@dataclass
class Loop:
    """How Lightning is to run a fit."""

    root: Path  # for its files
    trainer: Config = field(default_factory=dict)
    callbacks: Sequence[Callback] = ()
    loggers: Sequence[Logger] = ()
    checkpoint: Path | None = None  # to go on from
    validates: bool = False


def fit(model: DocumentModel, corpus: Corpus, loop: Loop) -> Model | None:
    """Train on an open corpus."""
    for forerunner in model.forerunners:
        fit(forerunner, corpus, Loop(loop.root))
    model.prepare(corpus.training_set(model.holds_out))
    corpus.documents.release()
    if isinstance(model, GradientModel):
        _train(model, loop)
    trained = model.export()
    if trained and not all(np.isfinite(weights).all() for weights in trained.encoder.weights.values()):
        raise DocvecsError("The weights became NaN in the last step. Lower model.lr.")
    return trained


def _train(model: GradientModel, loop: Loop) -> None:
    # glibc gives freed memory back to the system, and each step would fault its own in anew, unless a larger block
    # has been freed before. This is about the largest that counts, and its pages are never touched.
    torch.empty(31 << 20, dtype=torch.uint8)
    accumulated = loop.trainer.get("accumulate_grad_batches", 1)
    own = {
        "max_epochs": math.ceil(model.total_steps / model.steps_per_epoch),
        "max_steps": optimiser_steps(model.total_steps, model.steps_per_epoch, accumulated),
        "logger": list(loop.loggers) or False,
    }
    if not (loop.validates and len(model.training_set.validation)):
        own["limit_val_batches"] = 0
    with lightning_contained():
        trainer = make_trainer(loop.trainer, loop.root, [StopOnNan(), KeepSignalHandler(), *loop.callbacks], **own)
        try:
            trainer.fit(model, model.batches, Chunks(model.training_set.validation), ckpt_path=loop.checkpoint)
        except (MisconfigurationException, RuntimeError, ValueError) as error:
            if "pytorch_lightning" not in Path(traceback.extract_tb(error.__traceback__)[-1].filename).parts:
                raise
            raise DocvecsError(" ".join(str(error).split())) from error  # Lightning's own words on a setting
    if model.steps_done < model.total_steps:
        log.info(f"The fit was stopped early, after {model.epochs_done:.3g} epochs.")
    for callback in loop.callbacks:
        if isinstance(callback, ModelCheckpoint) and callback.monitor and Path(callback.best_model_path).is_file():
            log.info(f"The model is the one with the best {callback.monitor}: {callback.best_model_path}")
            model.load_state_dict(torch.load(callback.best_model_path, "cpu")["state_dict"])
            break
