"""Retrieval: each query ranks a gallery by cosine."""

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.nn.functional import normalize
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from docvecs.text.rows import Rows
from docvecs.threads import map_ahead

RECALL_LEVELS = np.concatenate([[0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005], np.arange(1, 101) / 100])
SCORES_AT_ONCE = 1 << 22


class Retrieval(Metric):
    """MAP, precision at 10 and the precision-recall curve. Relevance is the Jaccard similarity of label sets.

    Tied documents are retrieved together, as in scikit-learn's `average_precision_score`, so their order in
    the gallery cannot matter. A query with no relevant document scores 0.
    """

    full_state_update = False
    average_precisions: list[Tensor]
    precisions_at_10: list[Tensor]
    curve_sum: Tensor

    def __init__(self, gallery: Tensor, labels: Rows) -> None:
        super().__init__()
        self.gallery = normalize(gallery)
        self.label_counts = labels.lengths.astype(np.float32)
        self.having_label = labels.matrix(int(labels.ids.max()) + 1).tocsc()
        self.add_state("average_precisions", [], "cat")
        self.add_state("precisions_at_10", [], "cat")
        self.add_state("curve_sum", torch.zeros(len(RECALL_LEVELS), dtype=torch.float64), "sum")

    def update(self, queries: Tensor, labels: Rows) -> None:
        size = max(SCORES_AT_ONCE // len(self.gallery), 16)
        queries, gallery = normalize(queries).numpy(), self.gallery.numpy()  # type: ignore[assignment]

        def score_block(start: int) -> list[np.ndarray]:
            similarities = queries[start : start + size] @ gallery.T
            return [
                _score_ranking(row, self._relevance(labels.ids[labels.offsets[at] : labels.offsets[at + 1]]))
                for at, row in enumerate(similarities, start)
            ]

        with threadpool_limits(1, "blas"):
            blocks = list(map_ahead(score_block, range(0, len(queries), size), torch.get_num_threads()))
        scores = torch.from_numpy(np.concatenate(blocks))
        self.average_precisions.append(scores[:, 0])
        self.precisions_at_10.append(scores[:, 1])
        self.curve_sum += scores[:, 2:].sum(0)

    def _relevance(self, labels: np.ndarray) -> np.ndarray:
        having, shared = self.having_label, np.zeros(len(self.label_counts), np.float32)
        for label in labels[labels < having.shape[1]]:
            shared[having.indices[having.indptr[label] : having.indptr[label + 1]]] += 1
        return shared / (self.label_counts + np.float32(len(labels)) - shared)

    def compute(self) -> dict[str, Tensor]:
        each = dim_zero_cat(self.average_precisions)
        return {
            "map": each.mean(),
            "precision_at_10": dim_zero_cat(self.precisions_at_10).mean(),
            "curve": self.curve_sum / len(each),
            "average_precisions": each,
        }


def _score_ranking(similarities: np.ndarray, relevance: np.ndarray) -> np.ndarray:
    """Average precision, precision at 10, then the precision at each recall level."""
    # One integer holds a document's distance and its relevance: sorting those is far faster than an argsort.
    distances = ((1 - similarities) * np.float32(1 << 29)).astype(np.int64)
    keys = distances << 32
    keys |= relevance.view(np.int32)
    keys.sort()
    distances = keys >> 32
    found = np.cumsum(keys.astype(np.int32).view(np.float32), dtype=np.float64)
    if not found[-1]:
        return np.zeros(2 + len(RECALL_LEVELS))
    ends_tie = np.append(distances[1:] != distances[:-1], True)
    ranks, found = np.flatnonzero(ends_tie) + 1.0, found[ends_tie]
    precision = found / ranks
    average_precision = (precision[0] * found[0] + precision[1:] @ (found[1:] - found[:-1])) / found[-1]
    cut = min(10, len(keys))  # a tie that spans rank 10 counts at its mean relevance
    at_10 = np.interp(cut, np.append(0, ranks[:cut]), np.append(0, found[:cut])) / cut
    curve = precision[np.searchsorted(found, RECALL_LEVELS * found[-1] * (1 - 1e-9))]
    return np.append([average_precision, at_10], curve)
