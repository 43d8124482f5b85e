"""Each model beside its gensim counterpart at gensim's best settings, from raw text, on the same cores."""

import argparse
import os
import time
from statistics import median
from unittest.mock import patch

from benchmarks.corpora import load_task
from benchmarks.peers import Ours, measure
from benchmarks.runs import publish
from benchmarks.synthetic import rcv1_folder
from benchmarks.targets import judge, table
from benchmarks.tune_peers import tuned

COUNTERPARTS = {name: name for name in ("pv_dbow", "pv_dm", "skipgram", "lsi", "lda")} | {"contrastive": "pv_dbow"}
CORPORA = ["demo", "r8", "20ng", "synthetic"]
SYNTHETIC_DOCUMENTS = 40_000
SHORT_FIT = 3  # seconds


def task_for(corpus):
    if corpus != "synthetic":
        return load_task(corpus, "data.max_words=null")
    with patch.dict(os.environ, DOCVECS_DATA=str(rcv1_folder(SYNTHETIC_DOCUMENTS))):
        return load_task("rcv1", "data.name=synthetic", "data.test_size=1000")


def steady(peer, task, clock):
    """A short fit is timed three times, as one is mostly noise."""
    trials = [measure(peer, task, clock=clock)]
    trials += [measure(peer, task, clock=clock) for _ in range(2 * (trials[0]["fit"] < SHORT_FIT))]
    return {key: median(trial[key] for trial in trials) for key in trials[0]}


def race(corpora, models, clock):
    rows, targets = [], []
    for corpus in corpora:
        task, peers = task_for(corpus), {}
        for model in models:
            if (peer := COUNTERPARTS[model]) not in peers:
                peers[peer] = steady(tuned(peer, task.corpus), task, clock)
            ours, theirs = steady(Ours(task.corpus, model=model), task, clock), peers[peer]
            faster = {step: theirs[step] / ours[step] for step in ("fit", "encode")}
            times = [f"{ours[step]:.2f} / {theirs[step]:.2f} = {faster[step]:.1f}×" for step in faster]
            rows.append([corpus, model, f"{ours['map']:.3f} / {theirs['map']:.3f}", *times])
            print(*rows[-1], flush=True)
            bound = 3 if (model, corpus) == ("contrastive", "20ng") else 2
            targets.append((f"{corpus}, {model}: MAP", ours["map"], ">=", theirs["map"]))
            targets.append((f"{corpus}, {model}: fits faster", faster["fit"], ">=", bound))
            targets += [(f"{corpus}, {model}: encodes faster", faster["encode"], ">=", 5)] * model.startswith("pv")
    return table(["corpus", "model", "MAP, ours / gensim's", "fit, s", "encode the test split, s"], rows), targets


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--models", nargs="+", choices=COUNTERPARTS, default=list(COUNTERPARTS))
    parser.add_argument(
        "--cpu-seconds",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
        help="for a busy machine, with OMP_NUM_THREADS=1",
    )
    figures, targets = race(**vars(parser.parse_args()))
    publish("counterparts", figures)
    judge(targets)


if __name__ == "__main__":
    main()
