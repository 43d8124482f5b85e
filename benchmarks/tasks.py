"""Any models on short texts, small corpora and search collections, beside four peers. It can be resumed.

python -m benchmarks.tasks ../shared/tasks --models default lsi "contrastive model.dim=256" --seeds 0 1 2
"""

import argparse
import json
import logging
import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.runs import OUT, runs
from benchmarks.targets import table
from benchmarks.task_peers import PEERS
from docvecs.config.composing import build, compose, plain
from docvecs.disk.atomic import atomic, remove
from docvecs.disk.digests import key_of
from docvecs.metrics.five_shot import FiveShot
from docvecs.metrics.retrieval import Retrieval
from docvecs.metrics.search import Search

ENGLISH = {
    "labelled": ["banking77", "stackoverflow", "searchsnippets", "agnews", "sib200-en", "20ng-300", "20ng"],
    "search": ["cranfield", "cacm", "scifact", "nfcorpus"],
}
OTHERS = {"labelled": ["thucnews-zh", "gnad-de"], "search": ["xquad-de", "xquad-zh", "xquad-ar", "xquad-tr"]}
KINDS = {name: kind for kind in ENGLISH for name in ENGLISH[kind] + OTHERS[kind]}
UNUSED = [
    f"callbacks.{name}=null" for name in ("probe", "clusters", "v_measure", "halves", "perplexity", "nearest_words")
]
# A collection has only test queries. Settings may be chosen on every other one, so the rest are shown apart.
SHOWN = {
    ("labelled", "test"): {"map": "MAP", "precision_at_10": "P@10", "five_shot": "five-shot"},
    ("labelled", "val"): {"map": "MAP", "precision_at_10": "P@10", "five_shot": "five-shot"},
    ("search", "test"): {"ndcg": "nDCG@10", "other_half": "the same on the half not tuned on", "recall": "recall@100"},
    ("search", "val"): {"tuning_half": "nDCG@10 on the half for tuning"},
}


