"""Training and scoring where a column of tags has very many values. Arguments go to train.py."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.runs import SCRIPT, metrics_of, run_process
from benchmarks.targets import judge, table

CASES = [(20_000, 11_000), (400_000, 200_000)]  # rows, distinct labels
TOPICS, WORDS = 300, 8


def write_tagged(path, n_rows, n_labels):
    """Every label occurs, and the rows left over share the first few, as tags do."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.append(np.arange(n_labels), rng.integers(TOPICS, size=n_rows - n_labels)))
    words = pl.DataFrame((labels % TOPICS * 10)[:, None] + rng.integers(60, size=(n_rows, WORDS)))
    text = pl.concat_str((pl.format("word{}", name) for name in words.columns), separator=" ")
    words.select(text=text, Tags=pl.format("tag{}", pl.Series(labels))).write_csv(path)


def main():
    rows, targets = [], []
    for n_rows, n_labels in CASES:
        with TemporaryDirectory() as folder:
            write_tagged(path := Path(folder, "tags.csv"), n_rows, n_labels)
            data = ["data=files", f"data.path={path}", "data.label=Tags", f"out={folder}/run"]
            seconds, gigabytes = run_process(*SCRIPT, *data, *sys.argv[1:])
            metrics = metrics_of(f"{folder}/run")
        scores = ", ".join(key[4:] for key in metrics if key.startswith("val/") and not key.endswith("_std"))
        rows.append([f"{n_rows:,}", f"{n_labels:,}", f"{seconds:.0f}", f"{metrics['time/evaluate']:.0f}", scores])
        targets.append((f"{n_rows:,} rows: peak memory, GB", gigabytes, "<=", 3))
    print(table(["rows", "labels", "seconds", "of them scoring", "scores"], rows))
    judge(targets)


if __name__ == "__main__":
    main()
