"""A saved run's settings, as this release has them. A model or a corpus of docvecs's own is known by its name."""

import re
from pathlib import Path

from docvecs.config.composing import group_defaults
from docvecs.errors import DocvecsError
from docvecs.runs.folder import RunFolder
from docvecs.runs.settings import Config

_GROUPS = "model", "data"
_PATH = re.compile(".*path|source|start|teacher")  # the settings that may name a file
# Settings that are newer than some runs, and whose defaults are not what those runs did.
_BEFORE = {name: {"decoder_lr_factor": 1.0, "subsample": None} for name in ("nvdm", "savae")}


def outside_classes(config: Config) -> list[str]:
    """The groups whose class is the user's own, even if under one of our names."""
    return [group for group in _GROUPS if not config[group]["_target_"].startswith("docvecs.")]


def saved_config(run: RunFolder) -> Config:
    config = run.read("config.yaml")
    if not all(isinstance(config.get(group), dict) and "name" in config[group] for group in _GROUPS):
        cause = "holds an evaluation" if "run" in config else "has a damaged config.yaml"
        raise DocvecsError(f"{run.path} {cause}. Give the folder of a training run.")
    for group in set(_GROUPS) - set(run.record.get("outside_classes", ())):
        if defaults := group_defaults(group, config[group]["name"]):
            config[group] = _laid_over(defaults | _BEFORE.get(config[group]["name"], {}), config[group])
    return config


def _laid_over(defaults: Config, saved: Config) -> Config:
    """The defaults name the class, and say which keys exist."""
    kept = {key: saved[key] for key in defaults.keys() & saved.keys() - {"_target_"}}
    nested = {key for key, value in kept.items() if isinstance(value, dict) and isinstance(defaults[key], dict)}
    return defaults | kept | {key: _laid_over(defaults[key], kept[key]) for key in nested}


def config_to_resume(run: RunFolder) -> Config:
    """With its files' paths found again, if the run began in another working directory."""
    config, began_in = saved_config(run), Path(run.record.get("directory", "."))
    for settings in map(config.__getitem__, _GROUPS):
        for key in filter(_PATH.fullmatch, settings):
            if settings[key] and began_in != Path.cwd() and (path := began_in / str(settings[key])).exists():
                settings[key] = str(path)
    return config
