"""From Hydra's configs to plain dictionaries, and from those to models and corpora."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import fields
from importlib.resources import files
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.types import RunMode
from hydra.utils import get_class
from omegaconf import DictConfig, OmegaConf, open_dict

from docvecs.errors import DocvecsError

Config = dict[str, Any]
CONFIG_PATH = "pkg://docvecs.conf"


def plain(config: DictConfig) -> Config:
    return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)  # type: ignore[return-value]


def compose(overrides: Iterable[str], name: str = "train") -> DictConfig:
    """As `hydra.compose`, but without its global state, which the calling program may be using."""
    loader = ConfigLoaderImpl(create_config_search_path(CONFIG_PATH))
    config = loader.load_configuration(name, list(overrides), RunMode.RUN, from_shell=False)
    with open_dict(config):
        del config["hydra"]
    return config


def choices(group: str) -> list[str]:
    """The names in a config group, such as all the models."""
    folder = Path(str(files("docvecs.conf"))) / group
    names = (path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.yaml"))
    return sorted(name for name in names if not re.search("(^|/)_", name))


def model_defaults(name: str) -> Config:
    """Empty for a model that is not docvecs's own."""
    return plain(compose([f"model={name}"]))["model"] if name in choices("model") else {}


def suggestion(wrong: str, options: Iterable[str]) -> str:
    options = [option for option in options if not option.rpartition(".")[2].startswith("_")]
    close = difflib.get_close_matches(wrong, options, 1, cutoff=0.75)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(options)}."


def build(config: Config, group: str) -> Any:
    """The model or corpus that `config[group]` describes."""
    settings = dict(config[group])
    target = get_class(settings.pop("_target_"))
    known = [field.name for field in fields(target)]
    for key in settings.keys() - known:
        raise DocvecsError(f"{settings['name']} has no setting {group}.{key}. {suggestion(key, known)}")
    return target(**settings)


def flatten(config: Config, prefix: str = "") -> Config:
    flat = {}
    for key, value in config.items():
        flat.update(flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value})
    return flat
