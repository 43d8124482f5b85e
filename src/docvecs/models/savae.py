"""The Sequence-Aware Variational Autoencoder (Holmer and Marfurt): z and the last k words predict the next."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from docvecs.encoders.linear import linear
from docvecs.encoders.mlp import MlpEncoder
from docvecs.encoders.table import Table, pool, tensor
from docvecs.models.positions import choose_positions
from docvecs.models.softmax import SAFE_LOG_NORMALISER, cells_of, rows_at_once, total_log_likelihood
from docvecs.models.variational import Decoder, VariationalModel
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows


class SequenceDecoder(Decoder):
    def __init__(self, encoder: MlpEncoder) -> None:
        super().__init__(encoder, 2 * encoder.dim)
        self.local = Table(torch.randn(encoder.n_words, encoder.dim) * 0.01)  # h_w
        self.local_bias = nn.Parameter(torch.zeros(encoder.dim))  # c

    def halves(self) -> list[Tensor]:
        """Of the output vectors: the one that meets z, and the one that meets h."""
        return [half.contiguous() for half in self.words.chunk(2, 1)]


@dataclass(eq=False, kw_only=True)
class Savae(VariationalModel):
    context: int  # k
    positions: int | None

    may_be_zero = VariationalModel.may_be_zero | {"context"}

    def make_decoder(self) -> SequenceDecoder:
        self.decoder: SequenceDecoder
        return SequenceDecoder(self.encoder)

    def local_context(self, tokens: Rows, entries: np.ndarray, owners: np.ndarray) -> Tensor:
        previous = tokens.windows(entries, owners, self.context)
        return torch.sigmoid(self.decoder.local_bias + self.decoder.local.pool(previous))  # Eq. 10

    def sampled_reconstruction(self, documents: Documents, z: Tensor, weights: np.ndarray) -> Tensor:
        """Eq. 9, whose logits are split into a part for the document and what each position's context adds."""
        of_z, of_h = self.decoder.halves()
        empty_context = self.decoder.local_bias.detach().sigmoid()
        shared = linear(z, of_z, self.training_bias() + of_h @ empty_context).float()  # (documents, words)
        at = choose_positions(self.targets(documents.tokens), self.positions, self.rng)
        h = self.local_context(documents.tokens, at.entries, at.owners)
        words = at.words.scaled(weights)
        sampled = total_log_likelihood(words, h - empty_context, of_h, shared)
        # The document's part of the numerator needs no positions. Swap its estimate for its exact value, which
        # removes most of the gradient's noise.
        counts = self.targets(documents.counts).scaled(weights)
        cells = np.concatenate([cells_of(rows, len(of_z)) for rows in (counts, words)])
        logits = shared.flatten().index_select(0, tensor(cells, z))  # `take`'s gradient would add up in any order
        return sampled + (logits * tensor(np.concatenate([counts.values, -words.values]), z)).sum()

    @torch.no_grad()
    def reconstruction(self, documents: Documents, z: Tensor) -> Tensor:
        """Eq. 9 at every position. exp(logit) is a factor for z times a factor for h, so the normalisers for
        all samples at all of a document's positions are one matrix product."""
        tokens, bias = documents.tokens, self.decoder.bias
        of_z, of_h = self.decoder.halves()
        total = (z.mean(1) * pool(documents.counts, of_z)).sum(1).double()
        size = rows_at_once(len(bias))
        for start in range(0, len(tokens.ids), size):
            entries = np.arange(start, min(start + size, len(tokens.ids)))
            owners = tokens.owners[entries]
            present, places, lengths = np.unique(owners, return_inverse=True, return_counts=True)
            h_logits = linear(self.local_context(tokens, entries, owners), of_h, bias)  # (positions, words)
            z_logits = z[present] @ of_z.T  # (documents, samples, words)
            h_logits -= h_logits.amax(1, keepdim=True)
            z_logits -= (z_largest := z_logits.amax(2, keepdim=True))
            factors = zip(h_logits.exp().split(lengths.tolist()), z_logits.exp(), strict=True)
            log_normalisers = torch.cat([z_factor @ h_factor.T for h_factor, z_factor in factors], 1).log()
            if log_normalisers.min() < -SAFE_LOG_NORMALISER:  # the factors peak at other words, and terms underflow
                log_normalisers = torch.stack([(one[places] + h_logits).logsumexp(1) for one in z_logits.unbind(1)])
            numerators = h_logits.gather(1, tensor(tokens.ids[entries, None], z).long())[:, 0]
            total.index_add_(0, tensor(owners, z), (numerators - log_normalisers.mean(0)).double())
            total[present] -= z_largest.mean((1, 2)) * tensor(lengths, z)
        return total.float()

    def word_tables(self) -> dict[str, Tensor]:
        """The half of a global vector that meets h grows much the longer, and hides the topic in the other."""
        local = {"local": self.decoder.local.weight} if self.context else {}
        return super().word_tables() | {"topical": self.decoder.halves()[0]} | local
