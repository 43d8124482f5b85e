"""Writing so that a kill or a full disk never leaves something that looks complete."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(target: Path, name: str | None = None) -> Iterator[Path]:
    """Yield a path at which to make a file or a folder. It becomes `target` if the block succeeds.

    A caller that holds a lock can give the draft a fixed `name`, to replace one that a killed process left.
    """
    draft = target.with_name(f".{name or uuid.uuid4().hex[:8]}.partial")
    remove(draft)
    try:
        yield draft
        draft.replace(target)
    finally:
        remove(draft)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
