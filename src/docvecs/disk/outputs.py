"""The files that a user names with -o."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock

from docvecs.disk.atomic import move, naming_a_full_disk
from docvecs.errors import DocvecsError

_PREFIX, _SUFFIX = ".docvecs-", ".partial"


def check_output(path: Path, suffixes: Collection[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise DocvecsError(f"Cannot write {path}: its name must end in one of {', '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise DocvecsError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if path.is_dir():
        raise DocvecsError(f"Cannot write {path}: it is a folder. Give the name of a file.")


@contextmanager
def output_draft(path: Path) -> Iterator[Path]:
    """Yield a path in a private, empty folder. The file there replaces `path`, with its mode, if the block succeeds."""
    try:
        with naming_a_full_disk(path), workspace(path.parent) as folder:
            yield (draft := folder / "draft")
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise DocvecsError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def folder_draft(path: Path) -> Iterator[Path]:
    """Yield a path at which to make a folder. Only if the block succeeds are `path` and any folders above it made."""
    target = path.resolve()
    with naming_a_full_disk(path), workspace(next(filter(Path.exists, target.parents))) as folder:
        yield (draft := folder / "draft")
        target.parent.mkdir(parents=True, exist_ok=True)
        move(draft, target)


@contextmanager
def workspace(parent: Path) -> Iterator[Path]:
    """A private, hidden folder for the length of the block. Those that killed commands left have no lock, and go."""
    for lock in parent.glob(f"{_PREFIX}*{_SUFFIX}/lock"):
        with suppress(OSError):  # it is in use, or another user's
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
    folder = Path(mkdtemp(_SUFFIX, _PREFIX, os.fspath(parent.absolute())))
    try:
        with FileLock(folder / "lock"):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
