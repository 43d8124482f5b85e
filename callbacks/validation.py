"""Scores of the validation part during the fit: for curves, and for Lightning's callbacks and schedulers."""

import copy
import time
from typing import Any

import numpy as np
from pytorch_lightning import Callback, Trainer

from docvecs.callbacks.evaluation import Evaluation, Scored, at_most
from docvecs.data.corpus import Corpus
from docvecs.models.base import DocumentModel

POINTS = 5  # of the default curve; the last is the score after the fit
SAMPLE = 200, 1_000  # validation and training documents, for each of those points
TIME_SHARE = 0.08
START_SECONDS = 4  # a run takes about this long before its first step


class Validation(Callback):
    """`every` is in epochs. Without it: a few quick points, or a whole one each epoch if a score is followed."""

    def __init__(self, corpus: Corpus, evaluations: list[Evaluation], every: float | None) -> None:
        self.corpus, self.evaluations, self.every = corpus, evaluations, every
        self.history: list[dict[str, float]] = []
        self.seconds = 0.0

    def on_train_start(self, trainer: Trainer, model: Any) -> None:
        self._started, self._first_step = time.perf_counter(), model.steps_done
        self._is_quick = False
        if (getattr(trainer, "val_check_interval", "by the clock"), trainer.check_val_every_n_epoch) != (1.0, 1):
            return  # the trainer's own settings say when
        if self.every:
            steps = min(max(round(self.every * model.steps_per_epoch), 1), model.total_steps)
        elif _is_followed(trainer) or type(model).validation_step is not DocumentModel.validation_step:
            return  # each epoch
        else:
            steps, self._is_quick = model.total_steps // POINTS + 1, True
        # Only now is it known whether a scheduler follows a score, which is too late for the Trainer's arguments.
        trainer.check_val_every_n_epoch, trainer.val_check_batch = None, steps

    def on_validation_epoch_end(self, trainer: Trainer, model: Any) -> None:
        if trainer.sanity_checking:
            return
        scores: dict[str, float] = {}
        if trainer.is_global_zero and (not self._is_quick or self._has_time(model)):
            started, rng = time.perf_counter(), copy.deepcopy(model.rng)
            with np.errstate(all="ignore"):  # a fit that diverges says so itself
                scores, model.rng = self._scores(model), rng  # the finished model draws on from the last step
            self.seconds += time.perf_counter() - started
        scores = trainer.strategy.broadcast(scores)  # so that all processes stop together
        if scores:
            model.log_dict(scores, logger=False)
            self.history.append(point := {"epoch": model.epochs_done, **scores})
            for logger in trainer.loggers:
                logger.log_metrics(point, model.steps_done)

    def _has_time(self, model: Any) -> bool:
        step_seconds = (time.perf_counter() - self._started) / (model.steps_done - self._first_step)
        with_another = self.seconds * (1 + 1 / max(len(self.history), 1))
        return with_another <= TIME_SHARE * (START_SECONDS + step_seconds * model.total_steps)

    def _scores(self, model: DocumentModel) -> dict[str, float]:
        corpus, evaluations = self.corpus, self.evaluations
        val_rows, train_rows = corpus.val_rows, corpus.train_rows
        if self._is_quick:
            evaluations = [evaluation for evaluation in evaluations if evaluation.is_quick]
            val_rows = at_most(val_rows, SAMPLE[0])
            train_rows = np.union1d(val_rows, at_most(train_rows, SAMPLE[1]))
        if not evaluations:
            return {}
        scored = Scored.of(model, model.preview() if self._is_quick else model.export(), corpus, train_rows, val_rows)
        results = (result for evaluation in evaluations for result in evaluation.results(scored)[0].items())
        return {name: value for name, value in results if name.startswith("val/")}

    def state_dict(self) -> dict[str, Any]:
        return {"history": self.history, "seconds": self.seconds}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)


def _is_followed(trainer: Trainer) -> bool:
    """Whether a callback or a scheduler monitors a score."""
    followers = [*trainer.early_stopping_callbacks, *trainer.checkpoint_callbacks, *trainer.lr_scheduler_configs]
    return any(getattr(follower, "monitor", None) for follower in followers)
