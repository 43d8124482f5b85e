"""benchmarks.tune_peers: its walk over settings, and the peer that it makes of the best."""

import json
from types import SimpleNamespace

import pytest
from conftest import ROOT


@pytest.fixture
def tuning(monkeypatch):
    pytest.importorskip("gensim")
    pytest.importorskip("tomotopy")
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import tune_peers

    return tune_peers


@pytest.mark.parametrize("kept", [0, 3])
def test_the_walk_climbs_to_the_peak_and_tries_nothing_twice(tuning, kept):
    search = tuning.Search(None, [{"x": 0, "y": 0}], {"x": range(9), "y": range(9)})

    def trial(x, y):
        """The best x depends on y, so one round over the settings is not enough."""
        return {"settings": {"x": x, "y": y}, "map": 0, "centred": 1000 - (x - y) ** 2 - 9 * (y - 5) ** 2}

    trials = [trial(x, 0) for x in range(kept)]
    for settings in search.untried(trials):
        trials.append(trial(**settings))

    points = [tuple(each["settings"].values()) for each in trials]
    assert tuning.best(trials)["settings"] == {"x": 5, "y": 5}
    assert {(4, 5), (6, 5), (5, 4), (5, 6)} <= set(points)
    assert len(set(points)) == len(points) < 30


@pytest.mark.parametrize(
    ("name", "documents", "centred", "epochs"),
    [("r8", 5_000, False, 5), ("other", 900, True, 20), ("other", 45_256, True, 10)],
)
def test_a_peer_gets_its_best_trial_and_fewer_passes_over_a_large_corpus(
    tuning, tmp_path, monkeypatch, name, documents, centred, epochs
):
    def trial(epochs, plain, centred):
        return {"settings": {"epochs": epochs}, "map": plain, "centred": centred}

    trials = {"r8": [trial(5, 0.8, 0.6), trial(20, 0.7, 0.7)], "20ng": [trial(5, 0.2, 0.2), trial(20, 0.1, 0.3)]}
    monkeypatch.setattr(tuning, "SETTINGS", tmp_path / "settings.json")
    tuning.SETTINGS.write_text(json.dumps({"skipgram": trials}))
    words = SimpleNamespace(words=[])
    peer = tuning.tuned(
        "skipgram", SimpleNamespace(name=name, train_rows=range(documents), vocabulary=words, tokenizer="")
    )
    assert isinstance(peer, tuning.Centred) == centred
    assert (peer.peer if centred else peer).settings == {"epochs": epochs}
