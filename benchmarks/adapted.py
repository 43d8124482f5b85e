"""The default model's speed and size, going on learning, and a teacher. Name the parts to run."""

import argparse
import logging
import time
from functools import partial
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.corpora import load_task
from benchmarks.peers import fit_seconds
from benchmarks.pretrained import MINILM, minilm_rows
from benchmarks.runs import OUT, publish
from benchmarks.targets import judge, table
from benchmarks.tune_peers import tuned
from docvecs import DocVectorizer
from docvecs.metrics.five_shot import FiveShot
from docvecs.metrics.v_measure import VMeasure

SEEDS = 0, 1, 2
FIRST_GROUPS = 15
POSTS = {"adapted": None, "WordLlama": 2_000, "MiniLM": 300}  # a sample for the slow ones


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def fit(options):
    task = load_task("20ng", "data.max_words=null")
    texts = task.texts(task.fitted)
    DocVectorizer().fit(texts[:20])  # for its imports
    _, ours = timed(lambda: DocVectorizer().fit(texts))
    gensim = fit_seconds(tuned("pv_dbow", task.corpus), task)
    figures = table(["20ng", "adapted", "gensim's PV-DBOW"], [["fit, s", f"{ours:.1f}", f"{gensim:.1f}"]])
    return figures, [("fit / gensim's", ours / gensim, "<=", 0.5)]


def speed(options):
    import wordllama

    task = load_task("20ng", "data.max_words=null")
    texts, posts = task.texts(task.fitted), task.texts(np.random.default_rng(0).permutation(task.queries))
    fitted = DocVectorizer().fit(texts)
    with TemporaryDirectory() as folder:
        fitted.save(Path(folder, "model"))
        megabytes = sum(path.stat().st_size for path in Path(folder, "model").iterdir()) / 1e6

    llama = wordllama.WordLlama.load(cache_dir=Path(wordllama.__file__).parent, disable_download=True)
    ways = {
        "adapted": [fitted.transform],
        "WordLlama": [partial(llama.embed, batch_size=size) for size in (1, 8)],  # a batch is padded to its longest
        "MiniLM": [MINILM.encode],
    }
    rates = {}
    for name, encoders in ways.items():
        some, repeats = posts[: POSTS[name]], 1 if POSTS[name] else 7
        encoders[0](texts[:20])
        times = [median(timed(partial(encode, some))[1] for _ in range(repeats)) for encode in encoders]
        rates[name] = len(some) / min(times)
    rows = [["MB", f"{megabytes:.0f}", ""]]
    rows += [["posts a second", f"{rates['adapted']:,.0f}", f"{name}: {rates[name]:,.0f}"] for name in [*ways][1:]]
    return table(["20ng", "adapted", "peer"], rows), [
        ("times as fast as MiniLM", rates["adapted"] / rates["MiniLM"], ">=", 1000),
        ("times as fast as WordLlama", rates["adapted"] / rates["WordLlama"], ">=", 10),
        ("MB", megabytes, "<=", 50),
    ]


def going_on(options):
    task = load_task("20ng", "data.max_words=null")
    gallery, queries = task.texts(task.gallery), task.texts(task.queries)
    is_first = task.corpus.labels.take(task.gallery).ids < FIRST_GROUPS
    first, rest = task.texts(task.gallery[is_first]), task.texts(task.gallery[~is_first])

    def score(vectorizer):
        return task.scores(vectorizer.transform(gallery), vectorizer.transform(queries))["map"]

    def trial(seed):
        vectorizer = DocVectorizer(seed=seed).fit(first)
        before, earlier = score(vectorizer), vectorizer.transform(first)
        cosines = np.vecdot(earlier, vectorizer.partial_fit(rest).transform(first))[earlier.any(1)]
        return before, score(vectorizer), score(DocVectorizer(seed=seed).fit(gallery)), cosines.mean()

    _, after, anew, cosine = means = np.mean([*map(trial, SEEDS)], 0)
    titles = ["MAP after 15 groups", "after going on with 5", "of one fit on all 20", "old vectors' cosine"]
    targets = [("MAP after going on", after, ">=", anew - 0.03), ("cosine with the earlier self", cosine, ">=", 0.95)]
    return table(titles, [[f"{figure:.3f}" for figure in means]]), targets


def teacher(options):
    folder = options.banking77
    files = ["files", f"data.path='{folder}/train.jsonl'", f"data.test_path='{folder}/test.jsonl'"]
    task = load_task(*files if folder else ["banking77"])
    splits = [task.texts(rows) for rows in (task.gallery, task.queries)]
    known, asked = (task.corpus.labels.take(rows) for rows in (task.gallery, task.queries))

    def scores(gallery, queries):
        five_shot, v_measure = FiveShot(gallery, known), VMeasure()
        five_shot.update(queries, asked)
        v_measure.update(torch.tensor(queries), torch.tensor(asked.ids))
        figures = task.scores(gallery, queries) | five_shot.compute() | {"v_measure": v_measure.compute()}
        return {key: float(figures[key]) for key in ("map", "precision_at_10", "five_shot", "v_measure")}

    def trial(seed):
        fitted, seconds = timed(lambda: DocVectorizer(seed=seed, teacher=MINILM.source).fit(splits[0]))
        return scores(*map(fitted.transform, splits)) | {"fit": seconds}

    trials = [*map(trial, SEEDS)]
    ours = {key: fmean(each[key] for each in trials) for key in trials[0]}
    theirs = scores(*(np.array(minilm_rows(texts, options.minilm)["vector"]) for texts in splits))
    rows = [[key, f"{ours[key]:.3f}", f"{theirs[key]:.3f}"] for key in theirs]
    targets = [(key, ours[key], ">=", theirs[key] - 0.01) for key in ("map", "five_shot", "v_measure")]
    return table(["banking77", "with the teacher", "MiniLM"], rows), [*targets, ("fit, s", ours["fit"], "<=", 60)]


def main():
    parts = {part.__name__: part for part in (fit, speed, going_on, teacher)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--banking77", type=Path, help="a folder with train.jsonl and test.jsonl, for no download")
    parser.add_argument("--minilm", type=Path, default=OUT / "tasks/minilm", help="where MiniLM's vectors are kept")
    options = parser.parse_args()
    logging.disable(logging.INFO)  # importing wordllama turns on every library's messages
    tables, targets = zip(*(parts[name](options) for name in options.parts), strict=True)
    publish("_".join(["adapted", *options.parts]), *tables)
    judge([target for some in targets for target in some])


if __name__ == "__main__":
    main()
