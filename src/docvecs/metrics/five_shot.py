"""How well a few examples of each label sort new documents."""

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from docvecs.metrics.probe import is_right
from docvecs.text.rows import Rows

SHOTS = 5
DRAWS = 10


class FiveShot(Metric):
    """Accuracy of the nearest label's mean, by cosine between unit vectors less their training mean.

    Each draw takes five examples of a label, or all if it has fewer. With several labels, any one is right.
    """

    full_state_update = False
    right: list[Tensor]

    def __init__(self, vectors: Tensor, labels: Rows) -> None:
        super().__init__(sync_on_compute=False)
        self.add_state("right", [], "cat")
        units, rng = normalize(vectors), np.random.default_rng(0)
        self.centre = np.asarray(units.mean(0)).ravel()
        self.classes, classes, sizes = np.unique(labels.ids, return_inverse=True, return_counts=True)
        is_example = np.arange(len(classes)) - np.repeat(sizes.cumsum() - sizes, sizes) < SHOTS
        shares = (1 / np.minimum(sizes, SHOTS)).astype(units.dtype)
        self.means = []
        for _ in range(DRAWS):
            drawn = np.lexsort((rng.random(len(classes)), classes))[is_example]
            cells = classes[drawn], labels.owners[drawn]
            averaging = csr_array((shares[classes[drawn]], cells), (len(sizes), len(labels)))
            self.means.append(normalize(safe_sparse_dot(averaging, units, dense_output=True) - self.centre))

    def update(self, vectors: Tensor, labels: Rows) -> None:
        units = normalize(vectors)
        nearest = ((units @ means.T - self.centre @ means.T).argmax(1) for means in self.means)
        self.right.append(torch.from_numpy(np.mean([is_right(self.classes[each], labels) for each in nearest], 0)))

    def compute(self) -> dict[str, Tensor]:
        right = dim_zero_cat(self.right)
        return {"five_shot": right.mean(), "right": right}
