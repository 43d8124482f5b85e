"""Chooses each peer's settings by MAP on the validation parts of r8 and 20ng, into peer_settings.json.

Name some peers to tune only those.
"""

import json
import math
import sys
import time
from pathlib import Path

from benchmarks.corpora import load_task
from benchmarks.peers import GensimDoc2Vec, GensimLda, GensimLsi, GensimSkipgram, Lsa, TomotopyLda, measure

SETTINGS = Path(__file__).with_name("peer_settings.json")
TUNED_ON = 11_314  # documents
PASSES = ("epochs", "passes", "iterations")
CANDIDATES = {
    "pv_dbow": (
        GensimDoc2Vec,
        [
            {"dm": 0, "epochs": epochs, "sample": sample}
            for epochs, sample in [(10, 1e-3), (20, 1e-3), (10, 1e-4), (20, 1e-4)]
        ],
    ),
    "pv_dm": (
        GensimDoc2Vec,
        [{"dm": 1, "dm_mean": 1, "epochs": 20, "sample": sample, "window": 5} for sample in (1e-3, 1e-4, 1e-5)],
    ),
    "skipgram": (
        GensimSkipgram,
        [{"epochs": epochs, "sample": sample, "window": 10} for epochs, sample in [(5, 1e-3), (5, 1e-4), (15, 1e-4)]],
    ),
    "lsa": (Lsa, [{"idf_floor": 1}, {"idf_floor": 0}]),
    "tomotopy": (
        TomotopyLda,
        [{"alpha": alpha, "optim_interval": every, "iterations": 300} for alpha, every in [(0.1, 10), (1.0, 0)]],
    ),
    "lsi": (GensimLsi, [{"smartirs": "nfc"}, {"smartirs": "lfc"}]),
    "lda": (GensimLda, [{"passes": 5, "alpha": alpha} for alpha in ("symmetric", 0.3)]),
}


def tuned(name, corpus, **common):
    """The peer at its best settings: those for this corpus if it was tuned on it, or else those for 20ng.

    On a corpus larger than that it makes fewer passes, by the rule of docvecs's own models.
    """
    trials = json.loads(SETTINGS.read_text())[name]
    best = max(trials.get(corpus.name, trials["20ng"]), key=lambda trial: trial["map"])
    share = min(math.sqrt(TUNED_ON / len(corpus.train_rows)), 1)
    passes = {key: round(value * share) for key, value in best["settings"].items() if key in PASSES}
    return CANDIDATES[name][0](corpus, **common, **best["settings"] | passes)


def main():
    trials = {name: {} for name in sys.argv[1:] or CANDIDATES}
    for corpus in "r8", "20ng":
        task = load_task(corpus, "data.max_words=null", split="val")
        for name in trials:
            peer, candidates = CANDIDATES[name]
            for settings in candidates:
                scores = measure(peer(task.corpus, **settings), task, clock=time.process_time)
                trials[name].setdefault(corpus, []).append({"settings": settings, "map": round(scores["map"], 4)})
                print(
                    corpus,
                    name,
                    settings,
                    f"MAP {scores['map']:.3f}, {scores['fit']:.1f} CPU seconds",
                    flush=True,
                )
    SETTINGS.write_text(json.dumps(json.loads(SETTINGS.read_text()) | trials, indent=1) + "\n")


if __name__ == "__main__":
    main()
