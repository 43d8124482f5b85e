"""Going on from an earlier model, without its texts."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from docvecs.inference.model import Model
from docvecs.inference.spelling import SpellingPooling
from docvecs.models.parts import in_bytes
from docvecs.models.regression import BROAD_DIM, evidence_in, neighbourhoods, per_length, walked, word_term
from docvecs.text.vocabulary import Vocabulary

AXES_PER_TOPIC_AXIS = 8
SEEN_WEIGHT = 1.5
FOUND_WEIGHT = 1.2
OLD_TOPIC_WEIGHT = -0.5
DOUBT = 2


def with_words(earlier: Model, words: list[str]) -> Model:
    """The same model with these words first, and then its others. A new word has the vector that it had unknown."""
    encoder, found = earlier.encoder, earlier.vocabulary.find(words)
    assert isinstance(encoder, SpellingPooling)
    others = np.setdiff1d(np.arange(encoder.n_words), found)
    vocabulary = Vocabulary(words + [earlier.words[at] for at in others], earlier.vocabulary.tokenizer)
    sources = np.concatenate([found, others, np.arange(encoder.n_words, len(encoder.weights["importance"]))])
    is_new = sources < 0

    table, scales = encoder.weights["table.weight"][sources], encoder.weights["importance"][sources]
    spelt = encoder.spell([words[at] for at in np.flatnonzero(is_new)])
    table[is_new], scales[is_new] = in_bytes(torch.from_numpy(encoder.sums(spelt)))
    evidence = np.append(encoder.weights["evidence"], np.float32(0))[sources[: len(vocabulary)]]
    moved, keys = np.argsort(sources)[is_new.sum() :], encoder.weights["phrases"]
    phrases = moved[keys >> 32] << 32 | moved[keys & 0xFFFFFFFF]
    own = {"table.weight": table, "importance": scales, "evidence": evidence, "phrases": phrases}
    return Model(earlier.name, vocabulary, replace(encoder, n_words=len(vocabulary), weights=encoder.weights | own))


def gone_on(earlier: Model, texts: list[str], fresh: Tensor, documents_each: float) -> SpellingPooling:
    """After learning the topics that a `fresh` fit found in these texts, each of which stands for several.

    The first axes hold the earlier topics, which new texts were wrongly drawn to. So those fade, and the new topics
    grow on the other axes. A word moves only as far as its new evidence outweighs its old.
    """
    encoder, sample = earlier.encoder, earlier.vocabulary.documents(texts)
    assert isinstance(encoder, SpellingPooling)
    vectors, split = torch.from_numpy(encoder.pooled(sample)), encoder.dim // AXES_PER_TOPIC_AXIS
    units, walk = normalize(vectors), neighbourhoods(fresh)
    as_seen, as_found = walked(units[:, split:], walk), walked(normalize(fresh[:, :BROAD_DIM]), walk)
    # The turn that brings the topics nearest to how the earlier model saw them, even if it saw nothing of them.
    left, _, right = torch.linalg.svd((as_found.T @ as_seen).double(), full_matrices=False)
    new_topics = as_seen * SEEN_WEIGHT + as_found @ (left @ right).float() * FOUND_WEIGHT
    changes = torch.cat([units[:, :split] * OLD_TOPIC_WEIGHT, new_topics], 1)
    words = per_length(encoder.damped(sample.counts).matrix(encoder.n_words), vectors)
    term = word_term(words, changes, DOUBT, encoder.weights["evidence"] / documents_each)

    weights, used = {name: array.copy() for name, array in encoder.weights.items()}, term.spread.nonzero()[0]
    weights["table.weight"][used], weights["importance"][used] = in_bytes(
        term.table + torch.from_numpy(encoder.rows(used))
    )
    weights["evidence"] += evidence_in(words, documents_each)
    return replace(encoder, weights=weights)
