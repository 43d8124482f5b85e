"""Checkpoints by the clock, and before Ctrl-C or SIGTERM ends the fit."""

import signal
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import ModelCheckpoint

from docvecs.disk.atomic import atomic
from docvecs.errors import DocvecsError, Interrupted
from docvecs.terminal.progress import log
from docvecs.terminal.signals import on_stop_signal


class Checkpoint(Callback):
    """Of several processes only the first writes, so the others need a path only to resume."""

    def __init__(self, path: Path | None, every_seconds: float) -> None:
        self.path, self.every_seconds = path and path.absolute(), every_seconds
        self.earlier_seconds = 0.0  # spent on the fit before it was resumed
        self.signal, self._started = 0, time.monotonic()
        self._listening = ExitStack()

    def saved(self) -> Path | None:
        """The checkpoint to go on from, if there is one."""
        if not (self.path and self.path.exists()):
            return None
        try:
            with zipfile.ZipFile(self.path) as archive:  # torch does not check its own checksums
                if archive.testzip() is None:
                    return self.path
        except zipfile.BadZipFile:
            pass
        raise DocvecsError(f"{self.path} is damaged. Delete it, and the fit starts from its beginning.")

    def note(self, number: int) -> None:
        self.signal = number  # the step in progress finishes first, so that the weights are whole

    def on_train_start(self, trainer: Trainer, model: Any) -> None:
        self._started = time.monotonic()
        self._due = self._started + self.every_seconds
        self._listening.enter_context(on_stop_signal(self.note))
        if model.steps_done:
            log.info(f"Going on from step {model.steps_done:,}")

    def on_train_batch_start(self, trainer: Trainer, model: Any, batch: Any, batch_idx: int) -> None:
        if trainer.fit_loop.restarting:  # or a scheduler that follows a score would miss the end of this epoch
            trainer.fit_loop.on_iteration_done()
        if batch_idx % trainer.accumulate_grad_batches:  # a checkpoint holds no gradients
            return
        agree = trainer.strategy.reduce_boolean_decision
        if not agree(bool(self.signal) or time.monotonic() > self._due, all=False):
            return
        stop = agree(bool(self.signal), all=False)
        self._save(trainer)
        self._due = time.monotonic() + self.every_seconds
        if stop:
            raise Interrupted(self.signal or signal.SIGTERM)

    def _save(self, trainer: Trainer) -> None:
        if not (trainer.is_global_zero and self.path):
            return trainer.save_checkpoint("unused")  # writes nothing, but every process must take part
        self.path.parent.mkdir(exist_ok=True)
        with atomic(self.path) as draft:
            trainer.save_checkpoint(draft)

    def on_train_end(self, *_: Any) -> None:
        self._listening.close()

    on_exception = on_train_end  # type: ignore[assignment]

    def on_load_checkpoint(self, trainer: Trainer, model: Any, checkpoint: dict[str, Any]) -> None:
        # It was saved as a step began, and Lightning would count that step as one already taken.
        progress = checkpoint["loops"]["fit_loop"]["epoch_loop.batch_progress"]
        for counts in progress["total"], progress["current"]:
            counts.update(dict.fromkeys(counts, counts["completed"]))
        progress["is_last_batch"] = False
        for callback in trainer.checkpoint_callbacks:
            if isinstance(callback, ModelCheckpoint) and (state := checkpoint["callbacks"].get(callback.state_key)):
                _move(state, str(callback.dirpath))

    def state_dict(self) -> dict[str, Any]:
        return {"seconds": self.earlier_seconds + time.monotonic() - self._started}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.earlier_seconds = state_dict["seconds"]


def _move(state: dict[str, Any], folder: str) -> None:
    """A ModelCheckpoint forgets its best models if the run's folder is no longer where it was."""

    def moved(path: str) -> str:
        return path.replace(earlier, folder, 1)

    earlier = state["dirpath"]
    state.update({key: moved(value) for key, value in state.items() if key.endswith("path")})
    state["best_k_models"] = {moved(path): score for path, score in state["best_k_models"].items()}
