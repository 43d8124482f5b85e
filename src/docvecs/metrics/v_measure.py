"""How well clusters found without the labels agree with them."""

import warnings

import torch
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import v_measure_score
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

STARTS = 3


class VMeasure(Metric):
    """The mean V-measure of a few runs of k-means on unit vectors, with as many clusters as there are labels."""

    full_state_update = False
    vectors: list[Tensor]
    labels: list[Tensor]

    def __init__(self) -> None:
        super().__init__(sync_on_compute=False)
        self.add_state("vectors", [], "cat")
        self.add_state("labels", [], "cat")

    def update(self, vectors: Tensor, labels: Tensor) -> None:
        """One label for each vector."""
        self.vectors.append(vectors)
        self.labels.append(labels)

    def compute(self) -> Tensor:
        units, labels = normalize(dim_zero_cat(self.vectors)), dim_zero_cat(self.labels)
        runs = (KMeans(len(labels.unique()), random_state=seed) for seed in range(STARTS))
        # One thread gives the same sums on any machine. It warns if there are fewer distinct vectors than clusters.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return torch.tensor([v_measure_score(labels, run.fit_predict(units)) for run in runs]).mean()
