"""Chooses each peer's settings by MAP on the validation parts of r8 and 20ng, into peer_settings.json.

One fit is scored both as it is and centred. Trials already in the file are not repeated.
"""

import argparse
import json
import math
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.corpora import load_task
from benchmarks.peers import Centred, GensimDoc2Vec, GensimLda, GensimLsi, GensimSkipgram, Lsa, TomotopyLda
from docvecs.disk.atomic import atomic

SETTINGS = Path(__file__).with_name("peer_settings.json")
CORPORA = ["r8", "20ng"]
TUNED_ON = 11_314  # documents
PASSES = ("epochs", "passes", "iterations")
STEPS = {
    "alpha": [0.00625, 0.0125, 0.025, 0.05, 0.1, 0.2, 0.4],
    "sample": [1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2],
    "epochs": [2, 5, 10, 20, 40, 80],
    "negative": [1, 2, 5, 10, 20],
}
DOC2VEC_STEPS = {"infer_all": [False, True]} | STEPS
DOC2VEC = {"alpha": 0.025, "epochs": 20, "negative": 5, "infer_all": False}


@dataclass
class Search:
    """It tries `starts`, then moves one setting of the best trial at a time, to the next of its `steps`."""

    peer: type
    starts: list
    steps: dict = field(default_factory=dict)
    centring: bool = True  # not for topic proportions, which docvecs's `lda` does not centre either

    def neighbours(self, settings, key):
        at = self.steps[key].index(settings[key])
        return [settings | {key: value} for place, value in enumerate(self.steps[key]) if abs(place - at) == 1]

    def untried(self, trials):
        """Settings to try, until the best has no untried neighbour. The caller adds each outcome to `trials`."""

        def first_new(candidates):
            return next((each for each in candidates if all(each != trial["settings"] for trial in trials)), None)

        while settings := first_new(self.starts):
            yield settings
        before = None
        while before != len(trials):
            before = len(trials)
            for key in self.steps:
                while settings := first_new(self.neighbours(best(trials)["settings"], key)):
                    yield settings

    def trial(self, settings, task):
        (centred := Centred(self.peer(task.corpus, **settings))).fit(task.texts(task.fitted))
        gallery = centred.fitted[np.searchsorted(task.fitted, task.gallery)]
        queries = centred.peer.encode(task.texts(task.queries))
        origins = {"map": 0} | ({"centred": centred.mean} if self.centring else {})
        maps = {form: task.scores(gallery - origin, queries - origin)["map"] for form, origin in origins.items()}
        return {"settings": settings} | {form: round(figure, 4) for form, figure in maps.items()}


SEARCHES = {
    "pv_dbow": Search(
        GensimDoc2Vec,
        [DOC2VEC | {"dm": 0, "sample": 1e-4}, DOC2VEC | {"dm": 0, "sample": 1e-3, "epochs": 10}],
        DOC2VEC_STEPS,
    ),
    "pv_dm": Search(
        GensimDoc2Vec,
        [DOC2VEC | {"dm": 1, "dm_mean": 1, "window": 5, "sample": sample} for sample in (1e-5, 1e-4)],
        DOC2VEC_STEPS | {"window": [1, 2, 5, 10]},
    ),
    "skipgram": Search(
        GensimSkipgram, [{"alpha": 0.05, "sample": 3e-5, "epochs": 10, "negative": 5, "window": 10}], STEPS
    ),
    "lsa": Search(Lsa, [{"idf_floor": 1}, {"idf_floor": 0}]),
    "tomotopy": Search(
        TomotopyLda,
        [{"alpha": alpha, "optim_interval": every, "iterations": 300} for alpha, every in [(0.1, 10), (1.0, 0)]],
        centring=False,
    ),
    "lsi": Search(GensimLsi, [{"smartirs": "nfc"}, {"smartirs": "lfc"}]),
    "lda": Search(GensimLda, [{"passes": 5, "alpha": alpha} for alpha in ("symmetric", 0.3)], centring=False),
}


def best(trials):
    return max(trials, key=lambda trial: max(trial["map"], trial.get("centred", 0)))


def tuned(name, corpus):
    """The peer at its best settings: those for this corpus if it was tuned on it, or else those for 20ng.

    On a corpus larger than that it makes fewer passes, by the rule of docvecs's own models.
    """
    trials = json.loads(SETTINGS.read_text())[name]
    chosen = best(trials.get(corpus.name, trials["20ng"]))
    share = min(math.sqrt(TUNED_ON / len(corpus.train_rows)), 1)
    passes = {key: round(value * share) for key, value in chosen["settings"].items() if key in PASSES}
    peer = SEARCHES[name].peer(corpus, **chosen["settings"] | passes)
    return Centred(peer) if chosen.get("centred", 0) > chosen["map"] else peer


def tune(name, task, fits):
    kept = json.loads(SETTINGS.read_text())
    search, trials = SEARCHES[name], kept.setdefault(name, {}).setdefault(task.corpus.name, [])
    for settings in search.untried(trials):
        if len(trials) >= fits:
            print(task.corpus.name, name, f"stopped at {len(trials)} fits, with settings left to try")
            return
        started = time.process_time()
        trials.append(search.trial(settings, task))
        with atomic(SETTINGS) as draft:
            draft.write_text(json.dumps(kept, indent=1) + "\n")
        print(task.corpus.name, name, trials[-1], f"{time.process_time() - started:.0f} CPU seconds", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="+", choices=SEARCHES, default=list(SEARCHES))
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--fits", type=int, default=40, help="the most trials of a peer on a corpus, with those kept")
    options = parser.parse_args()
    for corpus in options.corpora:
        task = load_task(corpus, "data.max_words=null", split="val")
        for name in options.peers:
            tune(name, task, options.fits)


if __name__ == "__main__":
    main()
