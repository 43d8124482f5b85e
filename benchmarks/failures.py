"""A run that is killed 20 times, and one in two processes, beside runs that are left alone."""

import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.runs import COMMAND, SCRIPT, metrics_of, run_process, runs
from benchmarks.targets import judge

KILLS = 20
WEBKB = ["data=webkb", "data.max_words=2000", "logger=none", "callbacks.perplexity=null"]


def vectors(folder):
    return pl.read_parquet(folder / "documents.parquet")["vector"].to_numpy()


def killed(model, folder):
    """How many kills struck an unfinished run, and the largest difference that they made."""
    options, run = [*WEBKB, f"model={model}", "model.epochs=100", "checkpoint_seconds=0.05"], folder / "killed"
    run_process(*SCRIPT, *options[:-1], f"out={folder / 'alone'}")
    longest, kills = 1.6 * metrics_of(folder / "alone")["time/fit"] / KILLS, 0
    for delay in np.random.default_rng(0).uniform(0, longest, KILLS):
        line = [f"resume={run}"] if run.exists() else [*options, f"out={run}"]
        with subprocess.Popen([*SCRIPT, *line], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            process.stderr.readline()  # it has imported, and opened the corpus
            while not run.exists():
                time.sleep(0.01)
            time.sleep(delay)
            process.kill()
        kills += not (run / "metrics.json").exists()
    run_process(*SCRIPT, f"resume={run}")
    return kills, abs(vectors(run) - vectors(folder / "alone")).max()


def distributed(model, folder):
    """Its MAP's distance from one process's mean, over the seeds' range, and from its own saved model's."""
    alone = [run.metrics["test/map"] for run in runs("failures", *WEBKB, f"model={model}", "seed=0,1,2,3,4")]
    run_process(*SCRIPT, *WEBKB, f"model={model}", "trainer=ddp", f"out={folder / 'two'}")
    run_process(*COMMAND, "evaluate", f"run={folder / 'two'}", WEBKB[-1], f"out={folder / 'again'}")
    two, again = metrics_of(folder / "two"), metrics_of(folder / "again")
    print(f"{model}: MAP {two['test/map']:.4f} in two processes, {min(alone):.4f} to {max(alone):.4f} in one")
    return abs(two["test/map"] - np.mean(alone)) / np.ptp(alone), max(
        abs(two[key] - again[key]) for key in again if "time/" not in key
    )


def main():
    targets = []
    for model in "contrastive", "savae":
        with TemporaryDirectory() as folder:
            (kills, change), (distance, gap) = killed(model, Path(folder)), distributed(model, Path(folder))
        targets += [
            (f"{model}: kills", kills, ">=", KILLS),
            (f"{model}: largest change in a vector", change, "<=", 0),
            (f"{model}: two processes, from the mean, in seeds' ranges", distance, "<=", 1),
            (f"{model}: two processes, largest change on scoring again", gap, "<=", 1e-6),
        ]
    judge(targets)


if __name__ == "__main__":
    main()
