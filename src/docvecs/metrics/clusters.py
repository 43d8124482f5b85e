"""The cluster metrics of the SAVAE paper, Eq. 12 to 14: cosine distances to the centroids of the labels."""

import torch
from torch import Tensor
from torch.nn.functional import normalize
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from docvecs.text.rows import Rows


class Clusters(Metric):
    """A document belongs to the cluster of each of its labels. The spreads are taken across clusters."""

    full_state_update = False
    vectors: list[Tensor]
    labels: list[Tensor]

    def __init__(self) -> None:
        super().__init__(sync_on_compute=False)
        self.add_state("vectors", [], "cat")
        self.add_state("labels", [], "cat")

    def update(self, vectors: Tensor, labels: Rows) -> None:
        self.vectors.append(vectors[torch.from_numpy(labels.owners)])
        self.labels.append(torch.from_numpy(labels.ids))

    def compute(self) -> dict[str, Tensor]:
        vectors = dim_zero_cat(self.vectors).double()
        _, clusters, sizes = dim_zero_cat(self.labels).unique(return_inverse=True, return_counts=True)

        def cluster_means(values: Tensor) -> Tensor:
            return torch.bincount(clusters, values) / sizes

        centroids = normalize(vectors.new_zeros(len(sizes), vectors.shape[1]).index_add_(0, clusters, vectors))
        own, nearest_other = [], []
        size = max((1 << 22) // len(sizes), 1)
        for part, its_clusters in zip(vectors.split(size), clusters[:, None].split(size), strict=True):
            distances = (1 - normalize(part) @ centroids.T).clamp(min=0)
            own.append(distances.gather(1, its_clusters)[:, 0])
            nearest_other.append(distances.scatter_(1, its_clusters, torch.inf).amin(1))
        inside, outside = torch.cat(own), torch.cat(nearest_other)

        spread = cluster_means(inside)  # pi
        between = (1 - centroids @ centroids.T).clamp(min=0).fill_diagonal_(torch.inf)
        davies_bouldin = ((spread[:, None] + spread) / between).amax(1)  # Eq. 12
        silhouette = cluster_means((outside - inside) / torch.maximum(inside, outside).clamp(min=1e-12))  # Eq. 14
        return {
            "davies_bouldin": davies_bouldin.mean(),
            "davies_bouldin_std": davies_bouldin.std(correction=0),
            "dunn": between.min() / spread.max(),  # Eq. 13
            "silhouette": silhouette.mean(),
            "silhouette_std": silhouette.std(correction=0),
        }
