"""How fast the default model encodes raw text beside its peers, and how fast the commands answer.

Everything is fitted on 20 Newsgroups' training posts, with the same dimension, and encodes the test posts.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.utils import simple_preprocess
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

import docvecs
from benchmarks.serving import SHORT_TEXTS
from benchmarks.targets import judge, table
from docvecs.data.newsgroups import posts, without_metadata
from docvecs.threads import thread_count

COMMAND = Path(sys.executable).with_name("docvecs")


def seconds(works, repeats):
    """The median time of each piece of work, after a warm-up. They take turns, to share any disturbance."""
    times = {name: [] for name in works}
    for _ in range(repeats + 1):
        for name, work in works.items():
            started = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def process(*command):
    def run():
        done = subprocess.run(command, check=False, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)

    return run


def train_run(texts, folder):
    pl.DataFrame({"text": texts}).write_parquet(source := folder / "posts.parquet")
    options = "data=files", f"data.path={source}", "logger=none", "callbacks=none", f"out={folder / 'run'}"
    process(COMMAND, "train", *options)()
    return folder / "run"


def doc2vec(texts, dim, dm):
    """gensim's defaults, which infer for 10 epochs, and its own tokenizer."""
    tagged = [TaggedDocument(simple_preprocess(text), [row]) for row, text in enumerate(texts)]
    model = Doc2Vec(tagged, dm=dm, vector_size=dim)
    return lambda texts: [model.infer_vector(simple_preprocess(text)) for text in texts]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, help="fit on only this many posts, for a trial")
    parser.add_argument("--test", type=int, help="encode only this many posts, for a trial")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore", docvecs.NoKnownWordsWarning)
    every = pl.DataFrame(posts(), orient="row").sample(fraction=1, shuffle=True, seed=0)
    train, test = (
        [without_metadata(text) for text in every.filter(split=split)["text"][:size]]
        for split, size in (("train", options.train), ("test", options.test))
    )

    with TemporaryDirectory() as folder:
        os.environ["DOCVECS_CACHE"] = folder
        run = train_run(train, Path(folder))
        model = docvecs.load(run)
        commands = {
            "docvecs --help": process(COMMAND, "--help"),
            "docvecs search": process(COMMAND, "search", run, SHORT_TEXTS["ASCII"]),
            "import torch": process(sys.executable, "-c", "import torch"),
        }
        waits = seconds(commands, options.repeats)

    ours, lsi = f"docvecs {model.name}", "scikit-learn tf-idf + SVD"
    encoders = {
        ours: model.encode,
        lsi: make_pipeline(TfidfVectorizer(min_df=2), TruncatedSVD(model.dim)).fit(train).transform,
        "gensim PV-DM": doc2vec(train, model.dim, dm=1),
        "gensim PV-DBOW": doc2vec(train, model.dim, dm=0),
    }
    taken = {}
    for name, encode in encoders.items():
        repeats = 1 if name.startswith("gensim") else options.repeats  # one of its passes takes seconds
        taken |= seconds({name: lambda encode=encode: encode(test)}, repeats)

    print(f"{len(test):,} posts, {model.dim} dimensions, {thread_count()} threads\n")
    print(table(["encoder", "documents a second"], [[name, f"{len(test) / s:,.0f}"] for name, s in taken.items()]))
    print("\n" + table(["command", "seconds"], [[name, f"{wait:.3f}"] for name, wait in waits.items()]))
    judge(
        [
            *(
                (f"times as fast as {name}", taken[name] / taken[ours], ">=", 3 if name == lsi else 100)
                for name in taken
                if name != ours
            ),
            ("docvecs --help (s)", waits["docvecs --help"], "<=", 0.3),
            ("docvecs search / import torch", waits["docvecs search"] / waits["import torch"], "<=", 1.5),
        ]
    )


if __name__ == "__main__":
    main()
