"""Renaming and deleting the runs of a results folder."""

from markscheme.schema.attempts import Run
from markscheme.store.folder import Store

_OWN_MARKERS = "SELECT id FROM markers WHERE run = ?1"
# Another run rests on a reply if it made the same request, or has the same answer to
# be judged. CROSS JOIN makes SQLite look each attempt up, and not scan them all.
_SPARE_REPLIES = """
    SELECT id FROM replies r WHERE run = ?1 AND NOT EXISTS (
        SELECT 1 FROM runs CROSS JOIN attempts other ON other.run = runs.id
            AND other.item_id = r.item_id AND other.repeat = r.repeat
        LEFT JOIN attempts own ON own.run = ?1
            AND own.item_id = r.item_id AND own.repeat = r.repeat
        WHERE runs.id != ?1 AND NOT runs.fresh AND CASE WHEN r.marker IS NULL
            THEN other.source IN (r.digest, own.source)
            ELSE other.basis = own.basis END)"""


def rename(store: Store, run: Run, name: str) -> None:
    sql = "UPDATE runs SET name = ?, renamed_from = nullif(?, ?) WHERE id = ?"
    store.query(sql, name, run.first_name, name, run.id)


def created(store: Store, run: Run) -> str:
    """When the run was made, in UTC."""
    return str(store.query("SELECT created FROM runs WHERE id = ?", run.id)[0][0])


def attempt_counts(store: Store, run: Run) -> tuple[int, int]:
    """How many attempts the run has, and how many of them are answered."""
    sql = """SELECT count(*), count(json_extract(answer, '$.outcome'))
        FROM attempts WHERE run = ?"""
    attempts, answered = store.query(sql, run.id)[0]
    return attempts, answered


def marks_by_people(store: Store, run: Run) -> dict[str, int]:
    """How many answers of the run each person has marked, even if since changed."""
    sql = """SELECT k.name, count(DISTINCT m.item_id || ' ' || m.repeat)
        FROM markers k JOIN marks m ON m.marker = k.id
        WHERE k.run = ? AND json_extract(k.info, '$.mode') = 'person'
        AND m.id NOT IN (SELECT mark FROM undone) GROUP BY k.name"""
    return dict(store.query(sql, run.id))


def has_open_batches(store: Store, run: Run) -> bool:
    sql = "SELECT 1 FROM batches WHERE run = ? AND requests IS NOT NULL"
    return bool(store.query(sql, run.id))


def paid_replies(store: Store, run: Run) -> int:
    return int(store.query("SELECT count(*) FROM replies WHERE run = ?", run.id)[0][0])


def delete(store: Store, run: Run, with_replies: bool) -> None:
    """Removes the run, its marks and, if asked, the replies that only it needs."""
    statements = []
    if with_replies:
        statements += [
            f"DELETE FROM prompt_sizes WHERE reply IN ({_SPARE_REPLIES})",
            f"DELETE FROM replies WHERE id IN ({_SPARE_REPLIES})",
        ]
    statements += [
        f"""DELETE FROM undone
        WHERE mark IN (SELECT id FROM marks WHERE marker IN ({_OWN_MARKERS}))""",
        f"DELETE FROM marks WHERE marker IN ({_OWN_MARKERS})",
        "DELETE FROM markers WHERE run = ?1",
        "DELETE FROM assignments WHERE run = ?1",
        "DELETE FROM attempts WHERE run = ?1",
        "DELETE FROM runs WHERE id = ?1",
    ]
    with store.transaction():
        for statement in statements:
            store.query(statement, run.id)
        store.query("DELETE FROM items WHERE digest NOT IN (SELECT item FROM attempts)")
