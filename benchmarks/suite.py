"""Every model, evaluation, reader and command on a small and a large synthetic input, beside a peer.

Each is timed in Python, and as whole processes through the script and the command. It needs Linux.
"""

import argparse
import os
import re
import sys
import time
import warnings
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl
import tomotopy
import torch
from sklearn import metrics as sk
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import normalize

import docvecs
from benchmarks.corpora import load_task
from benchmarks.counterparts import COUNTERPARTS
from benchmarks.peers import Ours
from benchmarks.runs import COMMAND, SCRIPT, publish, run_process
from benchmarks.synthetic import days
from benchmarks.targets import judge, table
from benchmarks.tune_peers import tuned
from docvecs.config.composing import build, compose, plain
from docvecs.encoders.linear import linear
from docvecs.files.reading import open_documents
from docvecs.metrics.clusters import Clusters
from docvecs.metrics.probe import Probe
from docvecs.metrics.reciprocal_rank import ReciprocalRank
from docvecs.metrics.retrieval import Retrieval
from docvecs.models.outside import models_that_learn

MAX_WORDS = 5_000
ENCODED = 1_000  # documents
SHORT_WORK = 1.5  # seconds
SCRIPTS = {"train": SCRIPT, "evaluate": [sys.executable, SCRIPT[1].with_name("evaluate.py")]}
# For the losses that end in a softmax over the vocabulary: its rows for each document, times its width in `dim`s.
SOFTMAX_SIZES = {"mldv": 1, "nvdm": 1, "deep_docnade": 1, "savae": 2 * 2}
PEER_COMMAND = """
import sys, joblib, pandas
from sklearn import decomposition, feature_extraction, pipeline
texts = pandas.read_csv(sys.argv[1])["text"]
if sys.argv[2] == "train":
    steps = feature_extraction.text.TfidfVectorizer(max_features=5000), decomposition.TruncatedSVD(50)
    joblib.dump(pipeline.make_pipeline(*steps).fit(texts), sys.argv[3])
else:
    pandas.DataFrame(joblib.load(sys.argv[3]).transform(texts)).to_numpy().tofile(sys.argv[3] + ".out")
"""


