"""What the `trainer` settings mean, without importing Lightning."""

from docvecs.runs.settings import Config


def is_distributed(trainer: Config) -> bool:
    devices = trainer.get("devices", 1)
    one_device = len(devices) == 1 if isinstance(devices, list) else devices == 1
    return bool(trainer.get("strategy")) or not one_device or trainer.get("num_nodes", 1) != 1
