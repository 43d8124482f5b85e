"""A command line with several values for some options: its combinations, their configs and their names."""

import re
from collections import Counter
from itertools import product
from pathlib import Path

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.core.utils import setup_globals
from hydra.types import RunMode
from omegaconf import DictConfig, open_dict

from docvecs.config.composing import CONFIG_PATH, plain
from docvecs.config.mistakes import explained
from docvecs.errors import DocvecsError
from docvecs.runs.settings import Config

Point = dict[str, str]  # a value for each option that varies, in Hydra's grammar
MAX_NAME_BYTES = 150


def literal(text: str) -> str:
    """The text as a value in Hydra's grammar, with nothing in it interpreted."""
    return QuotedString(re.sub(r"(\\*)\$\{", r"\1\1\\${", text), Quote.single).with_quotes()


class Grid:
    def __init__(self, name: str, arguments: list[str], config_dir: str | None = None) -> None:
        version.setbase("1.3")
        setup_globals()
        search_path = create_config_search_path(CONFIG_PATH)
        if config_dir:
            search_path.prepend("command-line", f"file://{Path(config_dir).absolute()}", SearchPathQuery("schema"))
        self.name, self.loader = name, ConfigLoaderImpl(search_path)
        with explained(name, arguments):
            typed = self._parse(arguments)
            # A model's or a corpus's settings may not exist until a recipe's own sweep has chosen it.
            self.shared_overrides = [
                _as_text(override)
                for override in typed.values()
                if not override.key_or_group.startswith(("model.", "data.")) and not override.is_interval_sweep()
            ]
            #: What the jobs have in common, with Hydra's own settings.
            self.shared = self.compose(self.shared_overrides)
            recipe = self.shared.hydra.sweeper.params or {}
            overrides = self._parse([f"{key}={value}" for key, value in recipe.items()]) | typed
        #: The options with several values or a range, and those with one.
        self.axes = {key: override for key, override in overrides.items() if override.is_sweep_override()}
        self.fixed = [_as_text(override) for key, override in overrides.items() if key not in self.axes]
        for key in self.axes:
            if key in ("out", "search") or key.startswith(("hydra", "search.")):
                raise DocvecsError(f"{key} is shared by the whole sweep, and takes one value.")

    def _parse(self, arguments: list[str]) -> dict[str, Override]:
        overrides = OverridesParser.create(self.loader).parse_overrides(arguments)
        return {override.get_key_element(): override for override in overrides}

    def compose(self, overrides: list[str]) -> DictConfig:
        with explained(self.name, overrides):
            return self.loader.load_configuration(self.name, overrides, RunMode.RUN)

    def points(self, keys: list[str]) -> list[Point]:
        """Every combination of these axes' values."""
        for key in keys:
            if self.axes[key].is_interval_sweep():
                raise DocvecsError(f"{key} is a range. List its values, or search it with search=default.")
        values = [list(self.axes[key].sweep_string_iterator()) for key in keys]
        return [dict(zip(keys, combination, strict=True)) for combination in product(*values)]

    def config(self, point: Point) -> Config:
        overrides = [*self.fixed, *(f"{key}={value}" for key, value in point.items())]
        config = self.compose(overrides)
        with explained(self.name, overrides), open_dict(config):
            del config["hydra"]
            return plain(config)


def _as_text(override: Override) -> str:
    """As it was typed, or with the first of several values."""
    if not override.is_sweep_override():
        return str(override.input_line)
    for value in override.sweep_string_iterator():
        return f"{override.get_key_element()}={value}"
    raise DocvecsError(f"{override.input_line} gives no value.")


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
