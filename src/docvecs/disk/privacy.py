"""A copy of users' texts or words is never more readable than its source."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

OTHERS = stat.S_IRWXG | stat.S_IRWXO


def is_private(sources: Iterable[Path], copy: Path) -> bool:
    """Whether anyone who could reach the copy is kept from a source, by its mode or by a folder above it."""
    passed = set(copy.resolve().parents)
    for source in sources:
        if not source.exists():
            continue
        if _lacks(source, stat.S_IRGRP | stat.S_IROTH):
            return True
        if source.is_symlink() or source.parent not in passed:
            folders = set(source.resolve().parents) - passed
            if any(_lacks(folder, stat.S_IXGRP | stat.S_IXOTH) for folder in folders):
                return True
            passed |= {*folders, source.parent}
    return False


def _lacks(path: Path, bits: int) -> bool:
    return path.stat().st_mode & bits != bits


@contextmanager
def as_private_as(sources: Iterable[Path], copy: Path) -> Iterator[None]:
    """If the sources are private, all that the block creates is its owner's alone, whichever library writes it."""
    if not is_private(sources, copy):
        yield
        return
    _close(copy)
    earlier = os.umask(OTHERS)
    try:
        yield
    finally:
        os.umask(earlier)
    _close(copy)  # a folder's default access list takes the place of the umask


def _close(copy: Path) -> None:
    for path in (copy, *copy.glob("*")) if copy.exists() else ():
        if not path.is_symlink():
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~OTHERS)
