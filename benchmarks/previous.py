"""Each model's fit beside an earlier release's, with the same settings and seed, and validation off."""

import argparse
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.runs import metrics_of, publish
from benchmarks.targets import judge, table

MODELS = "contrastive deep_docnade docnade lda lsi mldv nvdm pv_dbow pv_dm replicated_softmax savae skipgram"
ONLY_MAP = "logger=none ++validate_every=0 " + " ".join(
    f"++callbacks.{name}=null" for name in ("clusters", "probe", "halves", "perplexity", "five_shot", "v_measure")
)
# Each release stays in one process, so that the two can take turns without importing again.
WORKER = """
import contextlib, sys
from docvecs.cli import main
for line in sys.stdin:
    with contextlib.redirect_stdout(sys.stderr):
        main(line.split())
    print(flush=True)
"""


def fitted(worker, options, out):
    print("train", ONLY_MAP, options, f"out={out}", file=worker.stdin, flush=True)
    if not worker.stdout.readline():
        sys.exit(f"A fit failed: {options}")
    return metrics_of(out), pl.read_parquet(out / "documents.parquet")["vector"].to_numpy()


@contextmanager
def both_releases(earlier_python):
    """Yields a function that fits with some options in each release by turns, and gives each one's fits."""
    with ExitStack() as stack:
        folder, numbers = Path(stack.enter_context(TemporaryDirectory())), count()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        pythons = Path(earlier_python).absolute(), sys.executable
        workers = [stack.enter_context(subprocess.Popen([each, "-c", WORKER], cwd=folder, **pipes)) for each in pythons]

        def by_turns(options, repeats):
            turns = [[fitted(each, options, folder / str(next(numbers))) for each in workers] for _ in range(repeats)]
            return list(zip(*turns, strict=True))

        yield by_turns


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="of an environment with the earlier release")
    parser.add_argument("--models", nargs="+", default=MODELS.split())
    parser.add_argument("--options", default="data=webkb data.max_words=2000 model.dim=50", help="for train.py")
    parser.add_argument("--repeats", type=int, default=3, help="the shortest fit counts")
    options = parser.parse_args()
    rows, targets = [], []
    with both_releases(options.python) as by_turns:
        for model in options.models:
            sides = by_turns(f"{options.options} model={model}", options.repeats)
            then, now = (min(metrics["time/fit"] for metrics, _ in side) for side in sides)
            (old, old_vectors), (new, new_vectors) = (side[0] for side in sides)
            change = np.abs(new_vectors - old_vectors).max() / np.abs(old_vectors).max()
            maps = f"{new['test/map']:.4f} / {old['test/map']:.4f}"
            rows.append([model, f"{now:.2f} / {then:.2f} = {now / then:.2f}", maps, f"{change:.0e}"])
            print(*rows[-1], flush=True)
            targets.append((f"{model}: time to fit", now / then, "<=", 1.05))
    publish("previous", table(["model", "fit, s: now / then", "MAP", "largest relative change in a vector"], rows))
    judge(targets)


if __name__ == "__main__":
    main()
