"""The Neural Variational Document Model (Miao et al., 2016): words are independent given z."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from docvecs.models.softmax import log_likelihood
from docvecs.models.variational import Decoder, VariationalModel
from docvecs.text.documents import Documents


@dataclass(eq=False, kw_only=True)
class Nvdm(VariationalModel):
    def make_decoder(self) -> Decoder:
        return Decoder(self.encoder, self.dim)

    def sampled_reconstruction(self, documents: Documents, z: Tensor, weights: np.ndarray) -> Tensor:
        counts = self.targets(documents.counts).scaled(weights)
        return log_likelihood(counts, z, self.decoder.words, self.training_bias()).sum()

    def reconstruction(self, documents: Documents, z: Tensor) -> Tensor:
        words, bias = self.decoder.words, self.decoder.bias
        samples = [log_likelihood(documents.counts, sample, words, bias) for sample in z.unbind(1)]  # Eq. 2
        return torch.stack(samples).mean(0)
