"""Running a Hydra app so that paths work as typed and mistakes get a short message."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import ConfigCompositionException, HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from docvecs.config import CONFIG_PATH, choices, compose, flatten, plain, suggestion
from docvecs.errors import DocvecsError

# Their values are text, whatever Hydra's grammar would make of them.
_LITERAL = re.compile(
    r"(out|run|resume|data\.(?:path|test_path|text|label|id|sheet|separator|label_separator))=(.+)"
)


def quoted(argument: str, sweep: bool) -> str:
    if not (match := _LITERAL.fullmatch(argument)):
        return argument
    key, value = match.groups()
    if value == "null" or (len(value) > 1 and value[0] == value[-1] and value[0] in "'\""):
        return argument
    is_list = sweep and key != "out" and value != "," and not Path(value).exists()
    parts = (re.sub(r"(\\*)\$\{", r"\1\1\\${", part) for part in (value.split(",") if is_list else [value]))
    return f"{key}=" + ",".join(QuotedString(part, Quote.single).with_quotes() for part in parts)


def run_app(name: str, job: Callable[[DictConfig], Any], arguments: list[str]) -> None:
    sweep = bool({"-m", "--multirun"} & set(arguments))
    arguments = [quoted(argument, sweep) for argument in arguments]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach the handlers here
    OmegaConf.register_new_resolver("choices", lambda group: ", ".join(choices(group)), replace=True)
    typed = sys.argv

    def task(config: DictConfig) -> Any:
        sys.argv = typed  # Lightning starts a distributed fit's other processes with these
        return job(config)

    sys.argv = [typed[0], *arguments]
    try:
        hydra.main(CONFIG_PATH, name, version_base="1.3")(task)()
    except (HydraException, OmegaConfBaseException) as error:
        raise DocvecsError(_explain(error, name, arguments)) from error
    finally:
        sys.argv = typed


def _explain(error: Exception, name: str, arguments: list[str]) -> str:
    message = str(error)
    if isinstance(error, MissingConfigException) and error.missing_cfg_file:
        group, _, option = error.missing_cfg_file.partition("/")
        if "/" in error.missing_cfg_file:
            return f"There is no {group}={option}. {suggestion(option, choices(group))}"
    if isinstance(error, ConfigCompositionException) and (
        found := re.match("Could not override '(.+?)'", message)
    ):
        groups = [
            argument.split(",")[0] for argument in arguments if re.match("(model|data|experiment)=", argument)
        ]
        config = plain(compose(groups, name))
        group = found[1].partition(".")[0]
        known = (
            flatten({group: config[group]})
            if isinstance(config.get(group), dict)
            else [*config, "experiment"]
        )
        return f"There is no option {found[1]}. {suggestion(found[1], known)}"
    cause = f" {error.__cause__}" if isinstance(error.__cause__, TypeError) else ""
    return message.splitlines()[0] + cause + " Options are written as key=value; --help lists them."