@dataclass
class Task:
    name: str
    root: Path
    out: Path
    split: str

    def __post_init__(self):
        self.is_search = KINDS[self.name] == "search"
        self.language = suffix if (suffix := self.name.rpartition("-")[2]) in ("de", "zh", "ar", "tr") else "en"
        if self.is_search:  # no query is ever learnt from, so one fit serves both halves
            self.split = "test"
        self.label = f"{self.name}-{self.split}"

    @property
    def options(self):
        folder = (self.root / KINDS[self.name] / self.name).absolute()
        if self.is_search:
            data = ["data=beir", f"data.path='{folder}'"]
        elif self.name == "20ng":
            data = ["data=20ng", "data.max_words=null"]
        else:
            data = ["data=files", f"data.path='{folder}/train.jsonl'", f"data.test_path='{folder}/test.jsonl'"]
        return [*data, f"data.hold_out={self.split == 'val'}", f"test={self.split == 'test'}"]

    def model(self, model, seeds, again):
        """The figures of each seed."""
        words = shlex.split(model)
        settings = [word if "=" in word else f"model={word}" for word in words if word != "default"]
        folder = self.out.absolute() / "models" / f"{re.sub(r'[^A-Za-z0-9_.-]+', '_', model)[:80]}-{key_of(words)[:6]}"
        if again:
            remove(folder / self.label)
        options = *self.options, *UNUSED, *settings, f"seed={','.join(seeds)}"
        return [self._figures(outcome) for outcome in runs(folder / self.label, *options)]

    def _figures(self, outcome):
        metrics = {key.removeprefix(f"{self.split}/"): value for key, value in outcome.metrics.items()}
        if self.is_search:
            each = (outcome.folder.read_table(f"test/{name}_by_document") for name in ("ndcg_at_10", "recall_at_100"))
            metrics |= _by_half(*(scores["score"].to_numpy() for scores in each))
        return metrics

    def peer(self, name):
        if name == "MiniLM" and self.language != "en":  # it knows only English, and is slow
            return [{}]
        if not (path := self.out / "peers" / f"{name}-{self.label}.json").exists():
            print(f"Scoring {name} on {self.name}", flush=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic(path) as draft:
                draft.write_text(json.dumps(self._score_peer(name)))
        return [json.loads(path.read_text())]

    @cached_property
    def _contents(self):
        """The documents' texts and labels, and the queries' texts and labels or grades, just as a run has them."""
        corpus = build(plain(compose(self.options)), "data")
        with TemporaryDirectory() as scratch:
            corpus.open(Path(scratch))
            texts = corpus.table().select("text").collect()["text"]
            if self.is_search:
                queries = corpus.queries.filter(split="test")
                return texts.to_list(), None, queries["text"].to_list(), corpus.grades(queries)
        asked = corpus.test_rows if self.split == "test" else corpus.val_rows
        both = np.setdiff1d(corpus.train_rows, asked), asked
        return [part for rows in both for part in (texts.gather(rows).to_list(), corpus.labels.take(rows))]

    def _score_peer(self, name):
        documents, labels, queries, truth = self._contents
        documents, queries = PEERS[name](documents, queries, self.language, self.out)
        if self.is_search:
            metrics = [Search(documents)]
        else:  # BM25 ranks, but has no vectors to take the mean of
            metrics = [Retrieval(documents, labels)] + ([] if name == "BM25" else [FiveShot(documents, labels)])
        scores = {}
        for metric in metrics:
            metric.update(queries, truth)
            scores |= metric.compute()
        if self.is_search:
            return _by_half(scores["ndcg_at_10"], scores["recall_at_100"])
        return {key: float(value) for key, value in scores.items() if not value.dim()}


def _by_half(ndcg, recall):
    parts = {"ndcg": ndcg, "tuning_half": ndcg[0::2], "other_half": ndcg[1::2], "recall": recall}
    return {key: float(scores.mean()) for key, scores in parts.items()}


def _cell(figures, keys):
    """Means over seeds, or over tasks and seeds."""
    means = [
        f"{fmean(each[key] for each in figures):.3f}".removeprefix("0") if key in figures[0] else "-" for key in keys
    ]
    return " / ".join(means)


def _table(kind, split, results):
    """`results` has each method's figures on each task."""
    keys, names = SHOWN[kind, split], [name for name in results if KINDS[name] == kind]
    methods = list(results[names[0]])

    def row(title, some):
        return [title, *(_cell([each for name in some for each in results[name][method]], keys) for method in methods)]

    english = [name for name in names if name in ENGLISH[kind]]
    rows = [row(name, [name]) for name in english]
    if len(english) > 1:
        rows.append(row(f"**mean of {len(english)} in English**", english))
    rows += [row(name, [name]) for name in names if name not in english]
    return f"{' / '.join(keys.values())}\n\n{table([f'{kind}, {split}', *methods], rows)}"


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="the folder that has labelled/ and search/")
    parser.add_argument("--models", nargs="*", default=["default"], help="each a model's name, settings, or both")
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=PEERS)
    parser.add_argument("--tasks", nargs="+", default=list(KINDS), choices=[*KINDS, *ENGLISH, "english"])
    parser.add_argument("--seeds", nargs="+", default=["0"])
    parser.add_argument("--split", default="test", choices=["test", "val"], help="val: for choosing settings")
    parser.add_argument("--out", type=Path, default=OUT / "tasks")
    parser.add_argument("--again", action="store_true", help="fit these models anew, as after a change to their code")
    options = parser.parse_args(arguments)
    logging.disable(logging.INFO)  # importing wordllama turns on every library's messages

    results = {}
    for name, kind in KINDS.items():
        if {name, kind, "english" if name in ENGLISH[kind] else name} & set(options.tasks):
            task = Task(name, options.root, options.out, options.split)
            results[name] = {model: task.model(model, options.seeds, options.again) for model in options.models}
            results[name] |= {peer: task.peer(peer) for peer in options.peers}
    for kind in dict.fromkeys(KINDS[name] for name in results):
        print(f"\n{_table(kind, options.split, results)}")
    for model in options.models:
        seconds = sum(fmean(each["time/fit"] for each in methods[model]) for methods in results.values())
        print(f"\n{model}: {seconds:.0f} s of fitting for each seed")


if __name__ == "__main__":
    main()
