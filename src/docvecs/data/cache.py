"""Folders that are built once, under a key of everything that went into them."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import pooch
from filelock import FileLock

from docvecs.atomic import atomic


def cache_root() -> Path:
    return Path(os.environ.get("DOCVECS_CACHE") or pooch.os_cache("docvecs")).expanduser()


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def content_key(paths: Iterable[Path]) -> str:
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return key_of(digests)


def cached(folder: Path, build: Callable[[Path], None]) -> Path:
    """Return `folder`, filled by `build` if it is missing. Of two processes, one builds and one waits."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.exists():
                with atomic(folder, folder.name) as draft:
                    draft.mkdir(mode=0o700)  # it holds the user's texts
                    build(draft)
    return folder
