"""Resumable experiments, whole processes, and figures over seeds."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean, stdev

from docvecs.config.composing import compose
from docvecs.disk.atomic import atomic
from docvecs.sweeps.grid import Grid
from docvecs.sweeps.sweep import Sweep

OUT = Path("runs/benchmarks")
SEEDS = "seed=0,1,2"
SCRIPT = [sys.executable, Path(__file__).parent.parent / "train.py"]
COMMAND = [Path(sys.executable).with_name("docvecs")]
# A process inherits its parent's peak memory, so a small one stands between.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - started, usage.ru_maxrss)
sys.exit(bool(status))
"""


def runs(folder, *overrides):
    """The outcomes of `train.py -m` with these options. Finished runs are read back, and not repeated."""
    grid = Grid("train", ["logger=none", "validate_every=0", "data.hold_out=false", *overrides, f"out={OUT / folder}"])
    name = dict(override.split("=") for override in overrides if override.startswith(("model=", "model.init=")))
    with Sweep(grid).opened() as sweep:
        outcomes = sweep.run([name | point for point in grid.points(list(grid.axes))])
    if any(outcome.error for outcome in outcomes):
        sys.exit(1)
    return outcomes


def only(*kept):
    """The options that turn off every other evaluation."""
    return [f"callbacks.{name}=null" for name in compose([]).callbacks if name not in kept]


def remembered(name, compute):
    """The same for a peer's figures."""
    if not (path := OUT / "peers" / f"{name}.json").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path) as draft:
            draft.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


def mean(outcomes, key):
    return fmean(outcome.metrics[key] for outcome in outcomes)


def spread(outcomes, key, form=".3f", scale=1):
    """The mean, with the standard deviation if there are several seeds."""
    values = [outcome.metrics[key] * scale for outcome in outcomes if key in outcome.metrics]
    if not values:
        return ""
    return f"{fmean(values):{form}}" + (f" ± {stdev(values):{form}}" if len(values) > 1 else "")


def run_process(*command, **environment):
    """Its seconds, and its peak resident memory in GB, which includes the pages of mapped files."""
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    done = subprocess.run(launcher, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    seconds, kilobytes = map(float, done.stdout.split()[-2:])
    return seconds, kilobytes * 1024 / 1e9


def metrics_of(folder):
    return json.loads(Path(folder, "metrics.json").read_text())


def publish(name, *sections):
    """Print a benchmark's tables, and keep them beside its runs."""
    OUT.mkdir(parents=True, exist_ok=True)
    (OUT / f"{name}.md").write_text(text := "\n\n".join(sections) + "\n", "utf-8")
    print(f"\n{text}\nSaved as {OUT / name}.md")
