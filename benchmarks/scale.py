"""From files to metrics on the synthetic corpus, at a tenth of RCV1's size and at the whole of it."""

import argparse
from tempfile import TemporaryDirectory

from benchmarks.runs import SCRIPT, metrics_of, publish, run_process
from benchmarks.synthetic import RCV1_DOCUMENTS, rcv1_folder
from benchmarks.targets import judge, table
from docvecs.runs.folder import RunFolder

RUNS = {
    "default": [],  # first, so that it reads and tokenises
    "savae, one epoch": ["model=savae", "model.epochs=1", "callbacks=none"],
    "lsi": ["model=lsi", *(f"callbacks.{name}=null" for name in ("clusters", "probe", "halves"))],
}
COLUMNS = {f"{step}, s": (f"time/{step}", ".1f") for step in ("prepare", "fit", "epoch", "encode", "evaluate")} | {
    "whole, s": ("seconds", ".0f"),
    "peak, GB": ("peak", ".2f"),
    "test MAP": ("test/map", ".3f"),
}


def measure(n_documents, names=RUNS):
    with TemporaryDirectory() as folder:
        places = {"DOCVECS_DATA": str(rcv1_folder(n_documents)), "DOCVECS_CACHE": folder}
        corpus = ["data=rcv1", "data.name=synthetic", f"data.test_size={10_000 * n_documents // RCV1_DOCUMENTS}"]
        for number, (name, options) in enumerate((name, RUNS[name]) for name in names):
            seconds, peak = run_process(*SCRIPT, *corpus, *options, f"out={folder}/{number}", **places)
            figures = metrics_of(f"{folder}/{number}") | {"seconds": seconds, "peak": peak}
            if (history := RunFolder.open(f"{folder}/{number}").read_table("history")) is not None:
                figures["time/epoch"] = figures["time/fit"] / history["epoch"][-1]
            print(n_documents, name, figures, flush=True)
            yield name, figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=RCV1_DOCUMENTS)
    parser.add_argument("--default-only", action="store_true", help="the default model alone, at the full size")
    size, alone = (options := parser.parse_args()).documents, options.default_only
    small, large = ({}, dict(measure(size, ["default"]))) if alone else (dict(measure(size // 10)), dict(measure(size)))
    rows = [
        [f"{n:,}", name, *(f"{each[key]:{form}}" if key in each else "" for key, form in COLUMNS.values())]
        for n, measured in [(size // 10, small), (size, large)]
        for name, each in measured.items()
    ]
    publish("scale", table(["synthetic documents", "model", *COLUMNS], rows))
    default, savae, lsi = RUNS
    limits = [
        ("default: minutes", large[default]["seconds"] / 60, "<=", 10),
        ("default: peak GB", large[default]["peak"], "<=", 3),
    ]
    if alone:
        judge(limits)
    growth = [(default, "prepare"), (default, "epoch"), (default, "encode"), (savae, "epoch"), (savae, "encode")]
    judge(
        [
            *limits,
            ("default: MAP against LSA's", large[default]["test/map"], ">=", large[lsi]["test/map"]),
            ("savae: minutes an epoch", large[savae]["time/epoch"] / 60, "<=", 5),
            ("savae: peak GB", large[savae]["peak"], "<=", 3),
            *((f"{n}: growth of {s}", large[n][f"time/{s}"] / small[n][f"time/{s}"], "<=", 11) for n, s in growth),
        ]
    )


if __name__ == "__main__":
    main()
