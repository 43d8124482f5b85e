"""The 18-job sweep of docs/sweeps.md, with the default logger: what a job costs beyond fitting and evaluating."""

import sys
from pathlib import Path

from benchmarks.runs import SCRIPT, metrics_of, run_process
from benchmarks.targets import judge

SWEEP = ["-m", "model=savae,nvdm,mldv", "model.dim=50,200", "seed=0,1,2", "data=r8"]


def main():
    if len(sys.argv) < 2 or (out := Path(sys.argv[1])).exists():
        sys.exit("Name a new folder for the sweep, and then any further options for it.")
    seconds, _ = run_process(*SCRIPT, *SWEEP, *sys.argv[2:], f"out={out}")
    jobs = [metrics_of(path.parent) for path in out.glob("*/metrics.json")]
    work = sum(job[f"time/{step}"] for job in jobs for step in ("fit", "encode", "evaluate"))
    print(f"{seconds:.0f} seconds in all, {work:.0f} of them fitting and evaluating")
    judge([("jobs", len(jobs), ">=", 18), ("overhead a job, with imports, s", (seconds - work) / len(jobs), "<=", 1)])


if __name__ == "__main__":
    main()
