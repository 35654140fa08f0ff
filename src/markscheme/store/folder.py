"""Runs, attempts, marks and replies in a results folder."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel

from markscheme.errors import InputError, some, suggest
from markscheme.schema.base import digest
from markscheme.schema.exam import Item
from markscheme.schema.marks import AUDIT, Answer, JudgeInfo, JudgeMode, Mark, RunInfo
from markscheme.store import database
from markscheme.store.batches import OpenBatches
from markscheme.store.people import People
from markscheme.store.pictures import Pictures
from markscheme.store.replies import Replies

_TEXTS = {"reply", "reasoning", "reason", "point_reasons", "scale_reasons"}
_NO_ANSWER = Answer()
_SPARE_BYTES = 128 << 20

IMPORTED = "imported"
"""The source of an attempt whose marks came with it, and so have no stored replies behind them."""

AttemptKey = tuple[str, int]


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    info: RunInfo


@dataclass(frozen=True)
class Marker:
    id: int
    name: str
    info: JudgeInfo


@dataclass(frozen=True, slots=True)
class AttemptRecord:
    """One attempt at one item."""

    item: Item
    repeat: int
    source: str
    """A digest of where the answer comes from: the model's request, or the supplied text or file."""
    answer: Answer = _NO_ANSWER
    key_mark: Mark | None = None

    @property
    def key(self) -> AttemptKey:
        return self.item.id, self.repeat

    @property
    def needs_judge(self) -> bool:
        return self.answer.outcome is not None and self.key_mark is None

    @property
    def basis(self) -> str:
        """What a mark is a mark of. When it changes, earlier marks stay stored but no longer count."""
        return digest(self.item.marking_digest, self.answer.reply, self.answer.image)[
            :32
        ]


def _dump(value: BaseModel, **which: Any) -> str:
    return value.model_dump_json(exclude_defaults=True, **which)


def _rejoined(brief: str, texts: str | None) -> str:
    return json.dumps(json.loads(brief) | json.loads(texts)) if texts else brief


