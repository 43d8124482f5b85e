"""One job of a sweep: what it is known by, and running it."""

import json
import sys
import traceback
from pathlib import Path

from docvecs.config.composing import build, group_defaults
from docvecs.config.migration import outside_classes, saved_config
from docvecs.errors import DocvecsError
from docvecs.runs.folder import RunFolder
from docvecs.runs.identity import check_documents
from docvecs.runs.settings import Config
from docvecs.sweeps.outcomes import Outcome, short

_SETTINGS = ("seed", "test", "callbacks", "trainer", "validate_every")  # with the model's and the corpus's


def identity(config: Config) -> str:
    """All that can change a result. Our models and corpora count by their names, and not by where their code lies."""
    model, data = (
        config[group] | ({} if group in outside_classes(config) else {"_target_": None}) for group in ("model", "data")
    )
    settings = {key: config.get(key) for key in _SETTINGS}
    return json.dumps([model, data | {"hold_out": bool(data.get("hold_out"))}, settings], sort_keys=True, default=str)


def saved_settings(run: RunFolder) -> Config:
    """A job of format version 1 is still known, though the default scores have been added to since."""
    config = saved_config(run)
    # Told by its config, since run.json has today's version once the job has been fitted again.
    if "validate_every" not in config and config.get("callbacks"):
        config["callbacks"] = group_defaults("callbacks", "default") | config["callbacks"]
    return config


def run_job(config: Config, scratch: Path) -> Outcome:
    """Start, resume or skip, by what is in the job's folder now: a cluster may run a job more than once."""
    from docvecs.training.train import train  # late, as the launching process may need no torch

    folder = RunFolder(Path(config["out"]))
    status = "skipped" if folder.is_finished else "resumed" if folder.has_begun else "done"
    try:
        if status != "done" and identity(saved_settings(RunFolder.open(folder.path))) != identity(config):
            raise DocvecsError(f"Another run has taken {folder.path}. Start the sweep again.")
        if status == "skipped":
            (corpus := build(config, "data")).open(scratch)
            check_documents(folder, corpus.fingerprint, corpus.vocabulary.words)
            metrics = folder.read("metrics.json")
        else:
            _, metrics = train(config | {"resume": config["out"]} if status == "resumed" else config, scratch)
    except Exception as error:
        if not isinstance(error, DocvecsError | OSError):
            traceback.print_exc()
        print(f"{folder.path.name} failed: {short(error)}", file=sys.stderr)
        return Outcome(folder, "failed", error=short(error))
    return Outcome(folder, status, metrics)


def run_numbered(jobs: list[Config], scratch: Path, number: int) -> Outcome:
    place = f"[{number + 1}/{len(jobs)}] " if len(jobs) > 1 else ""
    print(f"{place}{Path(jobs[number]['out']).name}", file=sys.stderr)
    return run_job(jobs[number], scratch)
