"""Finding the one right document for each query."""

import torch
from torch import Tensor
from torch.nn.functional import normalize
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat


class ReciprocalRank(Metric):
    """The mean of 1 / rank, by cosine, of target `i` among all targets for query `i`."""

    full_state_update = False
    queries: list[Tensor]
    targets: list[Tensor]

    def __init__(self) -> None:
        super().__init__(sync_on_compute=False)
        self.add_state("queries", [], "cat")
        self.add_state("targets", [], "cat")

    def update(self, queries: Tensor, targets: Tensor) -> None:
        self.queries.append(normalize(queries))
        self.targets.append(normalize(targets))

    def compute(self) -> Tensor:
        return self.each().mean()

    def each(self) -> Tensor:
        queries, targets = dim_zero_cat(self.queries), dim_zero_cat(self.targets)
        blocks = torch.arange(len(queries)).split(512)
        return torch.cat([reciprocal_ranks(queries[rows] @ targets.T, rows) for rows in blocks])


def reciprocal_ranks(scores: Tensor, answers: Tensor) -> Tensor:
    """1 / rank of each row's answer. Where it is tied, the mean over the ranks that it might take."""
    right = scores.gather(1, answers[:, None])
    above, level = (scores > right).sum(1).double(), (scores >= right).sum(1).double()
    return (torch.digamma(level + 1) - torch.digamma(above + 1)) / (level - above)
