"""The score of word vectors in the SAVAE paper's benchmark, on a case worked by hand."""

import math

import numpy as np
import pytest
from conftest import ROOT

from docvecs.text.rows import Rows, offsets_of


def test_the_coherence_of_each_words_nearest(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.coherence import coherence, neighbours

    found = neighbours(np.array([[1, 0], [1, 0.1], [1, 1], [-1, 1]]), 1)
    assert found.tolist() == [[1], [0], [1], [2]]
    bags = Rows(np.array([0, 1, 0, 0, 1, 2, 2, 3], np.int32), offsets_of([3, 3, 1, 1])).counted()
    # 0 and 1 are always together, 2 is independent of 1, and 3 never meets 2.
    assert coherence(found, bags) == pytest.approx((1 + 1 + 0 - 1) / 4)
    # Without the third document, 2 is in a third of them, always beside 1, which is in two thirds.
    assert coherence(found, bags.take(np.array([0, 1, 3]))) == pytest.approx((1 + math.log(3 / 2) / math.log(3)) / 4)
