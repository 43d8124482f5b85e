"""Early stopping on the validation part's perplexity. Labels have no part in it."""

import copy
import math
from typing import Any

import numpy as np
from pytorch_lightning import Callback, Trainer

CHECKS = 20
MAX_TOKENS = 50_000


class StopOnPerplexity(Callback):
    """Checks `CHECKS` times in a fit, stops after `patience` checks without a gain, and restores the best."""

    def __init__(self, patience: int) -> None:
        self.patience = patience
        self.best, self.misses = -math.inf, 0
        self.weights: dict[str, Any] = {}

    def on_train_batch_end(self, trainer: Trainer, model: Any, *_: Any) -> None:
        step = model.steps_done
        if step % math.ceil(model.total_steps / CHECKS) and step < model.total_steps:
            return
        held_out = model.training_set.validation.sample(MAX_TOKENS, np.random.default_rng(0))
        if not held_out.lengths.any():
            return
        per_token = float(model.score(held_out).sum()) / held_out.lengths.sum()
        for logger in trainer.loggers:
            logger.log_metrics(
                {"train/held_out_perplexity": float(np.exp(-per_token)), "epoch": model.epochs_done}, step
            )
        if per_token > self.best:
            self.best, self.misses, self.weights = float(per_token), 0, copy.deepcopy(model.state_dict())
        else:
            self.misses += 1
            trainer.should_stop = self.misses >= self.patience

    def on_train_end(self, trainer: Trainer, model: Any) -> None:
        if self.weights:
            model.load_state_dict(self.weights)

    def state_dict(self) -> dict[str, Any]:
        return {"best": self.best, "misses": self.misses, "weights": self.weights}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)
