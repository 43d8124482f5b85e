"""Writing so that a kill or a full disk never leaves something that looks complete."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


@contextmanager
def atomic(target: Path, name: str | None = None) -> Iterator[Path]:
    """Yield a path at which to make a file or a folder. It becomes `target` if the block succeeds.

    A caller that holds a lock can give the draft a fixed `name`, to replace one that a killed process left.
    """
    draft = target.with_name(f".{name or uuid.uuid4().hex[:8]}.partial")
    remove(draft)
    try:
        with naming_a_full_disk(target):
            yield draft
            move(draft, target)
    finally:
        remove(draft)


def move(draft: Path, target: Path) -> None:
    if target.is_dir():  # an empty one, which Windows does not replace
        target.rmdir()
    draft.replace(target)


@contextmanager
def naming_a_full_disk(target: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        for number in _NO_ROOM:  # polars and safetensors give the number only in a message
            if getattr(error, "errno", None) == number or f"(os error {number})" in str(error):
                raise OSError(number, f"{os.strerror(number)}. Make room for it, and try again", str(target)) from error
        raise


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
