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
    members: list[Tensor]  # pairs of a vector's row and one of its labels

    def __init__(self) -> None:
        super().__init__(sync_on_compute=False)
        self.add_state("vectors", [], "cat")
        self.add_state("members", [], "cat")

    def update(self, vectors: Tensor, labels: Rows) -> None:
        rows = torch.from_numpy(labels.owners) + sum(map(len, self.vectors))
        self.members.append(torch.stack([rows, torch.from_numpy(labels.ids)], 1))
        self.vectors.append(vectors)

    def compute(self) -> dict[str, Tensor]:
        vectors, (rows, labels) = dim_zero_cat(self.vectors), dim_zero_cat(self.members).T
        _, clusters, sizes = labels.unique(return_inverse=True, return_counts=True)

        def cluster_means(values: Tensor) -> Tensor:
            return torch.bincount(clusters, values) / sizes

        size = max((1 << 22) // max(len(sizes), vectors.shape[1]), 1)
        blocks = list(zip(rows.split(size), clusters[:, None].split(size), strict=True))
        sums = torch.zeros(len(sizes), vectors.shape[1], dtype=torch.float64)
        for its_rows, its_clusters in blocks:
            sums.index_add_(0, its_clusters[:, 0], vectors[its_rows].double())
        centroids, own, nearest_other = normalize(sums), [], []
        for its_rows, its_clusters in blocks:
            distances = (1 - normalize(vectors[its_rows].double()) @ centroids.T).clamp(min=0)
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
