"""Writing so that a kill or a full disk never leaves something that looks complete."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or a folder. It becomes `target` if the block succeeds."""
    draft = target.with_name(f".{uuid.uuid4().hex[:8]}.partial")
    try:
        yield draft
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)
