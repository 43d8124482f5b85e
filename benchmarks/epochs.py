"""An epoch of each softmax model beside an earlier release's, with equal settings, and beside its dense products."""

import argparse
import time

import torch

from benchmarks.corpora import load_task
from benchmarks.previous import both_releases
from benchmarks.runs import publish
from benchmarks.targets import judge, table
from docvecs.encoders.linear import linear

VAE = "experiment=savae_paper/20ng data.metadata=true model.lr=0.001"
SAVAE, MLP = f"{VAE} model.positions=16", 500 * 500 + 2 * 500 * 50
# The corpus, the options, the epochs of a timed fit, and the multiplications of one document's forward pass.
CASES = {
    "savae, batches of 64": ("20ng", f"{SAVAE} model.batch_size=64", 2, MLP + 17 * 50 * 2_000),
    "savae, batches of 256": ("20ng", f"{SAVAE} model.batch_size=256", 2, MLP + 17 * 50 * 2_000),
    "nvdm, batches of 64": ("20ng", f"{VAE} model=nvdm model.batch_size=64", 6, MLP + 50 * 2_000),
    "mldv": ("r8", "experiment=mldv_paper/r8", 8, 50 * 14_477),
    "deep_docnade": ("20ng", "model=deep_docnade data=20ng", 8, 256 * 50 + 50 * 2_000),
}


def multiplications_a_second(size=1_500):
    """In a large square product, which is this machine's best."""
    square, times = torch.randn(size, size), []
    for _ in range(10):
        started = time.perf_counter()
        linear(square, square)
        times.append(time.perf_counter() - started)
    return size**3 / min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="of an environment with the earlier release")
    parser.add_argument("--repeats", type=int, default=4, help="the shortest fit counts")
    options = parser.parse_args()
    rate, rows, targets = multiplications_a_second(), [], []
    with both_releases(options.python) as by_turns:
        for name, (corpus, settings, epochs, forward) in CASES.items():
            sides = by_turns(f"{settings} model.epochs={epochs} test=false", options.repeats)
            then, now = (min(metrics["time/fit"] for metrics, _ in side) / epochs for side in sides)
            products = 3 * forward * len(load_task(corpus).fitted) / rate  # the backward pass has twice as many
            rows.append([name, corpus, f"{now:.2f} / {then:.2f} = {now / then:.2f}", f"{products / then:.2f}"])
            print(*rows[-1], flush=True)
            targets += [(f"{name}: an epoch, now / then", now / then, "<=", 0.5)] * (name != "deep_docnade")
    figures = table(["model", "corpus", "an epoch, s: now / then", "the dense products alone / then"], rows)
    machine = f"Threads: {torch.get_num_threads()}. Instructions: {torch.backends.cpu.get_cpu_capability()}."
    publish("epochs", figures, f"{machine} At best {2 * rate / 1e9:.0f} GFLOP/s.")
    judge(targets)


if __name__ == "__main__":
    main()
