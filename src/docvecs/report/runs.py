"""Finding the finished runs under some folders, and reading what a comparison needs of each."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.report.published import published
from docvecs.report.summary import SCORES
from docvecs.runs.document_parts import UNREADABLE
from docvecs.runs.folder import RunFolder
from docvecs.runs.identity import fingerprint_of
from docvecs.runs.settings import flatten

_RESULTS = {"run.json", "metrics.json"}
_COLUMNS = {
    "val/curve": ["recall", "precision"],
    "test/curve": ["recall", "precision"],
    **{f"{split}/{name}_by_document": ["row", "score"] for split in ("val", "test") for name in SCORES},
    "history": ["epoch", "^train/.*$"],
    "validation": ["epoch", "^val/.*$"],
    "nearest_words": ["table", "word", "neighbours"],
}


@dataclass
class Run:
    folder: RunFolder
    corpus: str  # the fingerprint of its texts, preprocessing and splits
    data: dict[str, Any]
    model: str
    settings: dict[str, Any]  # all that shapes the fit, without seeds
    conditions: dict[str, Any]  # what changes a score or a time, but not the model
    seed: int
    release: str | None
    outside_knowledge: tuple[str, ...]  # the pretrained tables and models that it drew on
    metrics: dict[str, float]
    paper: dict[str, float]
    tables: dict[str, pl.DataFrame]


def corpus_name(data: dict[str, Any]) -> str:
    return PurePath(str(data["path"])).name if data.get("path") else data["name"]


def read_runs(roots: list[Path]) -> tuple[list[Run], list[str]]:
    """The runs, and a line on each folder that was skipped."""
    runs: dict[str, Run] = {}
    skipped = []
    for path in _find(roots):
        try:
            run = _read(path)
        except DocvecsError as error:
            skipped.append(str(error))
            continue
        # A repeat is not another seed, and would shrink the spread.
        key = repr((run.corpus, run.model, run.settings, run.seed))
        if key in runs:
            other, run = sorted([runs[key], run], key=_preference)
            skipped.append(f"{other.folder.path} has the same settings and seed as {run.folder.path}.")
        runs[key] = run
    return list(runs.values()), skipped


def _preference(run: Run) -> tuple[int, float]:
    """The run with more scores, as when a tuning run is repeated with test=true, or else the newer."""
    return len(run.metrics.keys() - {"time/fit_cpu"}), (run.folder.path / "metrics.json").stat().st_mtime


def _find(roots: list[Path]) -> Iterator[Path]:
    seen = set()
    for root in roots:
        if not root.is_dir():
            raise DocvecsError(f"{root} is not a folder. Give the folders of runs, or folders above them.")
        for parent, folders, files in os.walk(root, followlinks=True):
            is_new = (real := Path(parent).resolve()) not in seen
            seen.add(real)
            if is_new and ("config.yaml" in files or _RESULTS & set(files)):
                yield Path(parent)
            inside = {"evaluations"} if _RESULTS & set(files) else set()
            folders[:] = sorted(
                name for name in folders if is_new and name[0] != "." and name not in {"wandb", *inside}
            )


def _read(path: Path) -> Run:
    try:
        folder = RunFolder.open(path)
        if not folder.is_finished:
            raise DocvecsError(f"{path} has not finished: it is running, was stopped or has failed.")
        config = folder.read("config.yaml")
        if "run" in config:
            raise DocvecsError(f"{path} is an evaluation, not a training run.")
        record, data = folder.read("run.json"), config["data"]
        scoring, fitting = _callbacks(config)
        return Run(
            folder,
            corpus=str(fingerprint_of(folder) or record["corpus"]),
            data=_chosen(flatten(data)) | {"name": str(data["name"]), "hold_out": bool(data.get("hold_out"))},
            model=str(config["model"]["name"]),
            settings=_chosen(flatten(config["model"]) | flatten(config["trainer"], "trainer.") | fitting),
            conditions=_chosen(scoring) | {"threads": record.get("threads")},
            seed=int(config["model"]["seed"]),
            release=record.get("docvecs"),
            outside_knowledge=tuple(map(str, record.get("outside_knowledge", []))),
            metrics={key: value for key, value in folder.read("metrics.json").items() if math.isfinite(value)},
            paper=published(config),
            tables=dict(_tables(folder)),
        )
    except DocvecsError:
        raise
    except (*UNREADABLE, KeyError, TypeError, ValueError, AttributeError) as error:
        raise DocvecsError(f"{path} is damaged ({type(error).__name__}: {error}).") from error


def _callbacks(config: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings of docvecs's own, which only score, and of the others, which may change the fit."""
    scoring: dict[str, Any] = {}
    fitting: dict[str, Any] = {}
    for name, node in (config["callbacks"] or {}).items():
        key, target = f"callbacks.{name}", (node or {}).get("_target_")
        if not target or target.startswith("docvecs.callbacks."):
            scoring |= flatten({key: node})
        else:  # one that follows a score also depends on how often that is taken
            fitting |= {key: target.rpartition(".")[2], "validate_every": config.get("validate_every")}
            fitting |= flatten({key: node})
    return scoring, fitting


def _chosen(settings: dict[str, Any]) -> dict[str, Any]:
    unchosen = ("name", "seed", "_target_")
    return {key: value for key, value in sorted(settings.items()) if key.rpartition(".")[2] not in unchosen}


def _tables(folder: RunFolder) -> Iterator[tuple[str, pl.DataFrame]]:
    for name, columns in _COLUMNS.items():
        try:
            if (table := folder.read_table(name)) is not None:
                yield name, table.select(columns)
        except UNREADABLE as error:
            raise DocvecsError(f"{folder.table_path(name)} is damaged.") from error
