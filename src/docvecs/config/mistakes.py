"""Short messages for Hydra's errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from hydra.errors import ConfigCompositionException, HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from docvecs.config.composing import choices, compose, suggestion
from docvecs.errors import DocvecsError
from docvecs.runs.settings import Config, flatten

_GROUP = re.compile("(model|data|experiment|search|logger|trainer|callbacks)=")
_EXAMPLES = {"train": "model=savae", "evaluate": "run=runs/first"}


@contextmanager
def explained(name: str, overrides: list[str]) -> Iterator[None]:
    """Around the composing of the config `name`."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise DocvecsError(_explain(error, name, overrides)) from error


def _explain(error: Exception, name: str, overrides: list[str]) -> str:
    message = str(error) or str(error.__cause__)
    if isinstance(error, MissingConfigException) and "/" in (error.missing_cfg_file or ""):
        group, _, option = str(error.missing_cfg_file).partition("/")
        if group == "hydra":
            group, _, option = str(error.missing_cfg_file).rpartition("/")
            return f"There is no {group}={option}. {suggestion(option, error.options or [])}"
        return f"There is no {group}={option}. {suggestion(option, choices(group))}"
    if isinstance(error, ConfigCompositionException):
        if found := re.match("Could not override '(.+?)'", message):
            return _no_such_option(found[1], name, overrides)
        if found := re.match("(?:Ambiguous value for argument|Sweep parameters) '(.+)'", message):
            return f"{found[1]} gives several values. Add -m to run each of them."
    if bare := next((override for override in overrides if "=" not in override and override[:1] != "~"), None):
        example = f"data=files data.path={bare}" if name == "train" and "." in bare else _EXAMPLES[name]
        return f"{bare} is no option. Options are written as key=value, as in {example}."
    cause = f" {error.__cause__}" if isinstance(error.__cause__, TypeError) else ""
    return message.splitlines()[0] + cause + " Options are written as key=value; --help lists them."


def _no_such_option(key: str, name: str, overrides: list[str]) -> str:
    try:
        config: Config = OmegaConf.to_container(compose(filter(_GROUP.match, overrides), name))  # type: ignore[assignment]
    except HydraException:  # a group is from the user's own --config-dir
        return f"There is no option {key}. --help lists the options."
    group = key.partition(".")[0]
    if not isinstance(config.get(group), dict) or not config[group]:
        known = [*config, "data", "experiment", "search"] if name == "train" else [*config, "data"]
        if "." in key and group in known:
            return f"{key} needs a {group}= that has it. {suggestion(key, choices(group))}"
        for owner in "model", "data":
            if key in (config.get(owner) or {}):
                return f"There is no option {key}. Did you mean {owner}.{key}?"
        return f"There is no option {key}. {suggestion(key, dict.fromkeys(known))}"
    if group == "data" and key in flatten({group: OmegaConf.to_container(compose(["data=files"]).data)}):
        return f"{key} is an option of your own files. Add data=files."
    owner = f" for {group}={config[group]['name']}" if group in ("model", "data") else ""
    return f"There is no option {key}{owner}. {suggestion(key, flatten({group: config[group]}))}"
