"""Runs, attempts, marks and replies in a results folder."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Self

from filelock import FileLock, Timeout

from markscheme.errors import InputError, some, suggest
from markscheme.limits import MEGABYTE
from markscheme.schema.attempts import (
    NO_ANSWER,
    AttemptKey,
    AttemptRecord,
    JudgeInfo,
    JudgeMode,
    Marker,
    Run,
    RunInfo,
)
from markscheme.schema.base import digest
from markscheme.schema.exam import Item
from markscheme.schema.marks import Mark
from markscheme.store import database
from markscheme.store.batches import OpenBatches
from markscheme.store.claims import Claims
from markscheme.store.columns import (
    DamagedRow,
    answer_in,
    brief_and_texts,
    dump,
    is_stale,
    loaded,
    mark_in,
)
from markscheme.store.older_models import OlderModels
from markscheme.store.people import People
from markscheme.store.pictures import Pictures
from markscheme.store.replies import Replies

_SPARE_BYTES = 128 * MEGABYTE


class Store:
    """An open results folder. Without `write` or `create`, its file is only read."""

    def __init__(
        self, folder: Path, *, write: bool = False, create: bool = False
    ) -> None:
        self.folder = folder
        if create:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(
                    f"{folder} cannot be made a results folder ({error.strerror}). "
                    "Choose another."
                ) from None
        elif not self.exists(folder):
            raise InputError(
                f"{folder} is not a results folder. "
                "Give the one that 'markscheme run --out' wrote."
            )
        self._db = database.connect(folder, write or create)
        self._items: dict[str, Item] = {}
        self._spare: IO[bytes] | None = None
        self.pictures = Pictures(folder)
        self.replies = Replies(self.query)
        self.batches = OpenBatches(self.query)
        self.people = People(self.query)
        self.claims = Claims(folder, self.query)
        self.older_models = OlderModels(self.query)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / database.FILE).is_file()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: object, _traceback: object) -> None:
        self.close()
        if isinstance(error, DamagedRow):
            raise database.damaged(self.folder, error) from None

    def close(self) -> None:
        self.claims.close()
        self._db.close()

    # The file, its locks and its disk

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """Writes inside all happen or none do, and reads inside see one moment."""
        with database.explained(self.folder), database.transaction(self._db, write):
            yield

    @contextmanager
    def without_fsync(self) -> Iterator[None]:
        """Writes inside do not wait for the disk.

        Use it only for what the stored replies can give again after a power cut.
        """
        has_log = self.query("PRAGMA journal_mode")[0][0] == "wal"
        self.query(f"PRAGMA synchronous = {'NORMAL' if has_log else 'FULL'}")
        try:
            yield
        finally:
            self.query("PRAGMA synchronous = FULL")

    def query(self, sql: str, *values: object) -> list[Any]:
        with database.explained(self.folder):
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Keeps other commands from writing the run of this name.

        The system drops the lock when its process ends, however it ends.
        """
        path = self.folder / "locks" / digest(name)[:16]
        with database.explained(self.folder):
            lock = FileLock(path, thread_local=False)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                raise InputError(
                    f"The run '{name}' in {self.folder} is being written by another "
                    "command. Wait for it, or give this one another --name."
                ) from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def spare_space(self) -> Iterator[None]:
        """Sets disk space aside for the replies in flight, should the disk fill."""
        with suppress(OSError):
            # A file with no name is gone when the process is, however it ends.
            self._spare = tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
            size = min(_SPARE_BYTES, shutil.disk_usage(self.folder).free // 3)
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(self._spare.fileno(), 0, size)
        try:
            yield
        finally:
            self.free_spare_space()

    def free_spare_space(self) -> None:
        if self._spare:
            self._spare.close()

    def changes(self) -> int:
        """A number that moves whenever another command has written to the folder."""
        return int(self.query("PRAGMA data_version")[0][0])

    # Runs

    def _runs(self, condition: str, *values: object) -> list[Run]:
        sql = f"""SELECT id, name, info, is_audit, fresh, renamed_from FROM runs
            WHERE {condition} ORDER BY id"""
        return [
            Run(run_id, name, loaded(RunInfo, info), bool(is_audit), bool(fresh), first)
            for run_id, name, info, is_audit, fresh, first in self.query(sql, *values)
        ]

    def runs(self, names: Sequence[str] = ()) -> list[Run]:
        """The runs with these names or, with none given, all that are not audits."""
        if not names:
            return self._runs("NOT is_audit")
        found = self._runs(
            "name IN (SELECT value FROM json_each(?))", json.dumps(names)
        )
        found_names = {run.name for run in found}
        for name in names:
            if name not in found_names:
                known = [run.name for run in self.runs()]
                hint = suggest(name, known) or f" It has: {some(known, 10) or 'none'}."
                raise InputError(f"{self.folder} has no run named '{name}'.{hint}")
        return found

    def audits(self) -> list[Run]:
        return self._runs("is_audit")

    def run_named(self, name: str) -> Run | None:
        found = self._runs("name = ?", name)
        return found[0] if found else None

    def save_run(
        self, name: str, info: RunInfo, is_audit: bool = False, fresh: bool = False
    ) -> Run:
        """Adds the run, or gives the run of this name its new settings.

        A run that was once fresh stays so.
        """
        self.query(
            """INSERT INTO runs (name, info, is_audit, fresh) VALUES (?, ?, ?, ?)
            ON CONFLICT (name)
            DO UPDATE SET info = excluded.info, fresh = fresh OR excluded.fresh
            WHERE is_audit = excluded.is_audit""",
            name,
            dump(info),
            is_audit,
            fresh,
        )
        (run,) = self._runs("name = ?", name)
        if run.is_audit != is_audit:
            raise InputError(
                f"An audit and another run cannot share the name '{name}' in "
                f"{self.folder}. Choose another --name or --out."
            )
        return run

    def drop_if_empty(self, run: Run) -> None:
        """Clears away a run, or a judge of it, that never got as far as a reply."""
        with self.transaction():
            self.query(
                """DELETE FROM markers WHERE run = ?1
                AND id NOT IN (SELECT marker FROM marks WHERE marker = markers.id)
                AND id NOT IN (
                    SELECT marker FROM replies WHERE run = ?1 AND marker IS NOT NULL)
                AND id NOT IN (
                    SELECT marker FROM batches
                    WHERE marker IS NOT NULL AND requests IS NOT NULL)""",
                run.id,
            )
            holds_something = self.query(
                """SELECT 1 FROM attempts WHERE run = ?1 AND answer IS NOT NULL
                UNION SELECT 1 FROM replies WHERE run = ?1
                UNION SELECT 1 FROM markers WHERE run = ?1
                UNION SELECT 1 FROM batches WHERE run = ?1 AND requests IS NOT NULL""",
                run.id,
            )
            if not holds_something:
                self.query("DELETE FROM attempts WHERE run = ?", run.id)
                self.query("DELETE FROM runs WHERE id = ?", run.id)

    # Attempts

    def attempts(self, run: Run, texts: bool = True) -> list[AttemptRecord]:
        """The run's attempts, in the exam's order. Scoring can do without `texts`."""
        rows = self.query(
            f"""SELECT item, repeat, source, imported, probe, answer, key_mark,
            {"texts" if texts else "NULL"}
            FROM attempts WHERE run = ? ORDER BY position, item_id, repeat""",
            run.id,
        )
        return [
            AttemptRecord(
                self._item(item),
                repeat,
                source=source,
                imported=bool(imported),
                probe=probe,
                answer=answer_in(answer, long) if answer else NO_ANSWER,
                key_mark=mark_in(key_mark) if key_mark else None,
            )
            for item, repeat, source, imported, probe, answer, key_mark, long in rows
        ]

    def _item(self, name: str) -> Item:
        if name not in self._items:
            rows = self.query("SELECT item FROM items WHERE digest = ?", name)
            if not rows:
                raise DamagedRow("an item is lost")
            self._items[name] = loaded(Item, rows[0][0])
        return self._items[name]

    def set_attempts(self, run: Run, attempts: Iterable[AttemptRecord]) -> None:
        """Makes these the run's attempts, in this order."""
        with self.transaction():
            self.query("DELETE FROM attempts WHERE run = ?", run.id)
            for position, attempt in enumerate(attempts):
                item = digest(attempt.item)[:32]
                self.query(
                    "INSERT OR IGNORE INTO items VALUES (?, ?)",
                    item,
                    dump(attempt.item),
                )
                self.query(
                    """INSERT INTO attempts
                    (run, item_id, repeat, position, item, source, imported, probe)
                    VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
                    run.id,
                    *attempt.key,
                    position,
                    item,
                    attempt.source,
                    attempt.imported,
                    attempt.probe,
                )
                if attempt.answer != NO_ANSWER:
                    self.save_answer(run, attempt)

    def save_answer(self, run: Run, attempt: AttemptRecord) -> None:
        self.query(
            """UPDATE attempts SET basis = ?, answer = ?, texts = ?, key_mark = ?
            WHERE run = ? AND item_id = ? AND repeat = ?""",
            attempt.basis,
            *brief_and_texts(attempt.answer),
            dump(attempt.key_mark) if attempt.key_mark else None,
            run.id,
            *attempt.key,
        )

    # Markers and marks

    def markers(self, run: Run, modes: Sequence[JudgeMode] = ()) -> list[Marker]:
        """The run's markers, or with `modes` only those that mark in one of them."""
        sql = """SELECT id, name, info, before_referrals FROM markers
            WHERE run = ? ORDER BY id"""
        markers = []
        for marker_id, name, stored, is_old in self.query(sql, run.id):
            info = loaded(JudgeInfo, stored)
            if not modes or info.mode in modes:
                markers.append(Marker(marker_id, name, info, bool(is_old)))
        return markers

    def save_marker(self, run: Run, name: str, info: JudgeInfo) -> Marker:
        self.query(
            """INSERT INTO markers (run, name, info) VALUES (?, ?, ?)
            ON CONFLICT (run, name)
            DO UPDATE SET info = excluded.info, before_referrals = 0""",
            run.id,
            name,
            dump(info),
        )
        sql = "SELECT id FROM markers WHERE run = ? AND name = ?"
        return Marker(self.query(sql, run.id, name)[0][0], name, info)

    def has_marked(self, marker: Marker) -> bool:
        """Whether the marker has given a mark, or has paid for some in a batch."""
        given = """SELECT 1 FROM marks
            WHERE marker = ? AND json_extract(mark, '$.error') IS NULL LIMIT 1"""
        waiting = "SELECT 1 FROM batches WHERE marker = ? AND requests IS NOT NULL"
        return bool(self.query(given, marker.id) or self.query(waiting, marker.id))

    def marks(
        self, run: Run, marker: Marker, texts: bool = True
    ) -> dict[AttemptKey, Mark]:
        """The marker's latest word on each answer and key's mark as they stand now."""
        rows = self.query(
            f"""SELECT m.item_id, m.repeat, a.key_mark, m.mark,
            {"m.texts" if texts else "NULL"}
            FROM marks m JOIN attempts a ON a.run = ? AND a.item_id = m.item_id
                AND a.repeat = m.repeat AND a.basis = m.basis
            WHERE m.marker = ? AND m.id NOT IN (SELECT mark FROM undone)
            ORDER BY m.id""",
            run.id,
            marker.id,
        )
        latest = {}
        for item, repeat, key_mark, brief, long in rows:
            mark = mark_in(brief, long)
            if not is_stale(mark, key_mark):
                latest[item, repeat] = mark
        return latest

    def add_mark(self, marker: Marker, attempt: AttemptRecord, mark: Mark) -> None:
        self.query(
            """INSERT INTO marks (marker, item_id, repeat, basis, mark, texts)
            VALUES (?, ?, ?, ?, ?, ?)""",
            marker.id,
            *attempt.key,
            attempt.basis,
            *brief_and_texts(mark),
        )

    def add_new_marks(
        self, run: Run, marker: Marker, marked: Iterable[tuple[AttemptRecord, Mark]]
    ) -> None:
        """Adds those of the marks that are not the marker's latest word already."""
        stored = self.marks(run, marker)
        for attempt, mark in marked:
            if stored.get(attempt.key) != mark:
                self.add_mark(marker, attempt, mark)
