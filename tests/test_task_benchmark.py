"""benchmarks.tasks: its peers, and that it does nothing twice."""

import logging

import numpy as np
import pytest
from conftest import ROOT
from planted import planted
from runs import contents, workplace  # noqa: F401
from sklearn.metrics.pairwise import cosine_similarity

TASKS = ROOT.parent / "shared" / "tasks"


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    yield
    logging.disable(logging.NOTSET)


def test_cosines_of_the_bm25_peer_are_in_proportion_to_bm25s_scores():
    bm25s = pytest.importorskip("bm25s")
    from benchmarks.task_peers import bm25, terms

    texts, query = planted(30)[0], "the topic1word3 common2 common2 unknown"
    (index := bm25s.BM25()).index(terms(texts, "en"), show_progress=False)
    expected = index.get_scores(terms([query], "en")[0])
    cosines = cosine_similarity(*bm25(texts, [query], "en", None))[:, 0]
    np.testing.assert_allclose(cosines / cosines.max(), expected / expected.max(), atol=1e-6)


@pytest.mark.skipif(not TASKS.is_dir(), reason="the tasks are not beside the checkout")
def test_a_second_call_reads_what_the_first_one_found(capsys):
    from benchmarks.tasks import main

    arguments = [str(TASKS), "--out", "out", "--models", "lsi", "--peers", "WordLlama", "--tasks", "sib200-en"]
    main(arguments)
    first, files = capsys.readouterr().out, contents("out")
    assert "| .364 / .609 / " in first  # as a separate script measured WordLlama
    main(arguments)
    assert first.endswith(capsys.readouterr().out) and contents("out") == files
