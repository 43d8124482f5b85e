"""Chooses each peer's settings by MAP on the validation parts of r8 and 20ng, into peer_settings.json."""

import json
import time
from pathlib import Path

from benchmarks.corpora import load_task
from benchmarks.peers import GensimDoc2Vec, GensimSkipgram, Lsa, TomotopyLda, measure

SETTINGS = Path(__file__).with_name("peer_settings.json")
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
    "lsa": (Lsa, [{"sublinear_tf": False}, {"sublinear_tf": True}]),
    "lda": (TomotopyLda, [{"alpha": alpha, "iterations": 300} for alpha in (0.1, 1.0)]),
}


def tuned(name, corpus, **common):
    """The peer at its best settings: those for this corpus if it was tuned on it, or else those for 20ng."""
    trials = json.loads(SETTINGS.read_text())[name]
    best = max(trials.get(corpus.name, trials["20ng"]), key=lambda trial: trial["map"])
    return CANDIDATES[name][0](corpus, **common, **best["settings"])


def main():
    trials = {name: {} for name in CANDIDATES}
    for corpus in "r8", "20ng":
        task = load_task(corpus, "data.max_words=null", split="val")
        for name, (peer, candidates) in CANDIDATES.items():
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
    SETTINGS.write_text(json.dumps(trials, indent=1) + "\n")


if __name__ == "__main__":
    main()
