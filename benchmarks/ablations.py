"""The default model with one setting changed at a time, on held-out validation documents."""

import torch

from benchmarks.corpora import load_task
from benchmarks.peers import Ours, measure
from benchmarks.runs import publish, remembered
from benchmarks.targets import table
from docvecs.metrics.reciprocal_rank import ReciprocalRank

CORPORA = ["20ng", "r8", "webkb"]
GENTLE = {"lr": 0.02, "temperature": 0.6, "epochs_at_10k": 5, "learnt_dim": 16, "breadth": 3, "prototypes": 8}
CHANGES = [
    {},
    {"breadth": 0},
    {"breadth": 3},
    {"prototypes": 0},
    GENTLE,
    {"model": "contrastive"},
]


def scores(task, settings):
    figures = measure(peer := Ours(task.corpus, **{"dim": None} | settings), task)
    long = [words for words in map(peer.words, task.texts(task.queries)) if len(words) >= 40]
    halves = zip(*((words[: len(words) // 2], words[len(words) // 2 :]) for words in long), strict=True)
    metric = ReciprocalRank()
    metric.update(*(torch.from_numpy(peer.encode(half)) for half in halves))
    return figures | {"halves": float(metric.compute())}


def main():
    tasks, rows = [load_task(name, "data.max_words=null", split="val") for name in CORPORA], []
    for settings in CHANGES:
        title = " ".join(f"{key}={value}" for key, value in settings.items()) or "defaults"
        title = "the gentle fit" if settings is GENTLE else title
        found = [remembered(f"{t.corpus.name} {title}", lambda t=t, s=settings: scores(t, s)) for t in tasks]
        rows.append([title, *("{map:.3f} / {precision_at_10:.3f} / {halves:.3f}".format(**each) for each in found)])
    publish("ablations", table(["MAP / P@10 / halves", *CORPORA], rows))


if __name__ == "__main__":
    main()
