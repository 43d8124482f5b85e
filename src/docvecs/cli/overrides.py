"""Running a Hydra app so that paths work as typed and mistakes get a short message."""

import os
import re
import sys
from collections.abc import Callable, Iterator

import hydra
from hydra._internal.utils import get_args_parser
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from docvecs.config.composing import CONFIG_PATH, choices, plain
from docvecs.config.mistakes import explained
from docvecs.errors import DocvecsError
from docvecs.runs.settings import Config
from docvecs.sweeps.grid import Grid, literal

# Their values are text, whatever Hydra's grammar would make of them.
_LITERAL = re.compile(
    r"(\+*(?:out|run|resume|data\.(?:path|test_path|text|label|id|sheet|separator|label_separator)))=(.+)"
)


def quoted(argument: str, sweep: bool) -> str:
    if not (match := _LITERAL.fullmatch(argument)):
        return argument
    key, value = match.groups()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return argument
    values = _split(value) if sweep and key != "out" and value != "," else [value]
    return f"{key}=" + ",".join(value if value == "null" else literal(value) for value in values)


def _split(values: str) -> Iterator[str]:
    """At each comma that is not in the name of a file."""
    parts = values.split(",")
    while parts:
        joins = (",".join(parts[:length]) for length in range(len(parts), 1, -1))
        # os.path, because pathlib raises at a name that is too long, or that starts with ~ and is no user's.
        value = next((path for path in joins if os.path.exists(os.path.expanduser(path))), parts[0])  # noqa: PTH110, PTH111
        yield value
        del parts[: value.count(",") + 1]


def run_app(name: str, arguments: list[str], job: Callable[[Config], None], sweep: Callable[[Grid], None]) -> None:
    """Call `job` with one config or `sweep` with a grid of them. Hydra answers --help, --cfg and --info."""
    options = get_args_parser().parse_intermixed_args(arguments)
    is_sweep = options.multirun or any(override.startswith("search=") for override in options.overrides)
    overrides = [quoted(override, is_sweep) for override in options.overrides]
    OmegaConf.register_new_resolver("choices", lambda group: ", ".join(choices(group)), replace=True)
    if is_sweep and not (options.help or options.hydra_help or options.cfg or options.info):
        return sweep(Grid(name, overrides, options.config_dir))
    typed = sys.argv

    def task(config: DictConfig) -> None:
        if HydraConfig.get().sweeper.params or config.get("search"):
            raise DocvecsError("This recipe is a sweep. Add -m to run it.")
        configs.append(plain(config))

    configs: list[Config] = []
    flags = [argument for argument in arguments if argument not in options.overrides]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach the handlers here
    sys.argv = [typed[0], *overrides, *flags]
    try:
        with explained(name, overrides):
            hydra.main(CONFIG_PATH, name, version_base="1.3")(task)()
    finally:
        sys.argv = typed  # Lightning starts a distributed fit's other processes with these
    for config in configs:  # outside Hydra, which would echo the options before any error
        job(config)
