"""benchmarks.tune_peers: its walk over settings."""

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
