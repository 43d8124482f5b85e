"""Every use of Hydra's internals. Its public calls keep global state, and cannot resume or name a sweep's jobs."""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.core.utils import env_override as env_override
from hydra.core.utils import setup_globals
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

CONFIG_PATH = "pkg://docvecs.conf"
Result = TypeVar("Result")


@dataclass(frozen=True)
class Option:
    """One key=value of a command line."""

    key: str  # with any + or ~
    typed: str
    values: list[str] | None = None  # if it has several, in Hydra's grammar
    interval: tuple[float, float] | None = None
    on_log_scale: bool = False

    @property
    def varies(self) -> bool:
        return self.values is not None or self.interval is not None


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    return get_args_parser().parse_intermixed_args(arguments)


def in_quotes(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def recipe_is_a_sweep() -> bool:
    """Inside `hydra.main`."""
    return bool(HydraConfig.get().sweeper.params)


class Loader:
    def __init__(self, config_dir: str | None = None) -> None:
        search_path = create_config_search_path(CONFIG_PATH)
        if config_dir:
            search_path.prepend("command-line", f"file://{Path(config_dir).absolute()}", SearchPathQuery("schema"))
        self._loader = ConfigLoaderImpl(search_path)

    def load(self, name: str, overrides: Iterable[str], from_shell: bool = False) -> DictConfig:
        """With Hydra's own settings under the key `hydra`."""
        return self._loader.load_configuration(name, list(overrides), RunMode.RUN, from_shell=from_shell)

    def parse(self, arguments: list[str]) -> dict[str, Option]:
        options = []
        for override in OverridesParser.create(self._loader).parse_overrides(arguments):
            option = partial(Option, override.get_key_element(), str(override.input_line))
            if override.is_interval_sweep():
                range_: IntervalSweep = override.value()  # type: ignore[assignment]
                assert range_.start is not None and range_.end is not None  # Hydra's grammar demands both
                options.append(option(interval=(range_.start, range_.end), on_log_scale="log" in range_.tags))
            else:
                options.append(option(list(override.sweep_string_iterator()) if override.is_sweep_override() else None))
        return {option.key: option for option in options}

    def launch(self, master: DictConfig, job: Callable[[int], Result], count: int) -> list[Result | Exception]:
        """Call `job` with each number under `count`, through the config's launcher. A lost job gives its error."""
        context = HydraContext(self._loader, Callbacks(master))
        try:
            launcher = Plugins.instance().instantiate_launcher(context, partial(_with_its_number, job), master)
            start = partial(launcher.launch, [[]] * count, initial_job_idx=0)
            if "submitit_folder" in master.hydra.launcher:
                return _through_submitit(start)
            return [returned.return_value for returned in start()]
        except Exception as error:  # a worker's process died, or the cluster refused the jobs
            return [error] * count


def prepare_for_sweeps() -> None:
    """What `hydra.main` would have set up."""
    version.setbase("1.3")
    setup_globals()


def _with_its_number(job: Callable[[int], Result], _: object) -> Result:
    return job(HydraConfig.get().job.num)


def _through_submitit(start: Callable[[], object]) -> list[Any]:
    """Hydra's launcher stops waiting when one job dies, and cancels none at Ctrl-C. So it only submits them."""
    from unittest.mock import patch

    from submitit import AutoExecutor

    jobs: list[Any] = []
    submit = AutoExecutor.map_array

    def submit_only(*arguments: Any) -> list[Any]:
        jobs.extend(submit(*arguments))
        return []

    def outcome(job: Any) -> Any:
        try:
            return job.results()[0].return_value
        except Exception as error:
            return error

    try:
        with patch.object(AutoExecutor, "map_array", submit_only):
            start()
        return [outcome(job) for job in jobs]
    except BaseException:
        for job in jobs:
            job.cancel(check=False)
        raise
