"""Runs, attempts, marks and replies in a results folder."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel

from markscheme.errors import InputError, some, suggest
from markscheme.schema.base import digest
from markscheme.schema.calls import Reply
from markscheme.schema.exam import Item
from markscheme.schema.marks import Answer, JudgeInfo, Mark, RunInfo
from markscheme.store import database
from markscheme.store.pictures import Pictures

_TEXTS = {"reply", "reasoning", "reason", "point_reasons", "scale_reasons"}
_NO_ANSWER = Answer()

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
class Sitting:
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
        return digest(self.item.marking_digest, self.answer.reply, self.answer.image)[:32]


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
        elif not (folder / database.FILE).is_file():
            raise InputError(f"{folder} is not a results folder. Give the one that 'markscheme run --out' wrote.")
        self._db = database.connect(folder, write or create)
        self._items: dict[str, Item] = {}
        self.pictures = Pictures(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    @contextmanager
    def together(self, write: bool = True) -> Iterator[None]:
        """Writes inside all happen or none do, and reads inside see one moment."""
        with database.explained(self.folder), database.transaction(self._db, write):
            yield

    def query(self, sql: str, *values: object) -> list[Any]:
        with database.explained(self.folder):
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """The system drops the lock when its process ends, however it ends."""
        with database.explained(self.folder):
            lock = FileLock(self.folder / "locks" / digest(name)[:16], thread_local=False)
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

    def runs(self, names: Sequence[str] = ()) -> list[Run]:
        rows = self.query("SELECT id, name, info FROM runs ORDER BY id")
        known = [name for _, name, _ in rows]
        for name in names:
            if name not in known:
                hint = suggest(name, known) or f" It has: {some(known, 10) or 'none'}."
                raise InputError(f"{self.folder} has no run named '{name}'.{hint}")
        return [Run(id, name, RunInfo.model_validate_json(info)) for id, name, info in rows if name in (names or known)]

    def save_run(self, name: str, info: RunInfo) -> Run:
        sql = "INSERT INTO runs (name, info) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET info = excluded.info"
        self.query(sql, name, _dump(info))
        return Run(self.query("SELECT id FROM runs WHERE name = ?", name)[0][0], name, info)

    def drop_if_empty(self, run: Run) -> None:
        """Clears away a run, or a judge of it, that never got as far as a reply."""
        with self.together():
            self.query(
                """DELETE FROM markers WHERE run = ?1 AND id NOT IN (SELECT marker FROM marks WHERE marker = markers.id)
                AND id NOT IN (SELECT marker FROM replies WHERE run = ?1 AND marker IS NOT NULL)""",
                run.id,
            )
            held = """SELECT 1 FROM attempts WHERE run = ?1 AND answer IS NOT NULL
                UNION SELECT 1 FROM replies WHERE run = ?1 UNION SELECT 1 FROM markers WHERE run = ?1"""
            if not self.query(held, run.id):
                self.query("DELETE FROM attempts WHERE run = ?", run.id)
                self.query("DELETE FROM runs WHERE id = ?", run.id)

    def sittings(self, run: Run, texts: bool = True) -> list[Sitting]:
        """In the exam's order. Without `texts`, replies are left out, which scoring does not need."""
        rows = self.query(
            f"""SELECT item, repeat, source, answer, key_mark, {"texts" if texts else "NULL"} FROM attempts
            WHERE run = ? ORDER BY position, item_id, repeat""",
            run.id,
        )
        return [
            Sitting(
                self._item(item),
                repeat,
                source,
                Answer.model_validate_json(_rejoined(answer, long)) if answer else _NO_ANSWER,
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

    def set_sittings(self, run: Run, sittings: Iterable[Sitting]) -> None:
        """Makes these the run's attempts, in this order."""
        with self.together():
            self.query("DELETE FROM attempts WHERE run = ?", run.id)
            for position, sitting in enumerate(sittings):
                name = digest(sitting.item)[:32]
                self.query("INSERT OR IGNORE INTO items VALUES (?, ?)", name, _dump(sitting.item))
                sql = "INSERT INTO attempts (run, item_id, repeat, position, item, source) VALUES (?, ?, ?, ?, ?, ?)"
                self.query(sql, run.id, *sitting.key, position, name, sitting.source)
                if sitting.answer != _NO_ANSWER:
                    self.save_answer(run, sitting)

    def save_answer(self, run: Run, sitting: Sitting) -> None:
        self.query(
            "UPDATE attempts SET basis = ?, answer = ?, texts = ?, key_mark = ? WHERE run = ? AND item_id = ? AND repeat = ?",
            sitting.basis,
            _dump(sitting.answer, exclude=_TEXTS),
            _dump(sitting.answer, include=_TEXTS),
            sitting.key_mark and _dump(sitting.key_mark),
            run.id,
            *sitting.key,
        )

    def markers(self, run: Run) -> list[Marker]:
        rows = self.query("SELECT id, name, info FROM markers WHERE run = ? ORDER BY id", run.id)
        return [Marker(id, name, JudgeInfo.model_validate_json(info)) for id, name, info in rows]

    def save_marker(self, run: Run, name: str, info: JudgeInfo) -> Marker:
        self.query(
            """INSERT INTO markers (run, name, kind, info) VALUES (?, ?, 'judge', ?)
            ON CONFLICT (run, name) DO UPDATE SET info = excluded.info""",
            run.id,
            name,
            _dump(info),
        )
        return next(marker for marker in self.markers(run) if marker.name == name)

    def has_marked(self, marker: Marker) -> bool:
        sql = "SELECT 1 FROM marks WHERE marker = ? AND json_extract(mark, '$.error') IS NULL LIMIT 1"
        return bool(self.query(sql, marker.id))

    def marks(self, run: Run, marker: Marker, texts: bool = True) -> dict[AttemptKey, Mark]:
        """The marker's latest word on each answer as it stands now."""
        rows = self.query(
            f"""SELECT m.item_id, m.repeat, m.mark, {"m.texts" if texts else "NULL"} FROM marks m
            JOIN attempts a ON a.run = ? AND a.item_id = m.item_id AND a.repeat = m.repeat AND a.basis = m.basis
            WHERE m.marker = ? ORDER BY m.id""",
            run.id,
            marker.id,
        )
        return {(item, repeat): Mark.model_validate_json(_rejoined(mark, long)) for item, repeat, mark, long in rows}

    def add_mark(self, marker: Marker, sitting: Sitting, mark: Mark) -> None:
        self.query(
            "INSERT INTO marks (marker, item_id, repeat, basis, mark, texts) VALUES (?, ?, ?, ?, ?, ?)",
            marker.id,
            *sitting.key,
            sitting.basis,
            _dump(mark, exclude=_TEXTS),
            _dump(mark, include=_TEXTS),
        )

    def reply(self, request_digest: str, run: Run | None) -> Reply | None:
        """Two commands may have paid for one request at once. Each run then keeps to its own reply."""
        sql = "SELECT reply FROM replies WHERE digest = ? ORDER BY run = ? DESC, id LIMIT 1"
        rows = self.query(sql, request_digest, run and run.id)
        return Reply.model_validate_json(rows[0][0]) if rows else None

    def add_reply(
        self,
        request_digest: str,
        run: Run,
        marker: Marker | None,
        model: str,
        reply: Reply,
        cost: float | None,
    ) -> None:
        self.query(
            """INSERT INTO replies (digest, run, marker, model, input_tokens, output_tokens, cost, reply)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            request_digest,
            run.id,
            marker and marker.id,
            model,
            reply.usage and reply.usage.input,
            reply.usage and reply.usage.output,
            cost,
            _dump(reply),
        )

    def spend(self, run: Run, marker_id: int | None) -> tuple[int, int, int, float | None]:
        """Calls, input and output tokens, and cost, which is unknown if that of any call is."""
        calls, priced, read, written, cost = self.query(
            """SELECT count(*), count(cost), total(input_tokens), total(output_tokens), total(cost)
            FROM replies WHERE run = ? AND marker IS ?""",
            run.id,
            marker_id,
        )[0]
        return calls, int(read), int(written), cost if priced == calls else None
