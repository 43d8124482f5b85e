"""A run's folder: its layout, and claiming one that no other run has."""

import json
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from docvecs.atomic import atomic
from docvecs.errors import DocvecsError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def claim(cls, out: str | None, parent: Path, name: str) -> "RunFolder":
        """`out` if it is new or empty, or else, without it, a new folder in `parent`."""
        if out is None:
            stem = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{name}"
            candidates = (parent / (f"{stem}_{number}" if number > 1 else stem) for number in count(1))
            return next(cls(path) for path in candidates if _take(path))
        if not _take(path := Path(out).expanduser()):
            unfinished = (path / "config.yaml").exists() and not cls(path).is_finished
            way_out = f", or go on with resume={path}" if unfinished else ""
            raise DocvecsError(
                f"{path} exists already, and a run never overwrites. Choose another out={way_out}."
            )
        return cls(path)

    @classmethod
    def open(cls, path: str | Path) -> "RunFolder":
        run = cls(Path(path).expanduser())
        if not (run.path / "config.yaml").is_file():
            cause = "has no config.yaml" if run.path.exists() else "does not exist"
            raise DocvecsError(f"{run.path} {cause}. Give the folder of a run.")
        if (run.path / "run.json").exists() and (
            version := run.read("run.json")["format_version"]
        ) > FORMAT_VERSION:
            raise DocvecsError(
                f"{run.path} has format version {version}, and this docvecs reads up to {FORMAT_VERSION}. "
                "Upgrade docvecs."
            )
        return run

    @property
    def is_finished(self) -> bool:
        return (self.path / "metrics.json").exists()  # it is written last

    @property
    def documents(self) -> Path:
        return self.path / "documents.parquet"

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
            raise DocvecsError(
                f"{self.path / name} is missing or damaged. Restore it or train again."
            ) from error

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
            table.write_parquet(draft)

    def read_table(self, name: str) -> pl.DataFrame | None:
        path = self.table_path(name)
        return pl.read_parquet(path, glob=False) if path.exists() else None


def _take(path: Path) -> bool:
    if path.is_file() or (path.is_dir() and any(path.iterdir())):
        return False
    path.mkdir(parents=True, exist_ok=True)
    try:
        (path / "config.yaml").touch(exist_ok=False)  # of two runs that start together, only one can make it
    except FileExistsError:
        return False
    return True
