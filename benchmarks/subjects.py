"""Finding each 20 Newsgroups test post, among all of them, from its subject line, which no model has seen."""

import re
from statistics import fmean

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.corpora import load_task
from benchmarks.peers import Ours
from benchmarks.runs import publish
from benchmarks.targets import judge, table
from benchmarks.tune_peers import tuned
from docvecs.data.newsgroups import posts, subject
from docvecs.metrics.reciprocal_rank import ReciprocalRank, reciprocal_ranks

K1, B = 1.2, 0.75


def by_cosine(peer, task, subjects):
    peer.fit(task.texts(task.fitted))
    metric = ReciprocalRank()
    metric.update(*(torch.tensor(peer.encode(texts)).float() for texts in (subjects, task.texts(task.queries))))
    return float(metric.compute())


def by_bm25(bodies, subjects):
    """It indexes the test posts themselves, so it also matches words that the training split lacks."""
    words = CountVectorizer(dtype=np.float32)
    counts = words.fit_transform(bodies).tocoo()
    lengths, having = counts.sum(1).A1, np.bincount(counts.col)
    counts.data *= (K1 + 1) / (counts.data + K1 * (1 - B + B * lengths[counts.row] / lengths.mean()))
    counts.data *= np.log1p((len(bodies) - having + 0.5) / (having + 0.5))[counts.col]
    scores = torch.from_numpy((words.transform(subjects) @ counts.T).toarray())
    return float(reciprocal_ranks(scores, torch.arange(len(scores))).mean())


def main():
    task = load_task("20ng", "data.max_words=null")
    subjects = [re.sub(r"(?i)^(re:\s*)+", "", subject(post.text)) for post in posts() if post.split == "test"]
    ranks = {
        "contrastive": fmean(
            by_cosine(Ours(task.corpus, seed=seed, model="contrastive"), task, subjects) for seed in range(3)
        ),
        "LSA": by_cosine(tuned("lsa", task.corpus), task, subjects),
        "gensim PV-DBOW": by_cosine(tuned("pv_dbow", task.corpus), task, subjects),
        "BM25": by_bm25(task.texts(task.queries), subjects),
    }
    publish("subjects", table(["method", "mean reciprocal rank"], [[name, f"{r:.3f}"] for name, r in ranks.items()]))
    judge([(f"against {name}", ranks["contrastive"], ">=", ranks[name]) for name in ("LSA", "gensim PV-DBOW")])


if __name__ == "__main__":
    main()
