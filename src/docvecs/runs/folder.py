"""A run's folder: its layout, and claiming one that no other run has."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl
import yaml
from filelock import FileLock, Timeout

from docvecs.disk.atomic import atomic, remove
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError, newer_format
from docvecs.terminal.progress import log

FORMAT_VERSION = 2
_LOCK, _SCRATCH, _DRAFTS = ".lock", ".cache", ".*.partial"


def dated(name: str) -> str:
    return f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{name}"


def numbered(path: Path) -> Iterator[Path]:
    """The path, and then others like it."""
    return (path.with_name(f"{path.name}_{number}") if number > 1 else path for number in count(1))


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def claim(cls, config: dict[str, Any], parent: Path, name: str) -> "RunFolder":
        """Write the config to its `out` if that is new or empty, or without one to a new folder in `parent`."""
        if config["out"] is None:
            return next(run for run in map(cls, numbered(parent / dated(name))) if run._take(config))
        if not (run := cls(typed_path(config["out"])))._take(config):
            way_out = f", or go on with resume={run.path}" if run.has_begun and not run.is_finished else ""
            raise DocvecsError(f"{run.path} exists already, and a run never overwrites. Choose another out={way_out}.")
        return run

    def _take(self, config: dict[str, Any]) -> bool:
        if not self.is_vacant:
            return False
        self.path.mkdir(parents=True, exist_ok=True)
        with suppress(Timeout), FileLock(self.path / _LOCK, timeout=0):  # two runs may start together
            if self.is_vacant:
                self.write("config.yaml", config)
                return True
        return False

    @classmethod
    def open(cls, path: str | Path) -> "RunFolder":
        run = cls(typed_path(path))
        if not run.has_begun:
            cause = "has no config.yaml" if run.path.exists() else "does not exist"
            inner = next(run.path.glob("*/config.yaml"), None)
            example = f", such as {inner.parent}" if inner else ""
            raise DocvecsError(f"{run.path} {cause}. Give the folder of a run{example}.")
        if (version := run.record.get("format_version", FORMAT_VERSION)) > FORMAT_VERSION:
            raise newer_format(run.path, version, FORMAT_VERSION)
        return run

    @classmethod
    def around(cls, path: Path) -> "RunFolder | None":
        """The run at this path, or the one whose model/ folder it is."""
        run = cls(path.resolve().parent if (path / "model.json").is_file() and path.resolve().name == "model" else path)
        return run if run.has_begun else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only process at work here. The lock ends with the process, however that ends."""
        lock = FileLock(self.path / _LOCK)
        try:
            held = lock.acquire(timeout=1)
        except Timeout:
            log.warning(f"Waiting for another process, which is at work on {self.path}")
            held = lock.acquire()
        with held:
            for draft in list(self.path.rglob(_DRAFTS)):  # left by a process that was killed
                remove(draft)
            yield

    @contextmanager
    def released_on_failure(self) -> Iterator[None]:
        """For a folder just claimed: free it for the corrected command, unless it has work worth resuming."""
        try:
            yield
        except Exception as error:
            has_results = self.model.exists() or self.documents.exists()
            if not has_results and (isinstance(error, DocvecsError) or not self.checkpoint.exists()):
                for path in list(self.path.iterdir()):  # it was empty when it was claimed
                    remove(path)
                with suppress(OSError):
                    self.path.rmdir()
            raise

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Where a private corpus is tokenised, for as long as the run works on it."""
        try:
            yield self.path / _SCRATCH
        finally:
            remove(self.path / _SCRATCH)

    @property
    def is_vacant(self) -> bool:
        if not self.path.is_dir():
            return not self.path.exists()
        return all(path.name == _LOCK or path.match(_DRAFTS) for path in self.path.iterdir())

    @property
    def has_begun(self) -> bool:
        return (self.path / "config.yaml").is_file()  # it is written first

    @property
    def is_finished(self) -> bool:
        return (self.path / "metrics.json").exists()  # it is written last

    @property
    def record(self) -> dict[str, Any]:
        return self.read("run.json") if (self.path / "run.json").exists() else {}

    @property
    def model(self) -> Path:
        return self.path / "model"

    @property
    def documents(self) -> Path:
        return self.path / "documents.parquet"

    @property
    def lightning(self) -> Path:
        """For the files of Lightning's own callbacks."""
        return self.path / "lightning"

    @property
    def decoder(self) -> Path:
        return self.path / "decoder.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoints" / "last.ckpt"

    def read(self, name: str) -> dict[str, Any]:
        """A JSON or YAML file."""
        try:
            content = (self.path / name).read_bytes()
            return dict(json.loads(content) if name.endswith(".json") else yaml.safe_load(content))
        except (OSError, ValueError, TypeError, yaml.YAMLError) as error:
            raise DocvecsError(f"{self.path / name} is missing or damaged. Restore it or train again.") from error

    def write(self, name: str, content: dict[str, Any]) -> None:
        if name.endswith(".json"):
            text = json.dumps(content, indent=2, allow_nan=False) + "\n"
        else:
            text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
        with atomic(self.path / name) as draft:
            draft.write_text(text, "utf-8")

    def table_path(self, name: str) -> Path:
        return self.path / "tables" / f"{name.replace('/', '_')}.parquet"

    def write_table(self, name: str, table: pl.DataFrame) -> None:
        self.table_path(name).parent.mkdir(exist_ok=True)
        with atomic(self.table_path(name)) as draft:
            table.write_parquet(draft.absolute())  # polars would expand a leading ~

    def read_table(self, name: str) -> pl.DataFrame | None:
        path = self.table_path(name)
        return pl.read_parquet(path.absolute(), glob=False) if path.exists() else None
