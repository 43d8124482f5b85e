"""Turning what goes wrong in a file into an error that names it."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from docvecs.errors import DocvecsError


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except DocvecsError as error:
        cause = str(error)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        cause = "it is damaged or cut off. Copy or compress it again."
    except OSError as error:
        cause = f"{error.strerror or error}."
    except UnicodeError:
        cause = "it is not all in one encoding. Save it again as UTF-8."
    except pl.exceptions.PolarsError as error:
        cause = f"it is damaged, or not what its suffix says ({str(error).splitlines()[0]})."
    else:
        return
    name = str(path)
    raise DocvecsError(f"Cannot read {name if name.isprintable() else repr(name)}: {cause}") from None