class Store:
    def __init__(self, folder: Path, write: bool = False, create: bool = False) -> None:
        self.folder = folder
        if create:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(
                    f"{folder} cannot be made a results folder ({error.strerror}). Choose another."
                ) from None
        elif not self.exists(folder):
            raise InputError(
                f"{folder} is not a results folder. Give the one that 'markscheme run --out' wrote."
            )
        self._db = database.connect(folder, write or create)
        self._items: dict[str, Item] = {}
        self._spare: IO[bytes] | None = None
        self.pictures, self.replies, self.batches = (
            Pictures(folder),
            Replies(self.query),
            OpenBatches(self.query),
        )
        self.people = People(self.query)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / database.FILE).is_file()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """Writes inside all happen or none do, and reads inside see one moment."""
        with database.explained(self.folder), database.transaction(self._db, write):
            yield

    @contextmanager
    def without_fsync(self) -> Iterator[None]:
        """Writes inside do not wait for the disk. It is for what a stored reply can give again after a power cut."""
        logged = self.query("PRAGMA journal_mode")[0][0] == "wal"
        self.query(f"PRAGMA synchronous = {'NORMAL' if logged else 'FULL'}")
        try:
            yield
        finally:
            self.query("PRAGMA synchronous = FULL")

    def query(self, sql: str, *values: object) -> list[Any]:
        with database.explained(self.folder):
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """The system drops the lock when its process ends, however it ends."""
        with database.explained(self.folder):
            lock = FileLock(
                self.folder / "locks" / digest(name)[:16], thread_local=False
            )
            try:
                lock.acquire(blocking=False)
            except Timeout:
                raise InputError(
                    f"The run '{name}' in {self.folder} is being written by another command. "
                    "Wait for it, or give this one another --name."
                ) from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def spare_space(self) -> Iterator[None]:
        """Sets disk space aside, in a file with no name, for the replies in flight should the disk fill."""
        with suppress(OSError):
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

    def runs(self, names: Sequence[str] = (), audits: bool = False) -> list[Run]:
        rows = self.query("SELECT id, name, info FROM runs ORDER BY id")
        rows = [
            row for row in rows if row[1].startswith(AUDIT) == audits or row[1] in names
        ]
        known = [name for _, name, _ in rows]
        for name in names:
            if name not in known:
                hint = suggest(name, known) or f" It has: {some(known, 10) or 'none'}."
                raise InputError(f"{self.folder} has no run named '{name}'.{hint}")
        return [
            Run(id, name, RunInfo.model_validate_json(info))
            for id, name, info in rows
            if name in (names or known)
        ]

    def save_run(self, name: str, info: RunInfo) -> Run:
        sql = "INSERT INTO runs (name, info) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET info = excluded.info"
        self.query(sql, name, _dump(info))
        return Run(
            self.query("SELECT id FROM runs WHERE name = ?", name)[0][0], name, info
        )

    def drop_if_empty(self, run: Run) -> None:
        """Clears away a run, or a judge of it, that never got as far as a reply."""
        with self.transaction():
            self.query(
                """DELETE FROM markers WHERE run = ?1 AND id NOT IN (SELECT marker FROM marks WHERE marker = markers.id)
                AND id NOT IN (SELECT marker FROM replies WHERE run = ?1 AND marker IS NOT NULL)
                AND id NOT IN (SELECT marker FROM batches WHERE marker IS NOT NULL AND requests IS NOT NULL)""",
                run.id,
            )
            held = """SELECT 1 FROM attempts WHERE run = ?1 AND answer IS NOT NULL
                UNION SELECT 1 FROM replies WHERE run = ?1 UNION SELECT 1 FROM markers WHERE run = ?1
                UNION SELECT 1 FROM batches WHERE run = ?1 AND requests IS NOT NULL"""
            if not self.query(held, run.id):
                self.query("DELETE FROM attempts WHERE run = ?", run.id)
                self.query("DELETE FROM runs WHERE id = ?", run.id)

    def attempts(self, run: Run, texts: bool = True) -> list[AttemptRecord]:
        """In the exam's order. Without `texts`, replies are left out, which scoring does not need."""
        rows = self.query(
            f"""SELECT item, repeat, source, answer, key_mark, {"texts" if texts else "NULL"} FROM attempts
            WHERE run = ? ORDER BY position, item_id, repeat""",
            run.id,
        )
        return [
            AttemptRecord(
                self._item(item),
                repeat,
                source,
                Answer.model_validate_json(_rejoined(answer, long))
                if answer
                else _NO_ANSWER,
                Mark.model_validate_json(key_mark) if key_mark else None,
            )
            for item, repeat, source, answer, key_mark, long in rows
        ]

    def _item(self, name: str) -> Item:
        if name not in self._items:
            self._items[name] = Item.model_validate_json(
                self.query("SELECT item FROM items WHERE digest = ?", name)[0][0]
            )
        return self._items[name]

    def set_attempts(self, run: Run, attempts: Iterable[AttemptRecord]) -> None:
        """Makes these the run's attempts, in this order."""
        with self.transaction():
            self.query("DELETE FROM attempts WHERE run = ?", run.id)
            for position, attempt in enumerate(attempts):
                name = digest(attempt.item)[:32]
                self.query(
                    "INSERT OR IGNORE INTO items VALUES (?, ?)",
                    name,
                    _dump(attempt.item),
                )
                sql = "INSERT INTO attempts (run, item_id, repeat, position, item, source) VALUES (?, ?, ?, ?, ?, ?)"
                self.query(sql, run.id, *attempt.key, position, name, attempt.source)
                if attempt.answer != _NO_ANSWER:
                    self.save_answer(run, attempt)

    def save_answer(self, run: Run, attempt: AttemptRecord) -> None:
        self.query(
            "UPDATE attempts SET basis = ?, answer = ?, texts = ?, key_mark = ? WHERE run = ? AND item_id = ? AND repeat = ?",
            attempt.basis,
            _dump(attempt.answer, exclude=_TEXTS),
            _dump(attempt.answer, include=_TEXTS),
            attempt.key_mark and _dump(attempt.key_mark),
            run.id,
            *attempt.key,
        )

    def markers(self, run: Run, modes: Sequence[JudgeMode] = ()) -> list[Marker]:
        rows = self.query(
            "SELECT id, name, info FROM markers WHERE run = ? ORDER BY id", run.id
        )
        found = [
            Marker(id, name, JudgeInfo.model_validate_json(info))
            for id, name, info in rows
        ]
        return [marker for marker in found if not modes or marker.info.mode in modes]

    def save_marker(self, run: Run, name: str, info: JudgeInfo) -> Marker:
        self.query(
            """INSERT INTO markers (run, name, info) VALUES (?, ?, ?)
            ON CONFLICT (run, name) DO UPDATE SET info = excluded.info""",
            run.id,
            name,
            _dump(info),
        )
        return next(marker for marker in self.markers(run) if marker.name == name)

    def has_marked(self, marker: Marker) -> bool:
        sql = "SELECT 1 FROM marks WHERE marker = ? AND json_extract(mark, '$.error') IS NULL LIMIT 1"
        waiting = "SELECT 1 FROM batches WHERE marker = ? AND requests IS NOT NULL"
        return bool(self.query(sql, marker.id) or self.query(waiting, marker.id))

    def marks(
        self, run: Run, marker: Marker, texts: bool = True
    ) -> dict[AttemptKey, Mark]:
        """The marker's latest word on each answer as it stands now."""
        rows = self.query(
            f"""SELECT m.item_id, m.repeat, m.mark, {"m.texts" if texts else "NULL"} FROM marks m
            JOIN attempts a ON a.run = ? AND a.item_id = m.item_id AND a.repeat = m.repeat AND a.basis = m.basis
            WHERE m.marker = ? AND m.id NOT IN (SELECT mark FROM undone) ORDER BY m.id""",
            run.id,
            marker.id,
        )
        return {
            (item, repeat): Mark.model_validate_json(_rejoined(mark, long))
            for item, repeat, mark, long in rows
        }

    def add_mark(self, marker: Marker, attempt: AttemptRecord, mark: Mark) -> None:
        self.query(
            "INSERT INTO marks (marker, item_id, repeat, basis, mark, texts) VALUES (?, ?, ?, ?, ?, ?)",
            marker.id,
            *attempt.key,
            attempt.basis,
            _dump(mark, exclude=_TEXTS),
            _dump(mark, include=_TEXTS),
        )
