"""Folders that are built once, under a key of everything that went into them."""

import json
import os
from collections.abc import Callable
from pathlib import Path

import pooch
from filelock import FileLock

from docvecs.disk.atomic import atomic, remove

_CONTENTS = "contents.json"


def cache_root() -> Path:
    return Path(os.environ.get("DOCVECS_CACHE") or pooch.os_cache("docvecs")).expanduser()


def cached(name: str, places: list[Path], build: Callable[[Path], None]) -> Path:
    """The folder `name` in the first of the places that has it whole, or that lets `build` fill it."""
    try:
        return _cached(places[0] / name, build)
    except OSError:
        if len(places) == 1 or _is_ours(places[0] / name):
            raise
        return cached(name, places[1:], build)


def _cached(folder: Path, build: Callable[[Path], None]) -> Path:
    """Of two processes, one builds and one waits."""
    if not _is_whole(folder):
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not _is_whole(folder):
                remove(folder)
                with atomic(folder, folder.name) as draft:
                    draft.mkdir(0o700)
                    build(draft)
                    (draft / _CONTENTS).write_text(json.dumps(_sizes(draft)))
    return folder


def _sizes(folder: Path) -> dict[str, int]:
    readable = (path for path in folder.iterdir() if os.access(path, os.R_OK))
    return {path.name: path.stat().st_size for path in readable if path.name != _CONTENTS}


def _is_whole(folder: Path) -> bool:
    try:
        return json.loads((folder / _CONTENTS).read_bytes()) == _sizes(folder)
    except (OSError, ValueError):
        return False


def _is_ours(folder: Path) -> bool:
    """Whether this user may write all that building it takes."""
    used = folder, folder.with_name(f"{folder.name}.lock")
    return os.access(folder.parent, os.W_OK) and all(os.access(path, os.W_OK) for path in used if path.exists())
