"""Themes: their agreement with labels and their time, beside BERTopic; and the command and its page at RCV1's size.

python -m benchmarks.themes ../shared/tasks --bertopic banking77    # needs: pip install bertopic
python -m benchmarks.themes --documents 804414
"""

import argparse
import sys
import time
import warnings
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_mutual_info_score

import docvecs
from benchmarks.comparing import seconds
from benchmarks.pretrained import MINILM
from benchmarks.runs import COMMAND, OUT, publish, remembered, run_process
from benchmarks.synthetic import days
from benchmarks.targets import judge, table
from docvecs.config.composing import build, compose, plain
from docvecs.disk.atomic import atomic
from docvecs.runs.folder import RunFolder
from tests.browser import NO_CHROMIUM, chromium, find_chromium, on_map, opened, painted

FIVE = ["banking77", "stackoverflow", "searchsnippets", "agnews", "20ng"]
SPEED_UPS = {"banking77": 2, "20ng": 10}


def training_split(root, name):
    if (path := root / "labelled" / name / "train.jsonl").exists():
        return pl.read_ndjson(path).select("text", "label").to_dict(as_series=False).values()
    corpus = build(plain(compose([f"data={name}"])), "data")
    with TemporaryDirectory() as scratch:
        corpus.open(Path(scratch))
        documents = corpus.table().filter(pl.col("split") == "train").collect()
    return documents["text"].to_list(), documents["labels"].list.first().to_list()


def ours(texts, labels):
    vectorizer, started = docvecs.DocVectorizer(), time.perf_counter()
    themes = docvecs.find_themes(vectorizer.fit(texts), texts)
    figures = {"seconds": time.perf_counter() - started, "themes": themes}
    levels = {"labels": themes, "broad": themes.broad, "fine": themes.fine}
    return figures | {key: adjusted_mutual_info_score(labels, level.labels) for key, level in levels.items()}


def bertopic(texts, labels):
    """Its defaults, timed without its imports; and the score once its outliers are assigned, which is higher."""
    import sentence_transformers  # noqa: F401
    from bertopic import BERTopic

    model, started = BERTopic(), time.perf_counter()
    topics, _ = model.fit_transform(texts)
    figures = {"seconds": time.perf_counter() - started, "themes": max(topics) + 1}
    return figures | {"labels": adjusted_mutual_info_score(labels, model.reduce_outliers(texts, topics))}


def encoding_seconds(texts, size=500):
    """MiniLM's, from a sample. BERTopic starts with this step, so it is a lower bound on its time."""
    sample = [texts[row] for row in np.random.default_rng(0).permutation(len(texts))[:size]]
    MINILM.encode(sample[:1])
    return seconds(lambda: MINILM.encode(sample)) * len(texts) / len(sample)


def on_tasks(root, names, with_bertopic, with_bound):
    rows, targets, scores = [], [], {}
    for name in names:
        texts, labels = training_split(root, name)
        figures = ours(texts, labels)
        themes, scores[name] = figures["themes"], figures["labels"]
        print(name, "|", " | ".join(theme.name for theme in themes.themes), flush=True)
        levels = [f"{figures[key]:.3f} ({len(getattr(themes, key).themes)})" for key in ("broad", "fine")]
        row, peer = [name, f"{scores[name]:.3f}", *levels, f"{figures['seconds']:.1f}", "", ""], None
        if name in with_bertopic:
            peer = remembered(f"bertopic-{name}", lambda: bertopic(texts, labels))  # noqa: B023
            row[-2:] = f"{peer['labels']:.3f} ({peer['themes']})", f"{peer['seconds']:.0f}"
            targets.append((f"{name}: against BERTopic's", scores[name], ">=", peer["labels"] - 0.02))
        elif name in with_bound:
            peer = {"seconds": remembered(f"minilm-seconds-{name}", lambda: encoding_seconds(texts))}  # noqa: B023
            row[-1] = f"over {peer['seconds']:.0f}"
        if peer and name in SPEED_UPS:
            targets.append((f"{name}: times as fast", peer["seconds"] / figures["seconds"], ">=", SPEED_UPS[name]))
        rows.append(row)
    header = ["task", "AMI", "broad (themes)", "fine (themes)", "s, with the fit", "BERTopic's AMI (themes)", "its s"]
    publish("themes", table(header, rows))
    if set(FIVE) <= scores.keys():
        targets.append(("mean AMI on the five tasks", fmean(scores[name] for name in FIVE), ">=", 0.6))
    return targets


def synthetic_run(size):
    """All that the command reads of a run. The model is fitted on the first days alone, to save time."""
    run = RunFolder(OUT / f"themes-{size}")
    if not run.documents.exists():
        run.path.mkdir(parents=True, exist_ok=True)
        run.write("config.yaml", {"data": {"name": "synthetic"}})
        model = docvecs.DocVectorizer().fit(pl.concat(islice(days(size), 3))["text"])
        with TemporaryDirectory(dir=run.path) as scratch, atomic(run.documents) as draft:
            for number, day in enumerate(days(size)):
                more = {
                    "id": pl.col("id").cast(pl.String),
                    "split": pl.lit("train"),
                    "vector": model.transform(day["text"]),
                }
                day.with_columns(**more).write_ipc(f"{scratch}/{number:06}.arrow")
            pl.scan_ipc(f"{scratch}/*.arrow").sink_parquet(draft, compression="lz4", row_group_size=10_000)
    return run.path


def page_seconds(path):
    with chromium() as browser:
        started = time.perf_counter()
        with opened(browser, path) as page:
            painted(page)
            figures, place = {"opening": time.perf_counter() - started}, on_map(page, 0, "map")
            actions = {
                "a click on a point": lambda: page.mouse.click(*place),
                "a click on a theme": lambda: page.dispatch_event("#broad-0", "click"),
                "a click on Show all": lambda: page.dispatch_event("#clear", "click"),
                "a search": lambda: page.fill("#query", page.evaluate("broad[0].words[0]")),
            }
            return figures | {what: seconds(lambda act=act: (act(), painted(page))) for what, act in actions.items()}


def at_scale(size):
    if not find_chromium():
        sys.exit(NO_CHROMIUM)
    folder = synthetic_run(size)
    outputs = [folder.with_suffix(".csv"), folder.with_suffix(".html")]
    whole, peak = run_process(*COMMAND, "themes", folder, "-o", outputs[0], "-o", outputs[1])
    print(f"{size:,} documents; the page has {outputs[1].stat().st_size / 1e6:.0f} MB")
    targets = [("themes, a table and a page: s", whole, "<=", 300), ("peak GB", peak, "<=", 3)]
    for what, figure in page_seconds(outputs[1]).items():
        targets.append((f"page, {what}: s", figure, "<=", 3 if what == "opening" else 0.2))
    return targets


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, nargs="?", help="the folder that has labelled/")
    parser.add_argument("--tasks", nargs="+", default=FIVE, help="of that folder, or built-in corpora")
    parser.add_argument("--bertopic", nargs="+", default=[], metavar="TASK", help="run BERTopic on these")
    parser.add_argument("--bound", nargs="+", default=[], metavar="TASK", help="time only its encoder, on a sample")
    parser.add_argument("--documents", type=int, help="time the command and the page on a synthetic corpus")
    options = parser.parse_args()
    if not options.root and not options.documents:
        parser.error("give the tasks' folder, or --documents")
    warnings.simplefilter("ignore", docvecs.NoKnownWordsWarning)
    targets = on_tasks(options.root, options.tasks, options.bertopic, options.bound) if options.root else []
    judge(targets + (at_scale(options.documents) if options.documents else []))


if __name__ == "__main__":
    main()
