"""The Neural Variational Document Model (Miao et al., 2016): words are independent given z."""

from dataclasses import dataclass

import torch
from torch import Tensor

from docvecs.models.softmax import log_likelihood
from docvecs.models.variational import Decoder, VariationalModel
from docvecs.text.documents import Documents


@dataclass(eq=False, kw_only=True)
class Nvdm(VariationalModel):
    def make_decoder(self) -> Decoder:
        return Decoder(self.encoder, self.dim)

    def sampled_reconstruction(self, documents: Documents, z: Tensor) -> Tensor:
        return log_likelihood(documents.counts, z, self.decoder.words, self.decoder.bias)  # Eq. 2

    def reconstruction(self, documents: Documents, z: Tensor) -> Tensor:
        return torch.stack([self.sampled_reconstruction(documents, sample) for sample in z.unbind(1)]).mean(0)
