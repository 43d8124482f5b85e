"""The default model beside its peers on every corpus. It can be resumed.

Times are CPU seconds from raw text, so run it with OMP_NUM_THREADS=1. benchmarks.counterparts has the race.
"""

import argparse
import math
import time
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from benchmarks.ablations import GENTLE
from benchmarks.corpora import load_task
from benchmarks.peers import Ours, TfIdf, measure
from benchmarks.pretrained import pretrained_vectors
from benchmarks.runs import SEEDS, mean, publish, remembered, runs, spread
from benchmarks.targets import judge, table
from benchmarks.tune_peers import tuned
from docvecs.report.published import MLDV_COLUMNS, MLDV_TABLE_2

CORPORA = ["20ng", "20ng_stemmed", "r8", "webkb", "reuters", "sst", "demo", "imdb"]
OURS = ["adapted", "contrastive"]
RIVALS = {"LSA": "lsa", "gensim PV-DBOW": "pv_dbow", "tomotopy LDA": "tomotopy"}
UNCAPPED = "data.max_words=null"
IMDB_SAMPLE = 4_000  # reviews of each split, as the pretrained model is slow


def seeds(corpus, dim):
    slow = ["retrieval", "clusters", "halves"] * (corpus == "imdb")
    options = [f"data={corpus}", UNCAPPED, f"model.dim={dim}", *(f"callbacks.{name}=null" for name in slow)]
    return runs(f"default_model/{corpus}-{dim}", *options, "seed=0" if corpus == "imdb" else SEEDS)


def compared(name, with_peers):
    """Seed 0 of each method."""
    task = load_task(name, UNCAPPED)
    if name == "imdb":
        gallery, queries = (np.random.default_rng(0).permutation(rows) for rows in (task.gallery, task.queries))
        task = replace(task, gallery=gallery[:IMDB_SAMPLE], queries=queries[:IMDB_SAMPLE])
    peers = {model: Ours(task.corpus, model=model) for model in OURS}
    if with_peers:
        peers |= {title: tuned(peer, task.corpus) for title, peer in RIVALS.items()} | {"tf-idf": TfIdf(task.corpus)}
    figures = {
        title: remembered(f"{name} {title}", lambda peer=peer: measure(peer, task, clock=time.process_time))
        for title, peer in peers.items()
    }
    if not with_peers:
        return figures
    gallery, queries, seconds = pretrained_vectors(task)
    return figures | {"all-MiniLM-L6-v2": task.scores(gallery, queries) | {"fit": 0, "encode": seconds}}


def beside_peers(corpora, with_peers=True):
    figures = {name: compared(name, with_peers) for name in corpora}
    forms = {"MAP / P@10": "{map:.3f} / {precision_at_10:.3f}", "fit / encode, s": "{fit:.1f} / {encode:.2f}"}
    tables = [
        table(
            [title, *figures[corpora[0]]],
            [[name, *(form.format(**each) for each in methods.values())] for name, methods in figures.items()],
        )
        for title, form in forms.items()
    ]
    targets = [
        (f"{name}: MAP", methods["adapted"]["map"], ">=", max(methods[rival]["map"] for rival in RIVALS))
        for name, methods in figures.items()
        if with_peers
    ]
    return tables, targets


def gentle(corpora):
    tasks = [load_task(name, UNCAPPED) for name in ("r8", "webkb", "reuters", "demo") if name in corpora]
    found = {task.corpus.name: [measure(Ours(task.corpus, model=m, **GENTLE), task) for m in OURS] for task in tasks}
    rows = [[name, *map("{map:.3f} / {precision_at_10:.3f}".format_map, each)] for name, each in found.items()]
    return [table(["the gentle fit, MAP / P@10", *OURS], rows)], []


def beside_table_2(corpora):
    rows, targets, leads = [], [], []
    for column, (corpus, dim) in enumerate(MLDV_COLUMNS):
        if corpus in corpora:
            outcomes, best = seeds(corpus, dim), max(row[column] for row in MLDV_TABLE_2.values())
            error = math.sqrt(best * (100 - best) / len(outcomes[0].folder.read_table("test/accuracy_by_document")))
            leads.append(100 * mean(outcomes, "test/accuracy") - best)
            rows.append([corpus, dim, spread(outcomes, "test/accuracy", ".1f", 100), f"{best} ± {error:.1f}"])
            targets.append((f"{corpus}, {dim}: points above the paper's best", leads[-1], ">=", -error))
    targets += [("points above the paper's best, on average", fmean(leads), ">=", 0)] if leads else []
    return [table(["corpus", "dimensions", "accuracy", "the paper's best ± standard error"], rows)], targets


def headlines(corpora):
    rows, targets = [], []
    bounds = {("20ng", 256): {"map": 0.42, "precision_at_10": 0.61, "halves": 0.22}, ("imdb", 400): {"accuracy": 0.92}}
    for (corpus, dim), scores in bounds.items():
        for key, bound in scores.items() if corpus in corpora else []:
            outcomes = seeds(corpus, dim)
            rows.append([corpus, dim, key, spread(outcomes, f"test/{key}", ".4f"), f"{mean(outcomes, 'time/fit'):.1f}"])
            targets.append((f"{corpus}: {key}", mean(outcomes, f"test/{key}"), ">=", bound))
    return [table(["corpus", "dimensions", "score", "figure", "fit, s"], rows)], targets


def main():
    known = {"headlines": headlines, "table_2": beside_table_2, "peers": beside_peers, "gentle": gentle}
    known["ours"] = partial(beside_peers, with_peers=False)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--parts", nargs="+", choices=known, default=list(known)[:4])
    options = parser.parse_args()
    parts = [known[name](options.corpora) for name in options.parts]
    publish("default_model", *(each for tables, _ in parts for each in tables))
    judge([target for _, targets in parts for target in targets])


if __name__ == "__main__":
    main()
