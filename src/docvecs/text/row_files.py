"""Rows on disk: flat files of ids, weights and offsets."""

import mmap
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from docvecs.text.rows import Rows, offsets_of


def write_rows(chunks: Iterable[Rows], stem: Path) -> Rows:
    """Stream rows to their files, and return them memory-mapped."""
    lengths = [np.zeros(0, np.int64)]
    with stem.with_suffix(".ids").open("wb") as ids, stem.with_suffix(".weights").open("wb") as weights:
        for chunk in chunks:
            ids.write(chunk.ids.astype(np.int32, copy=False).data)
            if chunk.weights is not None:
                weights.write(chunk.weights.data)
            lengths.append(chunk.lengths)
    stem.with_suffix(".offsets").write_bytes(offsets_of(np.concatenate(lengths)).tobytes())
    return read_rows(stem)


def read_rows(stem: Path) -> Rows:
    ids, weights = _mapped(stem.with_suffix(".ids"), np.int32), _mapped(stem.with_suffix(".weights"), np.float32)
    return Rows(ids, np.fromfile(stem.with_suffix(".offsets"), np.int64), weights if len(weights) else None)


def _mapped(path: Path, dtype: type) -> np.ndarray:
    """Read-only, because Linux refuses a writable mapping that is larger than the machine's memory."""
    if not (size := path.stat().st_size):  # an empty file cannot be mapped
        return np.zeros(0, dtype)
    with path.open("rb") as file:
        return np.ndarray(size // np.dtype(dtype).itemsize, dtype, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
