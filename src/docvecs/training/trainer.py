"""Lightning's Trainer, from a run's `trainer` settings."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import Checkpoint, ModelCheckpoint, ProgressBar
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from docvecs.config.devices import is_distributed
from docvecs.errors import DocvecsError
from docvecs.runs.settings import Config
from docvecs.training.distributed import SharedBatches, cluster_environment

_LENGTH = (
    "The length of a fit is the model's, as its learning rate follows it: use model.epochs, which may be a fraction"
)
_OWNED = {
    **dict.fromkeys(["max_epochs", "max_steps", "limit_train_batches", "overfit_batches", "fast_dev_run"], _LENGTH),
    **dict.fromkeys(["gradient_clip_val", "gradient_clip_algorithm"], "It fails on sparse gradients: use model.clip"),
    "callbacks": "Add a callback as in +callbacks.mine._target_=module.Class",
    "logger": "Choose one with logger=",
    "default_root_dir": "Lightning's files go into the run's folder: choose that with out=",
    "enable_checkpointing": "Runs resume by themselves. To keep checkpoints, add a ModelCheckpoint to the callbacks",
    "plugins": "docvecs chooses the cluster's plugin itself",
    "barebones": "It would turn off the callbacks that save and score a run",
}
_CHATTY = [*(f"pytorch_lightning.{part}" for part in ("utilities", "accelerators", "trainer")), "lightning_fabric"]
_PRECISIONS = ("32", "32-true", "bf16", "bf16-mixed")


def check_trainer(settings: Config) -> None:
    """Refuse, before anything is read, what could only fail or mislead later."""
    for key in settings.keys() & _OWNED.keys():
        raise DocvecsError(f"trainer.{key} cannot be set. {_OWNED[key]}.")
    if str(settings.get("precision", 32)) not in _PRECISIONS:
        raise DocvecsError("trainer.precision must be 32 or bf16-mixed, as the sparse products are in float32.")
    if settings.get("strategy") not in (None, "ddp"):
        raise DocvecsError(f"trainer.strategy must be ddp, not {settings['strategy']!r}.")
    if settings.get("accelerator", "cpu") not in ("cpu", "cuda", "gpu"):
        raise DocvecsError("trainer.accelerator must be cpu or cuda: other devices lack operations that docvecs needs.")
    if type(batches := settings.get("accumulate_grad_batches", 1)) is not int or batches < 1:
        raise DocvecsError(f"trainer.accumulate_grad_batches must be a whole number above 0, not {batches!r}.")
    try:
        with lightning_contained():
            trainer = make_trainer(settings | {"profiler": None}, Path(), [], max_epochs=1)
        cluster_environment(settings).validate_settings(trainer.num_devices, trainer.num_nodes)
    except DocvecsError:
        raise
    except (MisconfigurationException, AttributeError, RuntimeError, TypeError, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(".!")
        raise DocvecsError(f"The trainer cannot start: {cause}. Correct it, or use trainer=cpu.") from error


def make_trainer(settings: Config, root: Path, callbacks: Sequence[Callback], **own: Any) -> Trainer:
    """`root` takes Lightning's files. Under Slurm, Lightning would load any hpc_ckpt_* that it found there."""
    defaults: Config = {
        "accelerator": "cpu",
        "devices": 1,
        "logger": False,
        "num_sanity_val_steps": 0,
        "enable_model_summary": False,
        "enable_checkpointing": any(isinstance(callback, Checkpoint) for callback in callbacks),
        "enable_progress_bar": any(isinstance(callback, ProgressBar) for callback in callbacks),
        "inference_mode": False,  # its tensors could not be used again by the fit
    }
    settings = defaults | own | settings
    if settings["accelerator"] == "gpu":  # on a Mac, Lightning would take that to mean MPS
        settings["accelerator"] = "cuda"
    if settings["accelerator"] == "cuda":  # which would otherwise add up rows in any order
        settings.setdefault("deterministic", "warn")
    for callback in callbacks:
        if isinstance(callback, ModelCheckpoint):  # and not in a logger's folder, which is a new one on resuming
            callback.dirpath = callback.dirpath or str(root.resolve() / "checkpoints")
    if is_distributed(settings):
        settings["strategy"] = SharedBatches()
    plugins: Any = [cluster_environment(settings)]
    return Trainer(**settings, default_root_dir=root, callbacks=list(callbacks), plugins=plugins)


@contextmanager
def lightning_contained() -> Iterator[None]:
    """Without Lightning's tips and its advice on data loaders, and with torch's global mode put back afterwards."""
    loggers = [logging.getLogger(name) for name in _CHATTY]
    levels = [logger.level for logger in loggers]
    mode = torch.are_deterministic_algorithms_enabled(), torch.is_deterministic_algorithms_warn_only_enabled()
    try:
        for logger in loggers:
            logger.setLevel(logging.ERROR)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
        if torch.are_deterministic_algorithms_enabled() != mode[0]:  # setting it imports torch's compiler
            torch.use_deterministic_algorithms(mode[0], warn_only=mode[1])
