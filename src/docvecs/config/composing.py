"""From Hydra's configs to plain dictionaries, and from those to models and corpora."""

import copy
import difflib
import re
from collections.abc import Iterable
from dataclasses import fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from hydra.utils import get_class
from omegaconf import DictConfig, OmegaConf, open_dict

from docvecs.config.hydra_adapter import Loader
from docvecs.errors import DocvecsError
from docvecs.runs.settings import Config


def plain(config: DictConfig) -> Config:
    return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)  # type: ignore[return-value]


def compose(overrides: Iterable[str], name: str = "train") -> DictConfig:
    """As `hydra.compose`, but without its global state, which the calling program may be using."""
    config = Loader().load(name, overrides)
    with open_dict(config):
        del config["hydra"]
    return config


def choices(group: str) -> list[str]:
    """The names in a config group, such as all the models."""
    folder = Path(str(files("docvecs.conf"))) / group
    names = (path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.yaml"))
    return sorted(name for name in names if not re.search("(^|/)_", name))


def group_defaults(group: str, name: str) -> Config:
    """Empty for a model or a corpus that is not docvecs's own."""
    return copy.deepcopy(_defaults(group, name)) if name in choices(group) else {}


@cache
def _defaults(group: str, name: str) -> Config:
    return OmegaConf.to_container(compose([f"{group}={name}"])[group], resolve=True)  # type: ignore[return-value]


def suggestion(wrong: str, options: Iterable[str]) -> str:
    options = [option for option in options if not option.rpartition(".")[2].startswith("_")]
    close = difflib.get_close_matches(wrong, options, 1, cutoff=0.75)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(options)}."


def build(config: Config, group: str) -> Any:
    """The model or corpus that `config[group]` describes."""
    settings = dict(config[group])
    try:
        target = get_class(path := settings.pop("_target_"))
    except ImportError as error:
        raise DocvecsError(
            f"{path} cannot be imported ({error.__cause__ or error}). Install it, or put its folder in PYTHONPATH."
        ) from error
    known = [field.name for field in fields(target)]
    for key in settings.keys() - known:
        raise DocvecsError(f"{settings['name']} has no setting {group}.{key}. {suggestion(key, known)}")
    return target(**settings)
