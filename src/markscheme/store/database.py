"""The SQLite file: opening it, upgrading it, and what its failures mean to a user."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from markscheme.errors import InputError, StorageError
from markscheme.store.migrations import MIGRATIONS, VERSION

Query = Callable[..., list[Any]]

FILE = "results.sqlite"
APPLICATION_ID = 0x4D4B5343
_WAIT_SECONDS = 60
_NETWORK = re.compile(r"nfs|cifs|smb|lustre|gpfs|beegfs|ceph|gluster|9p|afs|fuse\.")
# SQLite reports these as it does a full disk.
_DAMAGE = re.compile(
    r"no such (?:table|column)|table .* (?:has|already)|duplicate column"
    r"|malformed|Could not decode|unsupported file format"
)
_QUOTED_CHARS = 80


def on_network(folder: Path, mounts: Path = Path("/proc/mounts")) -> bool:
    """Whether the folder is on a network file system."""
    folder = folder.resolve()
    try:
        lines = mounts.read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return folder.drive.startswith("\\\\")
    nearest_point = ""
    nearest_kind = ""
    for line in lines:
        point, kind = line.split()[1:3]
        holds_folder = folder.is_relative_to(point.replace("\\040", " "))
        if holds_folder and len(point) >= len(nearest_point):
            nearest_point, nearest_kind = point, kind
    return bool(_NETWORK.match(nearest_kind))


def damaged(folder: Path, why: object) -> InputError:
    """The error for a results file that cannot be read."""
    words = " ".join(str(why).split())[:_QUOTED_CHARS]
    return InputError(
        f"{folder / FILE} is damaged or not a results file ({words}). "
        "Restore it from a copy."
    )


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turns a full disk or a damaged file into an error that says what to do."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.OperationalError, OSError) as error:
        if _DAMAGE.match(str(error)):
            raise damaged(folder, error) from None
        why = getattr(error, "strerror", None) or error
        raise StorageError(
            f"{folder} cannot be written ({why}). What it held is intact. "
            "Free some disk space or check its permissions, "
            "then give the same command again."
        ) from None
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise damaged(folder, error) from None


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
    if version < 0:
        raise damaged(path.parent, "it has no version")
    if version > VERSION:
        raise InputError(
            f"{path.parent} has results format {version}, "
            f"and this markscheme reads up to {VERSION}. Upgrade markscheme."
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
    """Sets the journal mode, for which SQLite does not wait for other connections."""
    for tries_left in reversed(range(200)):
        try:
            connection.execute(f"PRAGMA journal_mode = {mode}")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or not tries_left:
                raise
            time.sleep(0.05)


def _connect_without_index(path: Path) -> sqlite3.Connection:
    """Connects on a full or read-only disk, where SQLite can make no shared index."""
    log = path.with_name(f"{path.name}-wal")
    log_is_empty = not log.exists() or log.stat().st_size == 0
    connection = _connect(path, "?immutable=1" if log_is_empty else "")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def _temporary_copy(connection: sqlite3.Connection) -> sqlite3.Connection:
    """Closes the connection, and returns one to a copy that lasts while it is open."""
    copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    with closing(connection):
        connection.backup(copy)
    return copy


def _upgrade(connection: sqlite3.Connection, path: Path) -> None:
    with transaction(connection):
        # The version is read again, since another command may just have upgraded it.
        for step in MIGRATIONS[_version(connection, path) :]:
            for statement in step:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {VERSION}")


def connect(folder: Path, write: bool) -> sqlite3.Connection:
    """Opens the folder's file in the present format.

    A file of an older format is upgraded only if it is to be written. Otherwise a copy
    is, so that reading changes nothing and works where the disk is read-only.
    """
    path = folder / FILE
    with explained(folder):
        try:
            connection = _connect(path)
            version = _version(connection, path)
        except sqlite3.OperationalError:
            if write:
                raise
            connection = _connect_without_index(path)
            version = _version(connection, path)
        if write:
            # A write-ahead log needs shared memory, which a network folder lacks.
            _set_journal(connection, "DELETE" if on_network(folder) else "WAL")
            connection.execute("PRAGMA synchronous = FULL")
        if version < VERSION:
            if not write:
                connection = _temporary_copy(connection)
            _upgrade(connection, path)
    return connection
