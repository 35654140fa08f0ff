"""Copying what one results folder holds into another, and nothing twice."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from markscheme import images
from markscheme.schema.attempts import Marker, Run
from markscheme.schema.marks import FailedMark
from markscheme.store.columns import mark_in
from markscheme.store.folder import Store
from markscheme.store.upkeep import created

_NO_RUN = 0
"""The payer of a reply whose run was deleted in the folder that it came from."""
_REPLY_COLUMNS = """digest, created, reply, model, item_id, repeat, batch, served_by,
    input_tokens, output_tokens, cost, held"""
_OF_NO_RUN = "run NOT IN (SELECT id FROM runs)"


def copy_pictures(source: Store, target: Store) -> list[str]:
    """Copies the pictures that the target lacks, and returns those that are damaged."""
    damaged = []
    for path in sorted((source.folder / "images").glob("*/*")):
        if path.suffix == ".partial" or path.name.startswith("."):
            continue
        try:
            if target.pictures.has(path.name):
                continue
            data = images.read_file(path)
            if images.content_name(data) != path.name:
                raise images.BadImage("has changed")
        except images.BadImage:
            damaged.append(path.name)
            continue
        target.pictures.add(data, path.name, only_copy=True)
    return damaged


def _add_reply(
    source: Store, target: Store, row: int, run: int, marker: int | None
) -> None:
    (values,) = source.query(f"SELECT {_REPLY_COLUMNS} FROM replies WHERE id = ?", row)
    target.query(
        f"""INSERT INTO replies ({_REPLY_COLUMNS}, run, marker)
        VALUES ({", ".join("?" * (len(values) + 2))})""",
        *values,
        run,
        marker,
    )
    sql = "SELECT words, other_bytes, pictures FROM prompt_sizes WHERE reply = ?"
    for size in source.query(sql, row):
        sql = "INSERT INTO prompt_sizes VALUES (last_insert_rowid(), ?, ?, ?)"
        target.query(sql, *size)


def _same_replies(
    source: Store, target: Store, row: int, condition: str, *values: object
) -> list[int]:
    """The target's copies of one of the source's replies, that meet the condition."""
    sql = "SELECT digest, created, reply, item_id, repeat FROM replies WHERE id = ?"
    found = target.query(
        f"""SELECT id FROM replies WHERE digest = ? AND created = ? AND reply = ?
        AND item_id = ? AND repeat = ? AND {condition}""",
        *source.query(sql, row)[0],
        *values,
    )
    return [copy for (copy,) in found]


def copy_replies(
    source: Store, target: Store, theirs: Run, ours: Run, markers: Mapping[int, Marker]
) -> None:
    """Copies a run's replies. `markers` has our marker for the id of each of theirs."""
    sql = "SELECT id, marker FROM replies WHERE run = ? ORDER BY id"
    for row, their_marker in source.query(sql, theirs.id):
        if _same_replies(source, target, row, "run = ?", ours.id):
            continue
        # A judge that was cleared away may have left a reply.
        marker = markers[their_marker].id if their_marker in markers else their_marker
        if kept := _same_replies(source, target, row, _OF_NO_RUN):
            sql = "UPDATE replies SET run = ?, marker = ? WHERE id = ?"
            target.query(sql, ours.id, marker, kept[0])
        else:
            _add_reply(source, target, row, ours.id, marker)


def copy_replies_of_no_run(source: Store, target: Store) -> None:
    """Copies the replies that were kept when their runs were deleted."""
    for (row,) in source.query(f"SELECT id FROM replies WHERE {_OF_NO_RUN}"):
        if not _same_replies(source, target, row, "1"):
            _add_reply(source, target, row, _NO_RUN, None)
    for config, endpoint in source.query("SELECT config, endpoint FROM older_models"):
        sql = "INSERT OR IGNORE INTO older_models VALUES (?, ?)"
        target.query(sql, config, endpoint)


