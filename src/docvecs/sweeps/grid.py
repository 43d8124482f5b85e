"""A command line with several values for some options: its combinations, their configs and their names."""

import re
from collections import Counter
from itertools import product
from pathlib import Path

from omegaconf import DictConfig, open_dict

from docvecs.config.composing import plain
from docvecs.config.hydra_adapter import Loader, Option, prepare_for_sweeps
from docvecs.config.mistakes import explained
from docvecs.errors import DocvecsError
from docvecs.runs.settings import Config

Point = dict[str, str]  # a value for each option that varies, in Hydra's grammar
MAX_NAME_BYTES = 150


class Grid:
    def __init__(self, name: str, arguments: list[str], config_dir: str | None = None) -> None:
        prepare_for_sweeps()
        self.name, self.loader = name, Loader(config_dir)
        with explained(name, arguments):
            typed = self.loader.parse(arguments)
            # A model's or a corpus's settings may not exist until a recipe's own sweep has chosen it.
            self.shared_overrides = [
                _as_text(option)
                for key, option in typed.items()
                if not key.lstrip("+~").startswith(("model.", "data.")) and not option.interval
            ]
            #: What the jobs have in common, with Hydra's own settings.
            self.shared = self.compose(self.shared_overrides)
            recipe = self.shared.hydra.sweeper.params or {}
            options = self.loader.parse([f"{key}={value}" for key, value in recipe.items()]) | typed
        #: The options with several values or a range, and those with one.
        self.axes = {key: option for key, option in options.items() if option.varies}
        self.fixed = [option.typed for option in options.values() if not option.varies]
        for key in self.axes:
            if key in ("out", "search") or key.startswith(("hydra", "search.")):
                raise DocvecsError(f"{key} is shared by the whole sweep, and takes one value.")

    def compose(self, overrides: list[str]) -> DictConfig:
        with explained(self.name, overrides):
            return self.loader.load(self.name, overrides, from_shell=True)

    def points(self, keys: list[str]) -> list[Point]:
        """Every combination of these axes' values."""
        for key in keys:
            if self.axes[key].interval:
                raise DocvecsError(f"{key} is a range. List its values, or search it with search=default.")
        values = [self.axes[key].values or [] for key in keys]
        return [dict(zip(keys, combination, strict=True)) for combination in product(*values)]

    def config(self, point: Point) -> Config:
        overrides = [*self.fixed, *(f"{key}={value}" for key, value in point.items())]
        config = self.compose(overrides)
        with explained(self.name, overrides), open_dict(config):
            del config["hydra"]
            return plain(config)


def _as_text(option: Option) -> str:
    """As it was typed, or with the first of several values."""
    if option.values == []:
        raise DocvecsError(f"{option.typed} gives no value.")
    return f"{option.key}={option.values[0]}" if option.values else option.typed


def name_of(point: Point) -> str:
    """Such as savae_dim-50_seed-0: safe as a folder's name, in a shell and as an option's value."""
    short = {key: key.rpartition(".")[2] for key in point}
    uses, parts = Counter(short.values()), []
    for key, value in point.items():
        value = value.strip("'\"[]")
        value = Path(value).name if key.endswith("path") or key == "run" else value
        label = short[key] if uses[short[key]] == 1 else key
        parts.append(value if key in ("model", "data", "experiment", "run") else f"{label}-{value}")
    name = "_".join(re.sub(r"[^\w.-]+", "-", part).strip("-.") for part in parts)
    return name.encode()[:MAX_NAME_BYTES].decode(errors="ignore") or "run"
