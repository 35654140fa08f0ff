"""Which command is making which call, so that two commands do not both pay for it."""

import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from markscheme.store.database import Query, explained


class Claims:
    """One command's claims on requests.

    A claim holds while its command has its lock file, which the system takes back when
    the process ends, however it ends.
    """

    def __init__(self, folder: Path, query: Query) -> None:
        self._folder = folder
        self._query = query
        self._command = uuid.uuid4().hex
        self._lock: FileLock | None = None

    def _lock_of(self, command: str) -> FileLock:
        path = self._folder / "locks" / f"command-{uuid.UUID(command).hex}"
        return FileLock(path, thread_local=False, blocking=False)

    def _is_running(self, command: str) -> bool:
        lock = self._lock_of(command)
        try:
            lock.acquire()
        except Timeout:
            return True
        _remove(lock)
        return False

    def is_anothers(self, digest: str) -> bool:
        """Whether another command, which is still running, has claimed the request."""
        sql = "SELECT command FROM claims WHERE digest = ? AND command != ?"
        for (command,) in self._query(sql, digest, self._command):
            with explained(self._folder):
                if self._is_running(command):
                    return True
            self._query("DELETE FROM claims WHERE command = ?", command)
        return False

    def take(self, digest: str) -> bool:
        """Claims the request, and returns False if another command has it."""
        if self._lock is None:
            with explained(self._folder):
                self._lock = self._lock_of(self._command)
                self._lock.acquire()
        if self.is_anothers(digest):
            return False
        self._query("INSERT OR IGNORE INTO claims VALUES (?, ?)", digest, self._command)
        sql = "SELECT command FROM claims WHERE digest = ?"
        return self._query(sql, digest) == [(self._command,)]

    def release(self, digest: str) -> None:
        sql = "DELETE FROM claims WHERE digest = ? AND command = ?"
        self._query(sql, digest, self._command)

    def close(self) -> None:
        """Ends every claim that is left."""
        if self._lock is not None:
            _remove(self._lock)
            self._lock = None


def _remove(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
