"""How long `docvecs compare` takes on 200 runs, and how quickly its page answers.

Two short runs are trained. The rest are copies of them with other settings and perturbed scores.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.targets import judge, table
from docvecs.config.composing import compose, plain
from docvecs.models.outside import models_that_learn
from docvecs.runs.folder import RunFolder
from docvecs.training.train import train
from tests.browser import NO_CHROMIUM, chromium, find_chromium, hover, on_map, opened, painted, sort_by


def copies(originals, folder, count, models, seeds):
    rng = np.random.default_rng(0)
    for number in range(count):
        setting, seed = divmod(number, seeds)
        original = originals[setting % len(models) % len(originals)]
        run = RunFolder(folder / str(number))
        shutil.copytree(original.path, run.path, ignore=shutil.ignore_patterns("model", "*.safetensors"))
        config = run.read("config.yaml")
        config["model"] |= {"name": models[setting % len(models)], "lr": 1e-4 * 1.03**setting, "seed": seed}
        run.write("config.yaml", config)
        factor = np.random.default_rng(setting).uniform(0.7, 1) + rng.normal(0, 0.005)
        metrics = run.read("metrics.json")
        scores = [key for key in metrics if not key.startswith("data/")]
        run.write("metrics.json", metrics | {key: metrics[key] * factor for key in scores})
        for name in ("test/curve", "test/map_by_document", "test/accuracy_by_document"):
            run.write_table(name, run.read_table(name).with_columns(pl.nth(1) * factor))


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def measure(folder, browser):
    path = folder.with_suffix(".html")
    command = [Path(sys.executable).with_name("docvecs"), "compare", folder, "-o", path]
    figures = {"command": seconds(lambda: subprocess.run(command, check=True, capture_output=True))}
    started = time.perf_counter()
    with opened(browser, path) as page:
        painted(page)
        figures["opening"] = time.perf_counter() - started
        figures["every setting"] = seconds(lambda: (page.check("#every"), painted(page)))
        figures["sorting"] = seconds(lambda: (sort_by(page, "test MAP"), painted(page)))
        figures["hovering"] = seconds(lambda: hover(page, on_map(page, 0)))
    return figures, path.stat().st_size / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--data", default="r8")
    options = parser.parse_args()
    if not find_chromium():
        sys.exit(NO_CHROMIUM)
    sweeps = {"grid": (models_that_learn(), 4), "search": (["savae"], 1)}
    bounds = {"command": 10, "opening": 3, "every setting": 1, "sorting": 0.5, "hovering": 0.5}
    shared = [f"data={options.data}", "model.epochs=2", "logger=none", "callbacks.perplexity=null"]
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        originals = [
            train(plain(compose([*shared, f"model={model}"])) | {"out": f"{scratch}/{model}"})[0]
            for model in ("savae", "mldv")
        ]
        rows, targets = [], []
        for name, (models, seeds) in sweeps.items():
            copies(originals, Path(scratch, name), options.runs, models, seeds)
            figures, size = measure(Path(scratch, name), browser)
            rows.append([name, len(models), seeds, f"{size:.1f}", *(f"{each:.2f}" for each in figures.values())])
            targets += [(f"{name}: {what}, s", figures[what], "<=", bound) for what, bound in bounds.items()]
    print(f"{options.runs} runs on {options.data}\n")
    print(table(["sweep", "models", "seeds", "page, MB", *(f"{what}, s" for what in bounds)], rows))
    judge(targets)


if __name__ == "__main__":
    main()
