"""A run that is killed 20 times, and one in two processes, beside runs that are left alone."""

import argparse
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.runs import COMMAND, SCRIPT, metrics_of, publish, run_process, runs
from benchmarks.targets import judge, table

KILLS = 20
SEEDS_ALONE, SEEDS_SHARED = 20, 5
WEBKB = ["data=webkb", "data.max_words=2000", "logger=none", "callbacks.perplexity=null"]
ONLY_MAP = [
    f"callbacks.{name}=null" for name in ("clusters", "probe", "halves", "nearest_words", "five_shot", "v_measure")
]


def vectors(folder):
    return pl.read_parquet(folder / "documents.parquet")["vector"].to_numpy()


def killed(model, folder):
    """How many kills struck an unfinished run, and the largest difference that they made."""
    options, run = [*WEBKB, f"model={model}", "model.epochs=100", "checkpoint_seconds=0.05"], folder / "killed"
    run_process(*SCRIPT, *options[:-1], f"out={folder / 'alone'}")
    longest, kills = 1.2 * metrics_of(folder / "alone")["time/fit"] / KILLS, 0
    for delay in np.random.default_rng(0).uniform(0, longest, KILLS):
        line = [f"resume={run}"] if run.exists() else [*options, f"out={run}"]
        with subprocess.Popen([*SCRIPT, *line], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            for said in process.stderr:
                if b" steps" in said:  # the fit is about to begin
                    break
            time.sleep(delay)
            process.kill()
        kills += not (run / "metrics.json").exists()
    run_process(*SCRIPT, f"resume={run}")
    return kills, abs(vectors(run) - vectors(folder / "alone")).max()


def distributed(model, folder):
    """MAPs in one process and in two, and the largest change on scoring the first of those again in one."""
    options, seeds = [*WEBKB, f"model={model}"], "seed=" + ",".join(map(str, range(SEEDS_ALONE)))
    alone = [run.metrics["test/map"] for run in runs("failures", *options, *ONLY_MAP, seeds)]
    for seed in range(SEEDS_SHARED):
        run_process(*SCRIPT, *options, "trainer=ddp", f"seed={seed}", f"out={folder / str(seed)}")
    run_process(*COMMAND, "evaluate", f"run={folder / '0'}", WEBKB[-1], f"out={folder / 'again'}")
    shared, again = [metrics_of(folder / str(seed)) for seed in range(SEEDS_SHARED)], metrics_of(folder / "again")
    gap = max(abs(shared[0][key] - again[key]) for key in again if "time/" not in key)
    return alone, [metrics["test/map"] for metrics in shared], gap


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["kills", "processes"])
    only, kills, processes, targets = parser.parse_args().only, [], [], []
    for model in "adapted", "savae":
        with TemporaryDirectory() as folder:
            if only != "processes":
                count, change = killed(model, Path(folder))
                kills.append([model, count, f"{change:g}"])
                targets += [(f"{model}: kills", count, ">=", KILLS), (f"{model}: change in a vector", change, "<=", 0)]
            if only != "kills":
                alone, shared, gap = distributed(model, Path(folder))
                ranges = [f"{np.mean(maps):.3f} ({min(maps):.3f} to {max(maps):.3f})" for maps in (alone, shared)]
                processes.append([model, *ranges])
                targets += [
                    (f"{model}: mean MAP in two processes", np.mean(shared), ">=", min(alone)),
                    (f"{model}: mean MAP in two processes", np.mean(shared), "<=", max(alone)),
                    (f"{model}: two processes, largest change on scoring again", gap, "<=", 1e-6),
                ]
    maps = f"MAP in one process, {SEEDS_ALONE} seeds", f"in two, {SEEDS_SHARED} seeds"
    publish(
        "failures", table(["model", "kills", "largest change in a vector"], kills), table(["model", *maps], processes)
    )
    judge(targets)


if __name__ == "__main__":
    main()
