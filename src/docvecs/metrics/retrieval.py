"""Retrieval: each query ranks a gallery by cosine."""

import numpy as np
import torch
from sklearn.preprocessing import normalize
from sklearn.utils import check_array
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from threadpoolctl import threadpool_limits
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from docvecs.text.rows import Rows
from docvecs.threads import map_ahead

RECALL_LEVELS = np.concatenate([[0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005], np.arange(1, 101) / 100])
SCORES_AT_ONCE = 1 << 22
COSINE_BITS = 24  # float32's own precision near 1


class Retrieval(Metric):
    """MAP, precision at 10 and the precision-recall curve. Relevance is the Jaccard similarity of label sets.

    Tied documents are retrieved together, as in scikit-learn's `average_precision_score`, so their order in
    the gallery cannot matter. A query with no relevant document scores 0.
    """

    full_state_update = False
    average_precisions: list[Tensor]
    precisions_at_10: list[Tensor]
    curve_sum: Tensor

    def __init__(self, gallery: Tensor, labels: Rows, rows: np.ndarray | None = None) -> None:
        """With `rows`, only those of the gallery are ranked, and the labels are theirs."""
        super().__init__(sync_on_compute=False)
        if rows is not None and 2 * len(rows) < len(gallery):
            gallery, rows = gallery[rows], None
        self.gallery = check_array(gallery, accept_sparse=True)  # not normalised, as a large one bears no copy
        self.rows, self.norms = rows, row_norms(self.gallery).clip(1e-12)
        self.label_counts = labels.lengths.astype(np.int32)
        self.possible_counts = np.arange(self.label_counts.max() + 1)
        self.having_label = labels.matrix(int(labels.ids.max()) + 1).tocsc()
        self.add_state("average_precisions", [], "cat")
        self.add_state("precisions_at_10", [], "cat")
        self.add_state("curve_sum", torch.zeros(len(RECALL_LEVELS), dtype=torch.float64), "sum")

    def update(self, queries: Tensor, labels: Rows) -> None:
        size = max(SCORES_AT_ONCE // self.gallery.shape[0], 20)  # fewer would wait for the gallery to be read
        # scikit-learn makes a tensor float64, and each product would then copy the gallery to match.
        scaled = normalize(queries).astype(self.gallery.dtype) * -(1 << COSINE_BITS)

        def score_block(start: int) -> list[np.ndarray]:
            distances = safe_sparse_dot(scaled[start : start + size], self.gallery.T, dense_output=True)
            distances /= self.norms
            ranked = distances if self.rows is None else (row.take(self.rows) for row in distances)
            return [
                _score_ranking(*self._rank(row, labels.ids[labels.offsets[at] : labels.offsets[at + 1]]))
                for at, row in enumerate(ranked, start)
            ]

        with threadpool_limits(1, "blas"):
            blocks = list(map_ahead(score_block, range(0, len(labels), size), torch.get_num_threads()))
        scores = torch.from_numpy(np.concatenate(blocks))
        self.average_precisions.append(scores[:, 0])
        self.precisions_at_10.append(scores[:, 1])
        self.curve_sum += scores[:, 2:].sum(0)

    def _rank(self, distances: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, int, np.ndarray]:
        """Sorted keys, how many of their low bits are a code for relevance, and each code's relevance.

        A key holds a document's distance, the labels that it shares, and the labels that it has. Sorting such
        integers is far faster than an argsort, and 32 bits are nearly always enough.
        """
        shared = np.arange(len(labels) + 1)[:, None]
        relevances = (shared / np.maximum(self.possible_counts + len(labels) - shared, 1)).ravel()
        bits, limit = (len(relevances) - 1).bit_length(), (1 << COSINE_BITS) - 1
        kind = np.int32 if COSINE_BITS + bits < 32 else np.int64
        keys: np.ndarray = distances.clip(-limit, limit, out=distances).astype(kind)
        keys <<= bits
        keys += self.label_counts
        having, step = self.having_label, keys.dtype.type(len(self.possible_counts))
        for label in labels[labels < having.shape[1]]:
            np.add.at(keys, having.indices[having.indptr[label] : having.indptr[label + 1]], step)
        keys.sort()
        return keys, bits, relevances

    def compute(self) -> dict[str, Tensor]:
        each = dim_zero_cat(self.average_precisions)
        return {
            "map": each.mean(),
            "precision_at_10": dim_zero_cat(self.precisions_at_10).mean(),
            "curve": self.curve_sum / len(each),
            "average_precisions": each,
        }


def _score_ranking(keys: np.ndarray, bits: int, relevances: np.ndarray) -> np.ndarray:
    """Average precision, precision at 10, then the precision at each recall level."""
    code = (1 << bits) - 1
    places = np.flatnonzero(keys & code >= np.argmax(relevances > 0))
    if not len(places):
        return np.zeros(2 + len(RECALL_LEVELS))
    # Precision matters only where a tie with a relevant document ends, and those sort last in their tie.
    relevant = keys.take(places)
    ends = np.flatnonzero(np.append((relevant[1:] ^ relevant[:-1]).view(f"u{keys.itemsize}") > code, True))
    found = relevances.take(relevant & code).cumsum().take(ends)
    precision = found / (places.take(ends) + 1)
    average_precision = (precision[0] * found[0] + precision[1:] @ (found[1:] - found[:-1])) / found[-1]
    curve = precision[np.searchsorted(found, RECALL_LEVELS * found[-1] * (1 - 1e-9))]

    cut = min(10, len(keys))  # a tie that spans rank 10 counts at its mean relevance
    first, last = keys.searchsorted(keys[cut - 1] & ~code), keys.searchsorted(keys[cut - 1] | code, "right")
    top = relevances.take(keys[:last] & code)
    at_10 = (top[:first].sum() + (cut - first) * top[first:].mean()) / cut
    return np.append([average_precision, at_10], curve)
