"""The encoder and the ELBO that NVDM and SAVAE share. Equation numbers are those of the SAVAE paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from docvecs.encoders.mlp import MlpEncoder
from docvecs.models.base import LikelihoodModel
from docvecs.models.softmax import log_unigram
from docvecs.models.weighting import idf, kept_shares, subsampled
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows

MAX_LOG_SIGMA = 5  # the raw counts of a very long document can overflow its exponential
LEAST_THRESHOLD = 0.2  # of subsampling, as a share of the mean word's frequency


class Decoder(nn.Module):
    """Everything but the way to the posterior's mean, which is the document's vector."""

    def __init__(self, encoder: MlpEncoder, width: int) -> None:
        super().__init__()
        self.log_sigma = nn.Linear(encoder.form.hidden[-1], encoder.dim)
        for parameter in self.log_sigma.parameters():
            nn.init.zeros_(parameter)  # or a long document overflows in the first steps
        self.words = nn.Parameter(torch.randn(encoder.n_words, width) * 0.01)  # x_w
        self.bias = nn.Parameter(torch.zeros(encoder.n_words))  # b_w


@dataclass(eq=False, kw_only=True)
class VariationalModel(LikelihoodModel):
    hidden: list[int]
    tf_idf: bool
    dropout: float
    length_power: float
    subsample: float | None
    decoder_lr_factor: float
    eval_samples: int

    may_be_zero = LikelihoodModel.may_be_zero | {"length_power"}

    def build(self) -> None:
        self.encoder: MlpEncoder = self.make_encoder(self.n_words)
        nn.init.normal_(self.encoder.table.weight, std=0.01)
        if self.tf_idf:
            bags = (chunk.counts for chunk in self.documents.chunks())
            self.encoder.form.weights["importance"] = idf(bags, self.n_words, 1)
        self.decoder = self.make_decoder()
        self.decoder.bias.data = log_unigram(self.documents, self.n_words)
        self.keep = None
        if self.subsample:  # in a small vocabulary every word is common, and too little would be left to learn from
            threshold = max(self.subsample, LEAST_THRESHOLD / self.n_words)
            self.keep = kept_shares(self.documents.word_counts(self.n_words), threshold)
            self.log_keep = np.log(self.keep)

    def make_encoder(self, n_words: int) -> MlpEncoder:
        return MlpEncoder(n_words, self.dim, self.hidden, self.tf_idf, self.tf_idf)

    def make_decoder(self) -> Decoder:
        raise NotImplementedError

    def parameter_groups(self) -> list[dict[str, Any]]:
        """The encoder adds up many rows, so it needs a rate at which the decoder would barely move."""
        predicting = [weight for name, weight in self.decoder.named_parameters() if not name.startswith("log_sigma")]
        inferring = [*self.encoder.parameters(), *self.decoder.log_sigma.parameters()]
        return [{"params": inferring}, {"params": predicting, "lr": self.lr * self.decoder_lr_factor}]

    def reconstruction(self, documents: Documents, z: Tensor) -> Tensor:
        """log p(document | z) for z of shape (documents, samples, dim), as the mean over the samples."""
        raise NotImplementedError

    def sampled_reconstruction(self, documents: Documents, z: Tensor, weights: np.ndarray) -> Tensor:
        """The training term: an estimate of the weighted sum of `reconstruction`, for z of shape (documents, dim)."""
        raise NotImplementedError

    def targets(self, words: Rows) -> Rows:
        """What the decoder is trained to predict."""
        return words if self.keep is None else subsampled(words, self.keep)

    def training_bias(self) -> Tensor:
        """Dropping words lowers their odds by a known factor. It is added here, so that b_w need not learn it."""
        return self.decoder.bias if self.keep is None else self.decoder.bias + self.tensor(self.log_keep)

    def infer(self, counts: Rows, samples: int) -> tuple[Tensor, Tensor]:
        """Draws from q(z | document), and its KL divergence from the standard normal."""
        mean, hidden = self.encoder.run(counts)
        log_sigma = self.decoder.log_sigma(hidden).clamp(max=MAX_LOG_SIGMA)
        return _Gaussian.apply(mean.float(), log_sigma.float(), self.normal(len(mean), samples, self.dim))

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        documents = self.documents.take(rows)
        seen = documents.counts
        if self.dropout:
            seen = seen.keep(self.rng.random(len(seen.ids), np.float32) >= self.dropout)
        z, kl = self.infer(seen, samples=1)
        # At a power of 0, a few very long documents make up most of the gradient.
        weights = documents.lengths.astype(np.float32) ** -self.length_power / len(rows)
        loss = (self.tensor(weights) * kl).sum() - self.sampled_reconstruction(documents, z.squeeze(1), weights)
        return {"loss": loss, "kl": kl.detach().mean()}  # Eq. 11

    def log_likelihood(self, documents: Documents) -> Tensor:
        z, kl = self.infer(documents.counts, self.eval_samples)
        return self.reconstruction(documents, z) - kl  # Eq. 11

    def word_tables(self) -> dict[str, Tensor]:
        return {"global": self.decoder.words}


class _Gaussian(torch.autograd.Function):
    """mean + sigma * noise, and the KL divergence. Autograd would take three times as many small steps."""

    @staticmethod
    def forward(ctx: Any, mean: Tensor, log_sigma: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        sigma = log_sigma.exp()
        offsets, excess = sigma[:, None] * noise, sigma * sigma - 1
        ctx.save_for_backward(mean, offsets, excess)
        return mean[:, None] + offsets, excess.addcmul(mean, mean).sub_(log_sigma, alpha=2).sum(1) / 2

    @staticmethod
    def backward(ctx: Any, of_z: Tensor, of_kl: Tensor) -> Any:
        (mean, offsets, excess), of_kl = ctx.saved_tensors, of_kl[:, None]
        return of_z.sum(1).addcmul_(of_kl, mean), (of_z * offsets).sum(1).addcmul_(of_kl, excess), None
