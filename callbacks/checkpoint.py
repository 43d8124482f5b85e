"""Checkpoints by the clock, and before Ctrl-C or SIGTERM ends the fit."""

import signal
import threading
import time
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer

from docvecs.atomic import atomic
from docvecs.errors import Interrupted

SIGNALS = signal.SIGINT, signal.SIGTERM


class Checkpoint(Callback):
    def __init__(self, path: Path, every_seconds: float) -> None:
        self.path, self.every_seconds = path, every_seconds
        self.earlier_seconds = 0.0  # spent on the fit before it was resumed
        self._handlers: dict[int, Any] = {}

    def on_train_start(self, *_: Any) -> None:  # type: ignore[override]
        self._signal, self._started = 0, time.monotonic()
        self._due = self._started + self.every_seconds
        if threading.current_thread() is threading.main_thread():
            self._handlers = {number: signal.signal(number, self._note) for number in SIGNALS}

    def _note(self, number: int, _: Any) -> None:
        self._signal = number  # the step in progress finishes first, so that the weights are whole

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:  # type: ignore[override]
        agree = trainer.strategy.reduce_boolean_decision
        if not agree(bool(self._signal) or time.monotonic() > self._due, all=False):
            return
        stop = agree(bool(self._signal), all=False)
        self._save(trainer)
        self._due = time.monotonic() + self.every_seconds
        if stop:
            raise Interrupted(self._signal or signal.SIGTERM)

    def _save(self, trainer: Trainer) -> None:
        if not trainer.is_global_zero:
            return trainer.save_checkpoint(self.path)  # writes nothing, but every process must take part
        self.path.parent.mkdir(exist_ok=True)
        with atomic(self.path) as draft:
            trainer.save_checkpoint(draft)

    def on_train_end(self, *_: Any) -> None:  # type: ignore[override]
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    on_exception = on_train_end  # type: ignore[assignment]

    def state_dict(self) -> dict[str, Any]:
        return {"seconds": self.earlier_seconds + time.monotonic() - self._started}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.earlier_seconds = state_dict["seconds"]
