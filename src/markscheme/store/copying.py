"""Copying what one results folder holds into another, and nothing twice."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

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


def _marks(store: Store, marker: Marker) -> list[Any]:
    """Each mark's id, whether it is undone, and then its columns."""
    sql = """SELECT id, id IN (SELECT mark FROM undone),
        item_id, repeat, basis, created, mark, texts
        FROM marks WHERE marker = ? ORDER BY id"""
    return store.query(sql, marker.id)


def copy_marks(source: Store, target: Store, theirs: Marker, ours: Marker) -> list[str]:
    """Copies a marker's marks. Of two for one answer, the later counts.

    Returns the ids of the items that it marked otherwise in each folder.
    """
    held: dict[tuple[Any, ...], list[int]] = {}
    standing = {}
    their_rows = _marks(source, theirs)
    their_marks = {tuple(row[2:]) for row in their_rows}
    for mark_id, is_undone, *columns in _marks(target, ours):
        held.setdefault(tuple(columns), []).append(mark_id)
        *answer, when, brief, _ = columns
        is_ours_alone = tuple(columns) not in their_marks
        if is_ours_alone and not (is_undone or _has_failed(brief)):
            standing[tuple(answer)] = when, mark_in(brief).verdict

    disputed = []
    for _, is_undone, *columns in their_rows:
        *answer, when, brief, _ = columns
        if copies := held.get(tuple(columns)):
            mark_id = copies.pop(0)
        else:
            sql = """INSERT INTO marks
                (item_id, repeat, basis, created, mark, texts, marker)
                VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id"""
            ((mark_id,),) = target.query(sql, *columns, ours.id)
            if tuple(answer) in standing and not is_undone:
                our_time, our_verdict = standing[tuple(answer)]
                is_undone = our_time > when or _has_failed(brief)
                if not _has_failed(brief) and our_verdict != mark_in(brief).verdict:
                    disputed.append(answer[0])
        if is_undone:
            target.people.undo(mark_id)
    return disputed


def _has_failed(brief: str) -> bool:
    return isinstance(mark_in(brief), FailedMark)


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
