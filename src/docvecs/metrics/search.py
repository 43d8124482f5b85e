"""Search: each query ranks the documents by cosine, and judgements say which of them answer it."""

import numpy as np
import torch
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from docvecs.metrics.retrieval import SCORES_AT_ONCE
from docvecs.text.rows import Rows

DISCOUNTS = 1 / np.log2(np.arange(2, 12))  # of the first ten ranks
DEPTH = 100


class Search(Metric):
    """Each query's nDCG@10, with grades as gains, and recall@100, as trec_eval has them.

    trec_eval orders tied documents by their ids. Here a tie scores the mean of all its orders.
    """

    full_state_update = False
    scores: list[Tensor]

    def __init__(self, documents: Tensor) -> None:
        super().__init__(sync_on_compute=False)
        self.documents = normalize(documents)
        self.add_state("scores", [], "cat")

    def update(self, queries: Tensor, grades: Rows) -> None:
        """`grades` has the rows of each query's judged documents, or -1 for one that the collection lacks.

        A document with a grade below 0 is left out of that query's ranking.
        """
        units, size = normalize(queries), max(SCORES_AT_ONCE // self.documents.shape[0], 16)
        scores = [
            _score_ranking(cosines, grades.take(slice(at, at + 1)))
            for start in range(0, len(grades), size)
            for block in [safe_sparse_dot(units[start : start + size], self.documents.T, dense_output=True)]
            for at, cosines in enumerate(block, start)
        ]
        self.scores.append(torch.tensor(scores, dtype=torch.float64))

    def compute(self) -> dict[str, Tensor]:
        return dict(zip(("ndcg_at_10", "recall_at_100"), dim_zero_cat(self.scores).reshape(-1, 2).T, strict=True))


def _score_ranking(cosines: np.ndarray, judged: Rows) -> tuple[float, float]:
    rows, grades = judged.ids, judged.values
    best = np.sort(grades[grades > 0])[::-1]
    if not len(best):
        return 0, 0
    cosines[rows[(rows >= 0) & (grades < 0)]] = -np.inf
    findable = (rows >= 0) & (grades > 0)
    ranked, own = np.sort(-cosines), -cosines[rows[findable]]
    first, last = ranked.searchsorted(own), ranked.searchsorted(own, "right")

    def mean_weights(of_ranks: np.ndarray) -> np.ndarray:
        """Of each relevant document, over the ranks that it is tied for. Later ranks weigh nothing."""
        sums = np.append(0, of_ranks.cumsum())
        return (sums.take(last, mode="clip") - sums.take(first, mode="clip")) / (last - first)

    ideal = best[: len(DISCOUNTS)] @ DISCOUNTS[: len(best)]
    return grades[findable] @ mean_weights(DISCOUNTS) / ideal, mean_weights(np.ones(DEPTH)).sum() / len(best)
