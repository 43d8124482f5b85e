"""An index's SQLite file: its tables, and transactions on it.

Each transaction has a connection of its own. So an `Index` holds nothing open, and can be shared with threads and
forked workers.
"""

import concurrent.futures.thread  # noqa: F401  # a fork then takes its lock after ours, and cannot hold up a write
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from docvecs.disk.atomic import naming_a_full_disk
from docvecs.errors import DocvecsError, newer_format

FORMAT_VERSION = 1
FILE = "index.sqlite"
REVISION = "revision.bin"
PATIENCE = 60  # seconds
log = logging.getLogger("docvecs")

# A document's position is the key of its rows. Arrays are little-endian.
TABLES = {
    "settings": ["(name TEXT PRIMARY KEY, value) WITHOUT ROWID"],
    "documents": ["(position INTEGER PRIMARY KEY, id NOT NULL, labels TEXT, vector BLOB)", "CAST(id AS TEXT)"],
    "texts": ["(position INTEGER PRIMARY KEY, text BLOB)"],
    "words": ["(number INTEGER PRIMARY KEY, word TEXT, backwards TEXT)", "word", "backwards"],
    # A block is a range of positions that were written together.
    "blocks": ["(first INTEGER PRIMARY KEY, lengths BLOB, precedence BLOB, centre BLOB, distances BLOB, bits BLOB)"],
    # The key is the block's first position * 2**32 + the word's number, so that a write only appends.
    "postings": ["(key INTEGER PRIMARY KEY, positions BLOB, counts BLOB)"],
}


def create(folder: Path, settings: dict[str, object]) -> None:
    with _explained(folder), _holding_off_forks(), closing(sqlite3.connect(folder / FILE)) as database:
        database.executescript(f"PRAGMA page_size = 8192; PRAGMA user_version = {FORMAT_VERSION}")
        database.execute("BEGIN")
        for table in TABLES:
            create_table(database, table)
        database.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
        (folder / REVISION).touch()
        _revise(database, folder)
        database.commit()
        database.execute("PRAGMA journal_mode = WAL")


def create_table(database: sqlite3.Connection, table: str) -> None:
    columns, *unique = TABLES[table]
    database.execute(f"CREATE TABLE {table} {columns}")
    for number, key in enumerate(unique):
        database.execute(f"CREATE UNIQUE INDEX {table}_{number} ON {table} ({key})")


@contextmanager
def renewed(database: sqlite3.Connection, *tables: str) -> Iterator[None]:
    """Within the block these tables are empty, and their rows are in old_TABLE, whose pages are then zeroed."""
    for table in tables:
        for number, _ in enumerate(TABLES[table][1:]):
            database.execute(f"DROP INDEX {table}_{number}")
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
        create_table(database, table)
    yield
    for table in tables:
        database.execute(f"DROP TABLE old_{table}")


def setting(database: sqlite3.Connection, name: str) -> bytes:
    return database.execute("SELECT CAST(value AS BLOB) FROM settings WHERE name = ?", [name]).fetchone()[0]


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """Sees every write that had finished when it began, and nothing later."""
    with _explained(folder), _holding_off_forks():
        try:
            database = _connect(folder, "mode=rw")
        except sqlite3.OperationalError:
            # Readers share a small file, which a read-only folder or a full disk refuses. Without a log none is needed.
            if (wal := folder / f"{FILE}-wal").exists() and wal.stat().st_size:
                raise
            database = _connect(folder, "immutable=1")
        with closing(database):
            database.execute("BEGIN")
            yield database


@contextmanager
def writing(folder: Path) -> Iterator[sqlite3.Connection]:
    """All of the block's changes are made, or none. Waits for any other writer."""
    with _explained(folder), _holding_off_forks(), closing(_connect(folder, "mode=rw")) as database:
        database.executescript(
            "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;"
            "PRAGMA cache_size = -100000; PRAGMA busy_timeout = 1000"  # short waits, which Ctrl-C can end
        )
        if not _begins(database):
            log.warning(f"Waiting for another write to {folder}")
            while not _begins(database):
                pass
        yield database
        _revise(database, folder)
        database.execute("COMMIT")
        _empties_log(database)


def empty_log(folder: Path) -> None:
    """Removed texts are gone once the log is copied back, which has to wait for the readers that still see them."""
    with suppress(sqlite3.OperationalError), _holding_off_forks(), closing(_connect(folder, "mode=rw")) as database:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if _empties_log(database):
                return
            time.sleep(0.01)
    log.warning(
        f"The write is done, but removed texts stay in the files of {folder} until it is next opened and closed."
    )


def _empties_log(database: sqlite3.Connection) -> bool:
    with suppress(sqlite3.OperationalError):  # on a full disk the write stands all the same
        database.execute("PRAGMA busy_timeout = 100")
        return not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    return False


def _revise(database: sqlite3.Connection, folder: Path) -> None:
    """The file changes before the commit. So while it has a reader's revision, that reader has missed nothing."""
    database.execute("REPLACE INTO settings VALUES ('revision', ?)", [revision := os.urandom(8)])
    with suppress(FileNotFoundError), naming_a_full_disk(folder), (folder / REVISION).open("r+b") as file:
        file.write(revision)


def is_current(folder: Path, revision: bytes) -> bool:
    try:
        return (folder / REVISION).read_bytes() == revision
    except FileNotFoundError:
        return False


def _begins(database: sqlite3.Connection) -> bool:
    try:
        database.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
    return database.in_transaction


def _connect(folder: Path, options: str) -> sqlite3.Connection:
    database = sqlite3.connect(f"{(folder / FILE).as_uri()}?{options}", 600, isolation_level=None, uri=True)
    try:
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise newer_format(folder, version, FORMAT_VERSION)
    except BaseException:
        database.close()
        raise
    return database


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        kind = getattr(error, "sqlite_errorname", "")
        if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            way_out = "The index is as it was. If the disk is full, make room and try again."
        elif kind.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
            way_out = "Check that it is there, and its permissions."
        else:
            way_out = "If it is damaged, restore it or build the index again."
        raise DocvecsError(f"{folder / FILE}: {error}. {way_out}") from error


# A child that is forked during a transaction believes that it has the parent's locks. So a fork waits for it to end.
_gate = threading.Lock()
_at_work: dict[int, "threading.RLock"] = {}


@contextmanager
def _holding_off_forks() -> Iterator[None]:
    if (thread := threading.get_ident()) in _at_work:
        yield
        return
    with (lock := threading.RLock()):
        with _gate:
            _at_work[thread] = lock
        try:
            yield
        finally:
            del _at_work[thread]


def _before_fork() -> None:
    _gate.acquire()
    for lock in list(_at_work.values()):
        with lock:
            pass


if os.name == "posix":
    os.register_at_fork(before=_before_fork, after_in_parent=_gate.release, after_in_child=_gate.release)
