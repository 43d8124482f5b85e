"""Every model, evaluation, reader and command on a small and a large synthetic input, beside a peer.

Memory is the growth of the resident set during the work, or for a command its process's peak. It needs Linux.
"""

import argparse
import os
import re
import sys
import time
import warnings
from functools import partial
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
from benchmarks.runs import COMMAND, SCRIPT, metrics_of, publish, run_process
from benchmarks.synthetic import days
from benchmarks.targets import judge, table
from benchmarks.tune_peers import tuned
from docvecs.config import build, choices, compose, plain
from docvecs.encoders.linear import linear
from docvecs.files.reading import open_documents
from docvecs.metrics.clusters import Clusters
from docvecs.metrics.probe import Probe
from docvecs.metrics.reciprocal_rank import ReciprocalRank
from docvecs.metrics.retrieval import Retrieval

MAX_WORDS = 5_000
ENCODED = 1_000  # documents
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
    """Seconds and GB."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, started = resident("VmRSS"), time.perf_counter()
    work()
    return time.perf_counter() - started, resident("VmHWM") - before


def built(name):
    return build(plain(compose([f"model={name}"])), "model")


def matmul_rate():
    square = torch.ones(2048, 2048)
    return 2 * 2048**3 / min(cost(partial(linear, square, square))[0] for _ in range(5))


class Jobs:
    """Each method yields (job, our cost, the peer's name, the peer's seconds, a note)."""

    def __init__(self, n_documents, folder):
        self.folder, self.csv = folder, folder / "documents.csv"
        self.frame = pl.concat(days(n_documents, seed=1)).select("text", label=pl.col("labels").list.last())
        self.frame.write_csv(self.csv)
        self.data = ["data=files", f"data.path={self.csv}", f"data.max_words={MAX_WORDS}"]
        self.corpus, self.texts = load_task("files", *self.data[1:]).corpus, self.frame["text"].to_list()

    def _fit_and_encode(self, peer):
        return cost(partial(peer.fit, self.texts)), cost(partial(peer.encode, self.texts[:ENCODED]))

    def models(self):
        """A model that gensim lacks stands beside its PV-DBOW, which users would take for the same job."""
        peers = {name: self._fit_and_encode(tuned(name, self.corpus)) for name in set(COUNTERPARTS.values())}
        rate = matmul_rate()
        for name in choices("model"):
            (fit, encode), peer = self._fit_and_encode(Ours(self.corpus, model=name)), COUNTERPARTS.get(name, "pv_dbow")
            note = ""
            if name in SOFTMAX_SIZES:
                (model := built(name)).prepare(self.corpus.documents, len(self.corpus.vocabulary))
                seen = model.total_steps / model.steps_per_epoch * model.n_rows
                operations = 6 * seen * SOFTMAX_SIZES[name] * model.dim * model.n_words
                note = f"{operations / fit[0] / rate:.0%} of {rate / 1e9:.0f} GFLOP/s"
            yield f"fit {name}", fit, f"gensim {peer}", peers[peer][0][0], note
            yield f"encode {name}", encode, f"gensim {peer}", peers[peer][1][0], ""

    def wrapped(self):
        """From token ids, beside the library's own call with the same settings."""
        documents, n_words = self.corpus.documents, len(self.corpus.vocabulary)
        counts, lda = documents.counts.matrix(n_words), built("lda")
        words = [list(map(str, ids)) for ids in np.split(documents.tokens.ids, documents.tokens.offsets[1:-1])]

        def sample():
            sampler = tomotopy.LDAModel(k=lda.dim, alpha=50 / lda.dim, eta=lda.beta)
            sampler.optim_interval = 0
            for each in words:
                sampler.add_doc(each)
            sampler.train(lda.iterations, torch.get_num_threads())

        def decompose():
            TruncatedSVD(50).fit(TfidfTransformer(sublinear_tf=True).fit_transform(counts))

        for name, library, bare in [("lsi", "scikit-learn", decompose), ("lda", "tomotopy", sample)]:
            yield f"wrapped {name}", cost(partial(built(name).prepare, documents, n_words)), library, cost(bare)[0], ""

    def evaluations(self):
        (model := built("lsi")).prepare(self.corpus.documents, len(self.corpus.vocabulary))
        units, labels = normalize(model.encoder.encode(self.corpus.documents)), self.corpus.labels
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
        for name, (ours, theirs) in pairs.items():
            yield f"evaluate {name}", cost(ours), "scikit-learn", cost(theirs)[0], ""
        (savae := built("savae")).prepare(self.corpus.documents, len(self.corpus.vocabulary))
        yield "evaluate perplexity", cost(partial(savae.score, self.corpus.documents.take(some))), "", None, ""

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
            yield f"read {suffix}", ours, library, cost(partial(read, path))[0], ""

    def commands(self):
        """Whole processes, with their imports. The peer is a script that does the job with tf-idf and an SVD."""
        run, quiet = self.folder / "run", ["logger=none", "callbacks=none"]
        train, encode = (
            run_process(sys.executable, "-c", PEER_COMMAND, self.csv, job, self.folder / "lsa")[0]
            for job in ("train", "encode")
        )
        lines = {
            "train.py": ([*SCRIPT, *self.data, *quiet, f"out={self.folder / 'script'}"], train),
            "docvecs train": ([*COMMAND, "train", *self.data, *quiet, f"out={run}"], train),
            "evaluate.py": ([sys.executable, SCRIPT[1].with_name("evaluate.py"), f"run={run}"], None),
            "docvecs encode": ([*COMMAND, "encode", run, self.csv, "-o", self.folder / "vectors.npy"], encode),
            "docvecs search": ([*COMMAND, "search", run, self.texts[0][:60]], encode),
            "docvecs words": ([*COMMAND, "words", run, self.corpus.vocabulary.words[0]], None),
            "docvecs compare": ([*COMMAND, "compare", run, "-o", self.folder / "report.html"], None),
        }
        for name, (line, peer) in lines.items():
            spent = run_process(*line)
            note = f"fit {metrics_of(line[-1][4:])['time/fit']:.1f} s" if "train" in name else ""
            yield name, spent, "scikit-learn" * bool(peer), peer, note
        yield "docvecs.load", cost(partial(docvecs.load, run)), "", None, ""


def main():
    parts = ["models", "wrapped", "evaluations", "readers", "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sizes", nargs="+", type=int, default=[500, 5_000], help="numbers of documents")
    options = parser.parse_args()
    warnings.simplefilter("ignore", FutureWarning)  # the peers'
    rows, targets = {}, []
    for size in options.sizes:
        with TemporaryDirectory() as folder:
            os.environ["DOCVECS_CACHE"] = folder
            jobs = Jobs(size, Path(folder))
            for job, (seconds, memory), peer, theirs, note in (r for p in options.only for r in getattr(jobs, p)()):
                cells = [f"{seconds:.3g}", f"{theirs / seconds:.1f}×" if theirs else "", f"{max(memory, 0):.2f}"]
                rows[job] = [job, peer, *rows.get(job, [""] * 3)[2:-1], *cells, note]
                print(size, job, *cells, note, flush=True)
                targets += [(f"{size:,}: {job} / {peer}", seconds / theirs, "<=", 1.2)] if "wrapped" in job else []
    header = [title for size in options.sizes for title in (f"{size:,} documents, s", "speed / peer's", "GB")]
    publish("suite", table(["job", "peer", *header, "on the largest"], rows.values()))
    judge(targets)


if __name__ == "__main__":
    main()
