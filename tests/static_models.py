"""Tiny static models, in the formats of model2vec and sentence-transformers."""

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models


def write_static(folder, pieces, tensor="embeddings", **more):
    """A WordPiece model with random vectors, which it returns."""
    folder.mkdir(parents=True)
    tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(pieces)}))
    tokenizer.decoder = decoders.WordPiece()
    tokenizer.save(str(folder / "tokenizer.json"))
    vectors = np.random.default_rng(0).standard_normal((len(pieces), 12), np.float32)
    save_file({tensor: vectors, **more}, folder / "model.safetensors")
    return vectors
