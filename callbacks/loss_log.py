"""The training curve and the progress bar."""

import math
import sys
from collections import Counter
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from tqdm import tqdm

from docvecs.terminal.progress import is_verbose

POINTS = 100


class LossLog(Callback):
    """Logs the mean loss `POINTS` times in a fit. Lightning's `self.log` would cost as much as a small step."""

    def __init__(self) -> None:
        self.history: list[dict[str, float]] = []
        self._sums: Counter[str] = Counter()

    def on_train_start(self, trainer: Trainer, model: Any) -> None:
        self._bar = tqdm(
            desc=f"Training {model.name}",
            total=model.total_steps,
            initial=model.steps_done,
            unit=" steps",
            mininterval=0.1 if sys.stderr.isatty() else 30,
            disable=not (is_verbose() and trainer.is_global_zero),
        )

    def on_train_batch_end(self, trainer: Trainer, model: Any, outputs: Any, *_: Any) -> None:
        parts = {name: value.item() for name, value in outputs.items()}
        parts["loss"] *= trainer.accumulate_grad_batches  # Lightning has divided it
        self._sums.update(parts, steps=1)
        self._bar.update()
        if model.steps_done % math.ceil(model.total_steps / POINTS) == 0:
            self._add_point(trainer, model)

    def _add_point(self, trainer: Trainer, model: Any) -> None:
        steps = self._sums.pop("steps")
        losses = {f"train/{name}": total / steps for name, total in self._sums.items()}
        self._sums.clear()
        trainer.callback_metrics.update({name: torch.tensor(loss) for name, loss in losses.items()})  # to be monitored
        point = losses | {"epoch": model.epochs_done}
        self.history.append({"step": model.steps_done, **point})
        self._bar.set_postfix(epoch=point["epoch"], loss=point["train/loss"], refresh=False)
        for logger in trainer.loggers:
            logger.log_metrics(point, model.steps_done)

    def on_train_end(self, trainer: Trainer, model: Any) -> None:
        if self._sums:
            self._add_point(trainer, model)
        self._bar.close()

    def on_exception(self, *_: Any) -> None:
        if hasattr(self, "_bar"):
            self._bar.close()

    def state_dict(self) -> dict[str, Any]:
        return {"history": self.history, "sums": dict(self._sums)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.history, self._sums = state_dict["history"], Counter(state_dict["sums"])