def pin_borrowed_replies(source: Store, target: Store, theirs: Run, ours: Run) -> None:
    """Gives a run a copy of each borrowed reply for which it would now get another.

    Otherwise resuming it would swap its answers for the target's earlier ones.
    """
    sql = "SELECT source FROM attempts WHERE run = ? AND answer IS NOT NULL"
    for (request,) in source.query(sql, theirs.id):
        then = source.replies.look_up(request, theirs.id, own=False)
        has_its_own = target.replies.find(request, ours.id, own=True) is not None
        if (
            then
            and not has_its_own
            and target.replies.find(request, None) != then.reply
        ):
            _add_reply(source, target, then.row, ours.id, None)
            sql = """UPDATE replies SET cost = 0, held = 0
                WHERE id = (SELECT max(id) FROM replies)"""
            target.query(sql)


class _StoredMark(NamedTuple):
    """A mark's columns, which are the same in every folder that holds it."""

    item_id: str
    repeat: int
    basis: str
    created: str
    mark: str
    texts: str

    @property
    def answer(self) -> tuple[str, int, str]:
        return self.item_id, self.repeat, self.basis

    @property
    def has_failed(self) -> bool:
        return isinstance(mark_in(self.mark), FailedMark)


def _marks(store: Store, marker: Marker) -> list[tuple[int, bool, _StoredMark]]:
    """Each of a marker's marks, oldest first, after its id and whether it is undone."""
    sql = f"""SELECT id, id IN (SELECT mark FROM undone),
        {", ".join(_StoredMark._fields)} FROM marks WHERE marker = ? ORDER BY id"""
    rows = store.query(sql, marker.id)
    return [(row[0], bool(row[1]), _StoredMark(*row[2:])) for row in rows]


def _add_mark(store: Store, marker: Marker, mark: _StoredMark) -> int:
    sql = f"""INSERT INTO marks ({", ".join(_StoredMark._fields)}, marker)
        VALUES (?, ?, ?, ?, ?, ?, ?)"""
    store.query(sql, *mark, marker.id)
    return int(store.query("SELECT last_insert_rowid()")[0][0])


def copy_marks(source: Store, target: Store, theirs: Marker, ours: Marker) -> list[str]:
    """Copies a marker's marks. Of two for one answer, the later counts.

    Returns the ids of the items that it marked otherwise in each folder.
    """
    their_rows = _marks(source, theirs)
    their_marks = {mark for _, _, mark in their_rows}
    copies: dict[_StoredMark, list[int]] = defaultdict(list)
    ours_alone = {}
    for mark_id, is_undone, mark in _marks(target, ours):
        copies[mark].append(mark_id)
        if not (mark in their_marks or is_undone or mark.has_failed):
            ours_alone[mark.answer] = mark

    disputed = []
    for _, is_undone, mark in their_rows:
        is_new = not copies[mark]
        mark_id = _add_mark(target, ours, mark) if is_new else copies[mark].pop(0)
        rival = ours_alone.get(mark.answer) if is_new and not is_undone else None
        # The last row counts, so a mark that must give way is stored as undone.
        gives_way = rival and (rival.created > mark.created or mark.has_failed)
        if is_undone or gives_way:
            target.people.undo(mark_id)
        if rival and not mark.has_failed:
            if mark_in(rival.mark).verdict != mark_in(mark.mark).verdict:
                disputed.append(mark.item_id)
    return disputed


def copy_assignments(source: Store, target: Store, theirs: Run, ours: Run) -> None:
    """Copies the record of which answers people were given as a random sample."""
    for given in source.people.assignments():
        if given.place[0] == theirs.id:
            target.people.assign(replace(given, place=(ours.id, *given.key)))


def copy_traits(source: Store, target: Store, theirs: Run, ours: Run) -> None:
    """Gives a new run the first name and the age that it had."""
    sql = """UPDATE runs SET renamed_from = nullif(?, name), created = ? WHERE id = ?"""
    target.query(sql, theirs.first_name, created(source, theirs), ours.id)


def keep_before_referrals(target: Store, marker: Marker) -> None:
    target.query("UPDATE markers SET before_referrals = 1 WHERE id = ?", marker.id)
