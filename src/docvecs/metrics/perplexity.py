"""Perplexity in both of its conventions."""

import torch
from torch import Tensor
from torchmetrics import Metric


class Perplexity(Metric):
    """`perplexity_per_document` weighs documents equally, and `perplexity_per_token` weighs tokens equally.

    An empty document has no tokens to predict, so it has no part in either.
    """

    full_state_update = False
    sums: Tensor  # of log-likelihoods for each token, documents, log-likelihoods, tokens

    def __init__(self) -> None:
        super().__init__(sync_on_compute=False)
        self.add_state("sums", torch.zeros(4, dtype=torch.float64), "sum")

    def update(self, log_likelihoods: Tensor, lengths: Tensor) -> None:
        values, lengths = log_likelihoods[lengths > 0].double(), lengths[lengths > 0].double()
        self.sums += torch.stack([values / lengths, torch.ones_like(values), values, lengths]).sum(1)

    def compute(self) -> dict[str, Tensor]:
        per_document, per_token = (-self.sums[0::2] / self.sums[1::2]).exp()
        return {"perplexity_per_document": per_document, "perplexity_per_token": per_token}
