"""A corpus that needs no network: the docstrings of the installed SciPy, labelled by subpackage."""

import inspect
import warnings
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import polars as pl
import scipy.version

from docvecs.data.corpus import Corpus, Record, frames

SUBPACKAGES = ["constants", "fft", "integrate", "interpolate", "io", "linalg", "ndimage", "optimize", "signal",
               "sparse", "spatial", "special", "stats"]  # fmt: skip
MIN_WORDS = 20


@dataclass(eq=False, kw_only=True)
class Demo(Corpus):
    is_public = True

    def sources(self) -> list[Path]:
        return [Path(scipy.version.__file__)]

    def read(self) -> Iterable[pl.DataFrame]:
        with warnings.catch_warnings(action="ignore"):  # SciPy warns of the deprecated names among them
            return frames(list(self._records()))

    def _records(self) -> Iterator[Record]:
        seen = set()
        for subpackage in SUBPACKAGES:
            module = import_module(f"scipy.{subpackage}")
            for name in sorted(module.__all__):
                member = getattr(module, name)
                text = (callable(member) and inspect.getdoc(member)) or ""
                if len(text.split()) >= MIN_WORDS and text not in seen:
                    seen.add(text)
                    split = "test" if zlib.crc32(name.encode()) % 4 == 0 else "train"
                    yield Record(f"scipy.{subpackage}.{name}", text, [subpackage], split)
