"""A sweep: a folder of runs, filled through one of Hydra's launchers.

The runs' folders are all the state there is. A job is known by its settings, and never by its name.
"""

import json
import os
import sys
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import joblib
from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import env_override
from hydra.types import HydraContext

from docvecs.config.composing import build
from docvecs.config.devices import is_distributed
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.runs.folder import SCRATCH, RunFolder, dated, numbered
from docvecs.runs.settings import Config
from docvecs.sweeps.grid import Grid, Point, literal, name_of
from docvecs.sweeps.outcomes import Outcome

_SETTINGS = ("model", "data", "seed", "test", "callbacks", "trainer")  # all that can change a result


class Sweep:
    def __init__(self, grid: Grid, kind: str = "sweep") -> None:
        self.grid, out = grid, grid.shared.out
        if grid.shared.resume is not None:
            raise DocvecsError("A sweep takes no resume=. Give the same command again, with the same out=.")
        self.path = typed_path(out) if out is not None else _new_folder(Path("runs") / dated(kind))
        if self.path.is_file() or RunFolder(self.path).has_begun:
            raise DocvecsError(f"{self.path} exists already, and is not a sweep. Choose another out=.")
        self._folders: dict[str, Path] = {}
        for config in sorted(self.path.glob("*/config.yaml")):
            with suppress(DocvecsError):  # a damaged run is left alone
                self._folders.setdefault(_settings(RunFolder(config.parent).read(config.name)), config.parent)

    def run(self, points: list[Point], **changes: Any) -> list[Outcome]:
        """An outcome for each point. Every config is composed before the first job starts."""
        configs = [self._place(point, self.grid.config(point) | changes) for point in points]
        jobs = {config["out"]: config for config in configs}
        outcomes = {out: run_job(job) for out, job in jobs.items() if RunFolder(Path(out)).is_finished}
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
        if (settings := _settings(config)) not in self._folders:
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
        context = HydraContext(self.grid.loader, Callbacks(master))
        try:
            with env_override(environment):
                plugin = Plugins.instance().instantiate_launcher(context, partial(_run_numbered, jobs), master)
                return [job.return_value for job in plugin.launch([[]] * len(jobs), initial_job_idx=0)]
        except Exception as error:  # a job's process died, or the cluster refused the jobs
            return [_salvage(RunFolder(Path(job["out"])), error) for job in jobs]


def run_job(config: Config) -> Outcome:
    """Start, resume or skip, by what is in the job's folder now: a cluster may run a job more than once."""
    from docvecs.training.train import check_documents, train  # late, as the launching process may need no torch

    folder = RunFolder(Path(config["out"]))
    scratch = folder.path.parent / SCRATCH
    status = "skipped" if folder.is_finished else "resumed" if folder.has_begun else "done"
    try:
        if status != "done":
            if _settings(RunFolder.open(folder.path).read("config.yaml")) != _settings(config):
                raise DocvecsError(f"Another run has taken {folder.path}. Start the sweep again.")
            (corpus := build(config, "data")).open(scratch)
            check_documents(corpus, folder)
            config = config | {"resume": config["out"]}
        metrics = folder.read("metrics.json") if status == "skipped" else train(config, scratch)[1]
    except Exception as error:
        if not isinstance(error, DocvecsError | OSError):
            traceback.print_exc()
        print(f"{folder.path.name} failed: {_short(error)}", file=sys.stderr)
        return Outcome(folder, "failed", error=_short(error))
    return Outcome(folder, status, metrics)


def _new_folder(stem: Path) -> Path:
    stem.parent.mkdir(exist_ok=True)
    for path in numbered(stem):
        with suppress(FileExistsError):  # two sweeps may start in one second
            path.mkdir()
            break
    return path


def _run_numbered(jobs: list[Config], _: object) -> Outcome:
    number = HydraConfig.get().job.num
    place = f"[{number + 1}/{len(jobs)}] " if len(jobs) > 1 else ""
    print(f"{place}{Path(jobs[number]['out']).name}", file=sys.stderr)
    return run_job(jobs[number])


def _salvage(folder: RunFolder, error: Exception) -> Outcome:
    if folder.is_finished:
        return Outcome(folder, "done", folder.read("metrics.json"))
    return Outcome(folder, "failed", error=f"The launcher stopped. {_short(error)}")


def _settings(config: Config) -> str:
    return json.dumps({key: config.get(key) for key in _SETTINGS}, sort_keys=True, default=str)


def _short(error: Exception) -> str:
    if isinstance(error, DocvecsError):
        return str(error)
    return f"{type(error).__name__}: {error}".splitlines()[0]
