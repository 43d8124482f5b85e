"""Tables 1 and 2 of the MLDV paper, and a test of each of its claims. It goes on where it stopped."""

from argparse import ArgumentParser
from itertools import chain
from statistics import fmean

import numpy as np
import polars as pl
from scipy.stats import sem
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.corpora import load_task
from benchmarks.peers import GensimSkipgram, measure
from benchmarks.runs import mean, publish, remembered, runs
from benchmarks.targets import judge, table
from docvecs.disk.digests import file_digest
from docvecs.report.published import MLDV_COLUMNS, MLDV_TABLE_1, MLDV_TABLE_2

ROWS = {  # each row's options, the paper's C for it, and its number of seeds
    "lsi": (["model=lsi"], 100, 1),
    "lda": (["model=lda"], 100, 1),
    "docnade": (["model=docnade"], 1, 1),
    "skipgram": (["model=skipgram"], 100, 1),
    "pv_dbow": (["model=pv_dbow"], 1, 2),
    "pv_dbow+inferred": (["model=pv_dbow", "model.keep_vectors=false"], 1, 2),
    "pv_dbow+prior": (["model=pv_dbow", "model.keep_vectors=false", "model.prior=15.0"], 1, 1),
    "mldv": (["model=mldv"], 1, 2),
    "mldv+skipgram": (["model=mldv", "model.init=skipgram"], 1, 1),
}
PAIRS = [
    ("pv_dbow+inferred", "pv_dbow"),
    ("pv_dbow+prior", "pv_dbow"),
    ("mldv", "pv_dbow"),
    ("mldv", "pv_dbow+prior"),
    *(("mldv", baseline) for baseline in ("skipgram", "lsi", "lda", "docnade")),
    ("mldv+skipgram", "mldv"),
]


def table_1(corpora):
    rows = []
    for name in corpora:
        corpus = load_task(name).corpus
        ours = map(len, (corpus.label_names, corpus.vocabulary, corpus.train_rows, corpus.test_rows))
        rows.append([name, *(f"{n:,} ({paper:,})" for n, paper in zip(ours, MLDV_TABLE_1[name], strict=True))])
    return table(["corpus", "classes", "words", "training", "test"], rows)


def hierarchical_softmax():
    """The paper's own skip-gram, to set beside the table's, which uses negative sampling."""
    task, settings = load_task("webkb"), {"hs": 1, "negative": 0, "epochs": 50, "window": 10}
    scores = remembered("webkb hs", lambda: measure(GensimSkipgram(task.corpus, **settings), task, probe=True))
    return f"gensim's skip-gram with hierarchical softmax, on webkb 50: {100 * scores['accuracy']:.1f}"


def papers_classifier(run, c):
    """Its accuracy on a run's vectors as they are. In 2016, scikit-learn's default was one-vs-rest liblinear."""

    def accuracy():
        documents = pl.read_parquet(run.documents, columns=["vector", "labels", "split"])
        train, test = (
            (part["vector"].to_numpy(), part["labels"].list.first().to_numpy())
            for part in (documents.filter(split="train"), documents.filter(split="test"))
        )
        return OneVsRestClassifier(LogisticRegression(C=c, solver="liblinear")).fit(*train).score(*test)

    return remembered(f"liblinear {c} {file_digest(run.documents)}", accuracy)


def scored_row(name, columns, other_seeds):
    """A row's accuracy in each column by our classifier and by the paper's, its seeds, and its seconds a seed."""
    options, c, seeds = ROWS[name]
    seeds = other_seeds or seeds
    options = [*options, "seed=" + ",".join(map(str, range(seeds)))]
    cells = [
        runs(f"mldv_paper/{corpus}-{dim}", f"experiment=mldv_paper/{corpus}", f"model.dim={dim}", *options)
        for corpus, dim in columns
    ]
    ours = [100 * mean(outcomes, "test/accuracy") for outcomes in cells]
    theirs = [100 * fmean(papers_classifier(outcome.folder, c) for outcome in outcomes) for outcomes in cells]
    seconds = sum(map(seconds_of, chain.from_iterable(cells))) / seeds
    return np.array(ours), np.array(theirs), seeds, seconds


def seconds_of(outcome):
    times = outcome.metrics
    fit = times.get("time/fit_cpu", times["time/fit"])  # one that was resumed has no CPU seconds
    return times["time/prepare"] + fit + times["time/encode"] + times["time/evaluate"]


def lead(first, second):
    """The mean difference over the columns, its standard error, and the number of columns that the first wins."""
    differences = first - second
    return f"{differences.mean():+.2f} ± {sem(differences):.2f} [{(differences > 1e-9).sum()}]"


def lead_over_best(accuracies):
    """As the paper counts: either form of MLDV, against the best of its five baselines."""
    if not accuracies.keys() >= MLDV_TABLE_2.keys():
        return ""
    best = [
        np.max([accuracies[name] for name in MLDV_TABLE_2 if name.startswith("mldv") == is_mldv], 0)
        for is_mldv in (True, False)
    ]
    return lead(*best)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--corpora", nargs="+", choices=MLDV_TABLE_1, default=list(MLDV_TABLE_1))
    parser.add_argument("--seeds", type=int, help="how many for every row, in place of its own number")
    chosen = parser.parse_args()
    places = [place for place, (corpus, _) in enumerate(MLDV_COLUMNS) if corpus in chosen.corpora]
    columns = [MLDV_COLUMNS[place] for place in places]
    printed = {name: np.array(row)[places] for name, row in MLDV_TABLE_2.items()}

    ours, theirs, our_rows, their_rows, targets, one_seed = {}, {}, [], [], [], 0
    for name in chosen.rows:
        ours[name], theirs[name], seeds, seconds = scored_row(name, columns, chosen.seeds)
        one_seed += seconds
        brackets = [f" ({figure})" for figure in printed[name]] if name in printed else [""] * len(columns)
        our_rows.append([name, *(f"{figure:.1f}" for figure in ours[name]), seeds])
        their_rows.append([name, *map("{:.1f}{}".format, theirs[name], brackets), ROWS[name][1]])
        if name.startswith("mldv"):
            for (corpus, dim), figure, paper in zip(columns, ours[name], printed[name], strict=True):
                targets.append(
                    (f"{name}, {corpus}, {dim}", figure, ">=", paper - (2 if corpus == "20ng_stemmed" else 1))
                )
    sources = printed, theirs, ours
    leads = [
        [f"{a} over {b}", *(lead(rows[a], rows[b]) if {a, b} <= rows.keys() else "" for rows in sources)]
        for a, b in PAIRS
        if {a, b} <= ours.keys()
    ]
    leads.append(["the better MLDV over the best baseline", *map(lead_over_best, sources)])
    header = ["model", *(f"{corpus} {dim}" for corpus, dim in columns)]
    publish(
        "mldv_paper",
        table_1(chosen.corpora),
        table([*header, "C"], their_rows),
        table([*header, "seeds"], our_rows),
        table(["lead in points", "as printed", "the paper's classifier", "our classifier"], leads),
        *([hierarchical_softmax()] if "skipgram" in chosen.rows and "webkb" in chosen.corpora else []),
    )
    if ours.keys() == ROWS.keys() and len(columns) == len(MLDV_COLUMNS):  # a part of it would pass too easily
        targets.append(("one seed of the table, minutes", one_seed / 60, "<=", 60))
    judge(targets)


if __name__ == "__main__":
    main()
