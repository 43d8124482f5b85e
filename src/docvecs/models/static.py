"""Pretrained tables of word pieces: WordLlama's, or one in model2vec's or sentence-transformers' format."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from scipy.sparse import csr_array
from tokenizers import Tokenizer
from torch import Tensor

from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.inference.pieces import WIDTH, Pieces
from docvecs.models.parts import product

WORDLLAMA = "wordllama"
_WORDLLAMA_FILES = "tokenizers/l2_supercat_tokenizer_config.json", "weights/l2_supercat_256.safetensors"
_FILES = "tokenizer.json", "model.safetensors"
_FOLDERS = "", "0_StaticEmbedding/"


@dataclass(frozen=True)
class StaticTable:
    pieces: Pieces
    vectors: Tensor  # a row for each piece
    spellings: frozenset[str]

    def has_whole(self, words: list[str]) -> np.ndarray:
        return np.array([f" {word}" in self.spellings for word in words])


def static_table(source: str) -> StaticTable:
    """`source` is `WORDLLAMA`, a folder, or else a name on the Hugging Face Hub."""
    if source == WORDLLAMA:
        return _wordllama()
    try:
        return _read(*_files_in(_folder(source)))
    except Exception as error:  # the hub, the files and the libraries each have errors of their own
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
        raise DocvecsError(
            f"Cannot start from {source}: {cause}. model.start takes {WORDLLAMA}, an earlier run's folder, or a static "
            "model of model2vec or sentence-transformers. A transformer can be model.teacher."
        ) from error


@cache
def _wordllama() -> StaticTable:
    # Importing the package would set up the program's logging.
    return _read(*(Path(str(distribution(WORDLLAMA).locate_file(f"wordllama/{name}"))) for name in _WORDLLAMA_FILES))


def _folder(source: str) -> Path:
    path = typed_path(source)
    if path.is_dir():
        return path
    if len(path.parts) != 2 or path.parent.exists():  # a mistyped path is not to be sent anywhere
        raise FileNotFoundError("there is no such folder")
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(source, allow_patterns=[folder + name for folder in _FOLDERS for name in _FILES]))


def _files_in(root: Path) -> list[Path]:
    for folder in _FOLDERS:
        files = [root / folder / name for name in _FILES]
        if all(map(Path.is_file, files)):
            return files
    raise FileNotFoundError(f"it has no {' and '.join(_FILES)}")


def _read(tokenizer: Path, weights: Path) -> StaticTable:
    tensors = load_file(weights)
    if (vectors := tensors.get("embeddings", tensors.get("embedding.weight"))) is None:
        raise ValueError("it is not a static model")
    vectors = vectors.float()
    if "mapping" in tensors:  # model2vec can let pieces share rows, each with a weight of its own
        vectors = vectors[tensors["mapping"].long()]
    if "weights" in tensors:
        vectors = vectors * tensors["weights"].float()[:, None]
    spelt = _spellings(Tokenizer.from_file(str(tokenizer)))
    # Our words are in lower case, so a piece is the mean of its cased forms. Commoner forms have lower ids.
    pieces, groups = np.unique(list(spelt.values()), return_inverse=True)
    ids = np.array(list(spelt))
    shares = 1 / (ids + 1)
    shares /= np.bincount(groups, shares)[groups]
    means = csr_array((shares.astype(np.float32), (groups, ids)), (len(pieces), len(vectors)))
    with torch.no_grad():
        return StaticTable(Pieces.of(pieces.tolist()), product(means, vectors), frozenset(pieces.tolist()))


def _spellings(tokenizer: Tokenizer) -> dict[int, str]:
    """By id. Tokenizers mark a word's start in many ways, but after another piece it always decodes to a space."""
    tokens = {at: token for token, at in sorted(tokenizer.get_vocab().items()) if not token.startswith("<0x")}
    first = next(at for at, token in tokens.items() if token.isalpha() and tokenizer.decode([at]))
    skipped = len(tokenizer.decode([first]))
    spelt = {at: tokenizer.decode([first, at])[skipped:].lower() for at in tokens}
    return {
        at: piece
        for at, piece in spelt.items()
        if piece.split() == [piece.removeprefix(" ")]
        and piece.isprintable()
        and "\ufffd" not in piece
        and len(piece.encode()) < WIDTH
    }
