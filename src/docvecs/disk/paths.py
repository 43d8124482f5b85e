"""Paths as users type them."""

import os
from pathlib import Path


def typed_path(path: str | float | os.PathLike[str]) -> Path:
    # pathlib's own raises at a name that starts with ~ and is no user's.
    return Path(os.path.expanduser(str(path)))  # noqa: PTH111