def resident(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e9


def cost(work):
    """Seconds, and the growth of the resident set in GB. Short work gets the median of three times."""

    def seconds():
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, first = resident("VmRSS"), seconds()
    growth = max(resident("VmHWM") - before, 0)
    return (np.median([first, seconds(), seconds()]) if first < SHORT_WORK else first), growth


@dataclass
class Timing:
    job: str
    ours: tuple[float, float] | None = None  # in Python
    peer: str = ""
    theirs: float | None = None
    processes: tuple[tuple[float, float], ...] = ()  # the script's, if there is one, and the command's
    note: str = ""

    def cells(self):
        seconds, growth = self.ours or self.processes[-1]
        peaks = [f"{max(peak for _, peak in self.processes):.2f}"] if self.processes else []
        return [
            format(seconds, ".2g" if seconds < 10 else ".0f") if self.ours else "",
            f"{self.theirs / seconds:.1f}×" if self.theirs else "",
            " / ".join(f"{taken:.1f}" for taken, _ in self.processes),
            " / ".join([f"+{growth:.2f}"] * bool(self.ours) + peaks),
        ]


def built(name):
    return build(plain(compose([f"model={name}"])), "model")


def matmul_rate():
    square = torch.ones(2048, 2048)
    return 2 * 2048**3 / cost(partial(linear, square, square))[0]


class Jobs:
    """Each public method yields `Timing`s."""

    def __init__(self, n_documents, folder, model_names):
        self.folder, self.csv, self.model_names = folder, folder / "documents.csv", model_names
        self.frame = pl.concat(days(n_documents, seed=1)).select("text", label=pl.col("labels").list.last())
        self.frame.write_csv(self.csv)
        self.data = ["data=files", f"data.path={self.csv}", f"data.max_words={MAX_WORDS}"]
        self.corpus, self.texts = load_task("files", *self.data[1:]).corpus, self.frame["text"].to_list()
        self.frame.head(ENCODED).write_csv(folder / "new.csv")
        self.outs = (folder / f"out{number}" for number in count())

    def _trained(self, *options):
        out = next(self.outs)
        run_process(*COMMAND, "train", *self.data, *options, "logger=none", "callbacks=none", f"out={out}")
        return out

    @cached_property
    def _lsi_run(self):
        return self._trained("model=lsi")

    def _both_ways(self, name, *options):
        """The costs through the script and through the command, and the folder that the command wrote."""
        line, scripts_out, out = [*options, "logger=none"], next(self.outs), next(self.outs)
        script = run_process(*SCRIPTS[name], *line, f"out={scripts_out}")
        return (script, run_process(*COMMAND, name, *line, f"out={out}")), out

    def _encoding(self, run, path):
        return (run_process(*COMMAND, "encode", run, path, "-o", self.folder / "vectors.npy"),)

    def _fit_and_encode(self, peer):
        return cost(partial(peer.fit, self.texts)), cost(partial(peer.encode, self.texts[:ENCODED]))

    def models(self):
        """A model that gensim lacks stands beside its PV-DBOW, which users would take for the same job."""
        counterparts, rate = {name: COUNTERPARTS.get(name, "pv_dbow") for name in self.model_names}, matmul_rate()
        peers = {name: self._fit_and_encode(tuned(name, self.corpus)) for name in set(counterparts.values())}
        for name, peer in counterparts.items():
            fit, encode = self._fit_and_encode(Ours(self.corpus, model=name))
            note = ""
            if name in SOFTMAX_SIZES:
                (model := built(name)).prepare(self.corpus.training_set(False))
                seen = model.total_steps / model.steps_per_epoch * model.n_rows
                operations = 6 * seen * SOFTMAX_SIZES[name] * model.dim * model.n_words
                note = f"{operations / fit[0] / rate:.0%} of {rate / 1e9:.0f} GFLOP/s"
            training, run = self._both_ways("train", *self.data, f"model={name}", "callbacks=none")
            encoding = self._encoding(run, self.folder / "new.csv")
            yield Timing(f"fit {name}", fit, f"gensim {peer}", peers[peer][0][0], training, note)
            yield Timing(f"encode {name}", encode, f"gensim {peer}", peers[peer][1][0], encoding)

    def wrapped(self):
        """From token ids, beside the library's own call with the same settings."""
        documents, n_words = self.corpus.documents, len(self.corpus.vocabulary)
        counts, lda, iterations = documents.counts.matrix(n_words), built("lda"), built("lsi").iterations
        words = [list(map(str, ids)) for ids in np.split(documents.tokens.ids, documents.tokens.offsets[1:-1])]

        def sample():
            sampler = tomotopy.LDAModel(k=lda.dim, alpha=50 / lda.dim, eta=lda.beta)
            sampler.optim_interval = 0
            for each in words:
                sampler.add_doc(each)
            sampler.train(lda.iterations, torch.get_num_threads())

        def decompose():
            TruncatedSVD(50, n_iter=iterations).fit(TfidfTransformer(sublinear_tf=True).fit_transform(counts))

        for name, library, bare in [("lsi", "scikit-learn", decompose), ("lda", "tomotopy", sample)]:
            ours = cost(partial(built(name).prepare, self.corpus.training_set(False)))
            yield Timing(f"wrapped {name}", ours, library, cost(bare)[0])

    def evaluations(self):
        (model := built("lsi")).prepare(self.corpus.training_set(False))
        units, labels = normalize(model.frozen_encoder().encode(self.corpus.documents)), self.corpus.labels
        vectors, classes, some = torch.from_numpy(units), labels.ids, np.arange(len(units) // 10)

        def compute(metric, *arguments):
            metric.update(*arguments)
            metric.compute()

        pairs = {
            "retrieval": (
                lambda: compute(Retrieval(vectors, labels), vectors[some], labels.take(some)),
                lambda: [sk.average_precision_score(classes == classes[at], units @ units[at]) for at in some],
            ),
            "clusters": (
                lambda: compute(Clusters(), vectors, labels),
                lambda: (sk.davies_bouldin_score(units, classes), sk.silhouette_score(units, classes, metric="cosine")),
            ),
            "probe": (
                lambda: Probe(vectors, labels),
                lambda: LogisticRegressionCV(Cs=5, cv=3, max_iter=200).fit(units[common], classes[common]),
            ),
            "halves": (
                lambda: compute(ReciprocalRank(), vectors[some], vectors),
                lambda: sk.label_ranking_average_precision_score(np.eye(len(some), len(units)), units[some] @ units.T),
            ),
        }
        common = np.bincount(classes)[classes] >= 3

        def alone(name, run):
            others = [f"callbacks.{other}=null" for other in compose([]).callbacks if other != name]
            return self._both_ways("evaluate", f"run={run}", *others)[0]

        for name, (ours, theirs) in pairs.items():
            yield Timing(f"evaluate {name}", cost(ours), "scikit-learn", cost(theirs)[0], alone(name, self._lsi_run))
        (savae := built("savae")).prepare(self.corpus.training_set(False))
        run = self._trained("model=savae", "model.epochs=1")
        ours = cost(partial(savae.score, self.corpus.documents.take(some)))
        yield Timing("evaluate perplexity", ours, processes=alone("perplexity", run))

    def readers(self):
        frame, place = self.frame, self.folder
        formats = {
            "csv": (frame.write_csv, pd.read_csv),
            "tsv": (partial(frame.write_csv, separator="\t"), pd.read_table),
            "csv.gz": (partial(frame.write_csv, compression="gzip"), pd.read_csv),
            "json": (frame.write_json, pd.read_json),
            "jsonl": (frame.write_ndjson, partial(pd.read_json, lines=True)),
            "parquet": (frame.write_parquet, pl.read_parquet),
            "xlsx": (frame.write_excel, pl.read_excel),
            "txt": (lambda path: path.write_text("\n".join(self.texts)), lambda path: path.read_text().splitlines()),
            "folder": (
                lambda path: [path.mkdir(), *((path / f"{n}.txt").write_text(t) for n, t in enumerate(self.texts))],
                lambda path: [file.read_text() for file in sorted(path.iterdir())],
            ),
        }
        for suffix, (write, read) in formats.items():
            write(path := place / f"input.{suffix}")
            ours = cost(lambda path=path: [len(part) for part in open_documents(path).frames()])
            library = getattr(read, "func", read).__module__.partition(".")[0].replace("__main__", "Python")
            yield Timing(
                f"read {suffix}", ours, library, cost(partial(read, path))[0], self._encoding(self._lsi_run, path)
            )

    def commands(self):
        """Whole processes, with their imports. The peer is a script that does the job with tf-idf and an SVD."""
        train, encode = (
            run_process(sys.executable, "-c", PEER_COMMAND, self.csv, job, self.folder / "lsa")[0]
            for job in ("train", "encode")
        )
        training, run = self._both_ways("train", *self.data, "callbacks=none")
        yield Timing("docvecs train", None, "scikit-learn", train, training)
        yield Timing("docvecs encode", None, "scikit-learn", encode, self._encoding(run, self.csv))
        for name, arguments, peer in [
            ("search", [self.texts[0][:60]], encode),
            ("words", [self.corpus.vocabulary.words[0]], None),
            ("compare", ["-o", self.folder / "report.html"], None),
        ]:
            spent = run_process(*COMMAND, name, run, *arguments)
            yield Timing(f"docvecs {name}", None, "scikit-learn" * bool(peer), peer, (spent,))
        yield Timing("docvecs.load", cost(partial(docvecs.load, run)))


def main():
    parts = ["models", "wrapped", "evaluations", "readers", "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--models", nargs="+", choices=models_that_learn(), default=models_that_learn())
    parser.add_argument("--sizes", nargs="+", type=int, default=[500, 5_000], help="numbers of documents")
    options = parser.parse_args()
    warnings.simplefilter("ignore", FutureWarning)  # the peers'
    tables, targets = [], []
    for size in options.sizes:
        with TemporaryDirectory() as folder:
            os.environ["DOCVECS_CACHE"] = folder
            jobs, rows = Jobs(size, Path(folder), options.models), []
            for each in (timing for part in options.only for timing in getattr(jobs, part)()):
                rows.append([f"{each.job} ({each.note})" if each.note else each.job, each.peer, *each.cells()])
                print(size, *rows[-1], flush=True)
                if each.job.startswith("wrapped"):
                    targets.append((f"{size:,}: {each.job} / {each.peer}", each.ours[0] / each.theirs, "<=", 1.2))
        header = [f"{size:,} documents", "peer", "Python, s", "speed / peer's", "script / command, s", "GB"]
        tables.append(table(header, rows))
    publish("suite", *tables)
    judge(targets)


if __name__ == "__main__":
    main()
