"""Running a Hydra app so that paths work as typed and mistakes get a short message."""

import os
import sys
from collections.abc import Callable

import hydra
from omegaconf import DictConfig, OmegaConf

from docvecs.config.composing import choices, plain
from docvecs.config.hydra_adapter import CONFIG_PATH, parse_arguments, recipe_is_a_sweep
from docvecs.config.mistakes import explained
from docvecs.config.quoting import quoted
from docvecs.errors import DocvecsError
from docvecs.runs.settings import Config
from docvecs.sweeps.grid import Grid


def run_app(name: str, arguments: list[str], job: Callable[[Config], None], sweep: Callable[[Grid], None]) -> None:
    """Call `job` with one config or `sweep` with a grid of them. Hydra answers --help, --cfg and --info."""
    options = parse_arguments(arguments)
    is_sweep = options.multirun or any(override.startswith("search=") for override in options.overrides)
    overrides = [quoted(override, is_sweep) for override in options.overrides]
    OmegaConf.register_new_resolver("choices", lambda group: ", ".join(choices(group)), replace=True)
    if is_sweep and not (options.help or options.hydra_help or options.cfg or options.info):
        return sweep(Grid(name, overrides, options.config_dir))
    typed = sys.argv

    def task(config: DictConfig) -> None:
        if recipe_is_a_sweep() or config.get("search"):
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
