"""The SQLite file: its tables, its version, and what its failures mean to a user."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from markscheme.errors import InputError, StorageError

Query = Callable[..., list[Any]]

FILE = "results.sqlite"
APPLICATION_ID = 0x4D4B5343
_WAIT_SECONDS = 60
_NETWORK = re.compile(r"nfs|cifs|smb|lustre|gpfs|beegfs|ceph|gluster|9p|afs|fuse\.")

# One entry for each format version. A released entry never changes: a new one migrates from it.
# So does a new field, or a changed default, in any type that is stored as JSON.
# Long texts come last in their rows, so that scoring does not page through them.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, info TEXT NOT NULL,
            created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)""",
        "CREATE TABLE items (digest TEXT PRIMARY KEY, item TEXT NOT NULL)",
        """CREATE TABLE attempts (
            run INTEGER NOT NULL REFERENCES runs, item_id TEXT NOT NULL, repeat INTEGER NOT NULL,
            position INTEGER NOT NULL, item TEXT NOT NULL REFERENCES items, source TEXT NOT NULL,
            basis TEXT, answer TEXT, key_mark TEXT, texts TEXT, PRIMARY KEY (run, item_id, repeat))""",
        """CREATE TABLE markers (
            id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL REFERENCES runs, name TEXT NOT NULL,
            info TEXT NOT NULL, UNIQUE (run, name))""",
        """CREATE TABLE marks (
            id INTEGER PRIMARY KEY, marker INTEGER NOT NULL REFERENCES markers, item_id TEXT NOT NULL,
            repeat INTEGER NOT NULL, basis TEXT NOT NULL, mark TEXT NOT NULL,
            created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, texts TEXT NOT NULL)""",
        "CREATE INDEX marks_by_attempt ON marks (marker, item_id, repeat, basis)",
        "CREATE TABLE undone (mark INTEGER PRIMARY KEY REFERENCES marks, created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)",
        """CREATE TABLE assignments (
            id INTEGER PRIMARY KEY, person TEXT NOT NULL, run INTEGER NOT NULL, item_id TEXT NOT NULL,
            repeat INTEGER NOT NULL, seed INTEGER NOT NULL, UNIQUE (person, run, item_id, repeat))""",
        """CREATE TABLE replies (
            id INTEGER PRIMARY KEY, digest TEXT NOT NULL, run INTEGER NOT NULL, marker INTEGER,
            model TEXT NOT NULL, item_id TEXT NOT NULL, repeat INTEGER NOT NULL, batch INTEGER NOT NULL,
            served_by TEXT, input_tokens INTEGER, output_tokens INTEGER, cost REAL, held REAL NOT NULL,
            created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, reply TEXT NOT NULL)""",
        "CREATE INDEX replies_by_digest ON replies (digest)",
        "CREATE INDEX replies_by_run ON replies (run, marker, served_by, input_tokens, output_tokens, cost, held)",
        """CREATE TABLE batches (
            token TEXT PRIMARY KEY, run INTEGER NOT NULL, marker INTEGER, service TEXT NOT NULL,
            created REAL NOT NULL, remote TEXT, missed INTEGER NOT NULL, requests TEXT)""",
    ),
)
VERSION = len(MIGRATIONS)


def on_network(folder: Path, mounts: Path = Path("/proc/mounts")) -> bool:
    try:
        table = [
            line.split()[1:3]
            for line in mounts.read_text(
                encoding="utf-8", errors="replace"
            ).splitlines()
        ]
    except OSError:
        return folder.resolve().drive.startswith("\\\\")
    above = [
        (point, kind)
        for point, kind in table
        if folder.resolve().is_relative_to(point.replace("\\040", " "))
    ]
    return bool(above) and bool(
        _NETWORK.match(max(reversed(above), key=lambda mount: len(mount[0]))[1])
    )


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except (sqlite3.OperationalError, OSError) as error:
        why = getattr(error, "strerror", None) or error
        raise StorageError(
            f"{folder} cannot be written ({why}). What it held is intact. "
            "Free some disk space or check its permissions, then give the same command again."
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{folder / FILE} is damaged or not a results file ({error}). Restore it from a copy."
        ) from None


@contextmanager
def transaction(connection: sqlite3.Connection, write: bool = True) -> Iterator[None]:
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


def _version(connection: sqlite3.Connection, path: Path) -> int:
    with transaction(connection, write=False):
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        ours = (
            connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
        )
        used = connection.execute("SELECT 1 FROM sqlite_master").fetchone()
    if used and not ours:
        raise InputError(
            f"{path} belongs to some other program. Choose another folder."
        )
    if version > VERSION:
        raise InputError(
            f"{path.parent} has results format {version}, and this markscheme reads up to {VERSION}. Upgrade markscheme."
        )
    return version


def _connect(path: Path, flags: str = "") -> sqlite3.Connection:
    uri = path.resolve().as_uri() + flags
    return sqlite3.connect(
        uri,
        uri=True,
        timeout=_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )


def _set_journal(connection: sqlite3.Connection, mode: str) -> None:
    """SQLite does not wait for other connections here, as it does everywhere else."""
    for tries_left in reversed(range(200)):
        try:
            connection.execute(f"PRAGMA journal_mode = {mode}")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or not tries_left:
                raise
            time.sleep(0.05)


def connect(folder: Path, write: bool) -> sqlite3.Connection:
    path = folder / FILE
    with explained(folder):
        try:
            connection = _connect(path)
            version = _version(connection, path)
        except sqlite3.OperationalError:
            if write:
                raise
            # On a full or read-only disk SQLite cannot make its shared index, and can do without.
            log_is_empty = not any(
                log.stat().st_size for log in folder.glob(f"{FILE}-wal")
            )
            connection = _connect(path, "?immutable=1" if log_is_empty else "")
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            version = _version(connection, path)
        if write:
            # A write-ahead log needs shared memory, which machines sharing a network folder do not have.
            _set_journal(connection, "DELETE" if on_network(folder) else "WAL")
            connection.execute("PRAGMA synchronous = FULL")
        if version < VERSION:
            with transaction(connection):
                for step in MIGRATIONS[_version(connection, path) :]:
                    for statement in step:
                        connection.execute(statement)
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {VERSION}")
    return connection
