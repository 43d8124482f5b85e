"""Turning what goes wrong in a file into an error that names it."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.strings import printable

FAILURES = DocvecsError, OSError, EOFError, zlib.error, pl.exceptions.PolarsError


def cause_of(error: Exception) -> str:
    if isinstance(error, gzip.BadGzipFile | zlib.error | EOFError):
        return "it is damaged or cut off. Copy or compress it again."
    if isinstance(error, pl.exceptions.PolarsError):
        return f"it is damaged, or not what its suffix says ({str(error).splitlines()[0]})."
    return f"{error.strerror or error}." if isinstance(error, OSError) else str(error)


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise DocvecsError(f"Cannot read {printable(str(path))}: {cause_of(error)}") from None
