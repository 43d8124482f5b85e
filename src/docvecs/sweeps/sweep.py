"""A sweep: a folder of runs, filled through one of Hydra's launchers.

The runs' folders are all the state there is. A job is known by its settings, and never by its name.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

import joblib

from docvecs.config.devices import is_distributed
from docvecs.config.hydra_adapter import env_override
from docvecs.config.quoting import literal
from docvecs.disk.outputs import workspace
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.runs.folder import RunFolder, dated, numbered
from docvecs.runs.settings import Config
from docvecs.sweeps.grid import Grid, Point, name_of
from docvecs.sweeps.jobs import identity, run_job, run_numbered, saved_settings
from docvecs.sweeps.outcomes import Outcome, short

# What nobody picks by its score.
_NO_CHOICE = re.compile(r"\+*(seed|model\.seed|data|data\.(test_)?path|logger.*|callbacks|validate_every)")


class Sweep:
    def __init__(self, grid: Grid, kind: str = "sweep") -> None:
        self.grid, out = grid, grid.shared.out
        if grid.shared.resume is not None:
            raise DocvecsError("A sweep takes no resume=. Give the same command again, with the same out=.")
        self.path = typed_path(out) if out is not None else _new_folder(Path("runs") / dated(kind))
        if self.path.is_file() or RunFolder(self.path).has_begun:
            raise DocvecsError(f"{self.path} exists already, and is not a sweep. Choose another out=.")
        self._folders: dict[str, Path] = {}
        held_out = set()
        for run in (RunFolder(config.parent) for config in sorted(self.path.glob("*/config.yaml"))):
            with suppress(DocvecsError):  # a damaged run is left alone
                self._folders.setdefault(identity(saved := saved_settings(run)), run.path)
                held_out.add(bool(saved["data"].get("hold_out")))
        # Scores that choose must come from documents that the fit has not seen. Old and new jobs must compare.
        chooses = kind == "search" or not all(map(_NO_CHOICE.fullmatch, grid.axes))
        self._holds_out = held_out.pop() if len(held_out) == 1 else chooses

    @contextmanager
    def opened(self) -> Iterator[Self]:
        """Its jobs share a folder in which a private corpus is tokenised once. That goes when the block ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with workspace(self.path) as self._scratch:
                yield self
        finally:
            with suppress(OSError):
                self.path.rmdir()  # only if it is empty

    def run(self, points: list[Point], **changes: Any) -> list[Outcome]:
        """An outcome for each point. Every config is composed before the first job starts."""
        configs = [self._place(point, self.grid.config(point) | changes) for point in points]
        jobs = {config["out"]: config for config in configs}
        outcomes = {out: run_job(job, self._scratch) for out, job in jobs.items() if RunFolder(Path(out)).is_finished}
        if waiting := [job for out, job in jobs.items() if out not in outcomes]:
            launched = self._launch(waiting, len(jobs))
            outcomes |= {job["out"]: outcome for job, outcome in zip(waiting, launched, strict=True)}
        return [outcomes[config["out"]] for config in configs]

    def _place(self, point: Point, config: Config) -> Config:
        """The config with its folder: the one that has these settings, or else a new one."""
        if is_distributed(config["trainer"]):
            raise DocvecsError(
                "A sweep's jobs cannot each be distributed. Use trainer=cpu or trainer=gpu, and run jobs "
                "side by side with hydra/launcher=joblib or hydra/launcher=submitit_slurm."
            )
        if config["data"].get("hold_out") is None:
            config["data"]["hold_out"] = self._holds_out
        if (settings := identity(config)) not in self._folders:
            taken = {path.name.casefold() for path in self._folders.values()}
            self._folders[settings] = next(
                path
                for path in numbered(self.path / name_of(point))
                if path.name.casefold() not in taken and RunFolder(path).is_vacant
            )
        config.pop("search", None)
        if config["logger"] and config["logger"].get("group", "") is None:
            config["logger"]["group"] = self.path.absolute().name
        return config | {"out": str(self._folders[settings])}

    def _launch(self, jobs: list[Config], total: int) -> list[Outcome]:
        place = f"hydra.sweep.dir={literal(str(self.path))}"  # for the launcher's own files
        master, environment = self.grid.compose([*self.grid.shared_overrides, place]), {}
        if "n_jobs" in (launcher := master.hydra.launcher):
            # By the whole sweep's size, so that a job has as many threads when the sweep is started again.
            launcher.n_jobs = min(joblib.effective_n_jobs(launcher.n_jobs), total)
            threads = max(joblib.cpu_count() // launcher.n_jobs, 1)  # joblib gives torch the same
            environment["POLARS_MAX_THREADS"] = os.environ.get("POLARS_MAX_THREADS", str(threads))
        with env_override(environment):
            ends = self.grid.loader.launch(master, partial(run_numbered, jobs, self._scratch), len(jobs))
        return [
            _salvage(RunFolder(Path(job["out"])), end) if isinstance(end, Exception) else end
            for job, end in zip(jobs, ends, strict=True)
        ]


def _new_folder(stem: Path) -> Path:
    stem.parent.mkdir(exist_ok=True)
    for path in numbered(stem):
        with suppress(FileExistsError):  # two sweeps may start in one second
            path.mkdir()
            break
    return path


def _salvage(folder: RunFolder, error: Exception) -> Outcome:
    if folder.is_finished:
        return Outcome(folder, "done", folder.read("metrics.json"))
    return Outcome(folder, "failed", error=f"Its process was lost. {short(error)}")
