"""Which answers people were given to mark, and the history of their marks."""

from collections.abc import Collection
from dataclasses import dataclass

from markscheme.schema.base import digest
from markscheme.schema.marks import SETTLED, Mark
from markscheme.store.database import Query

Place = tuple[int, str, int]
"""A run's id, an item's id and a repeat."""


@dataclass(frozen=True)
class Assignment:
    person: str
    place: Place
    seed: int


@dataclass(frozen=True)
class MarkChange:
    marker: str
    mark: Mark
    when: str
    undone: bool


def lot(seed: int, run: str, item: str, repeat: int) -> str:
    """Answers are handed out in the order of their lots."""
    return digest(seed, run, item, repeat)


class People:
    def __init__(self, query: Query) -> None:
        self._query = query

    def assignments(self) -> list[Assignment]:
        """In the order in which they were made."""
        rows = self._query(
            "SELECT person, run, item_id, repeat, seed FROM assignments ORDER BY id"
        )
        return [
            Assignment(person, (run, item, repeat), seed)
            for person, run, item, repeat, seed in rows
        ]

    def assign(self, given: Assignment) -> None:
        sql = "INSERT OR IGNORE INTO assignments (person, run, item_id, repeat, seed) VALUES (?, ?, ?, ?, ?)"
        self._query(sql, given.person, *given.place, given.seed)

    def random_sample(
        self,
        run: int,
        name: str,
        answers: Collection[tuple[str, int]],
        marked: Collection[tuple[str, Place]],
    ) -> dict[tuple[str, int], list[str]]:
        """Those of a run's answers whose marks count as a random sample, each with the people who count.

        An answer counts if all those with earlier lots were handed out too, which fails for a while after a run has
        grown. A person's marks count up to the first answer that they passed over.
        """
        ours = [
            given
            for given in self.assignments()
            if given.place[0] == run and given.place[1:] in answers
        ]
        handed, fair = {given.place[1:] for given in ours}, set()
        for seed in {given.seed for given in ours}:
            lots = {key: lot(seed, name, *key) for key in answers}
            first_gap = min(
                (value for key, value in lots.items() if key not in handed), default="~"
            )
            fair |= {key for key, value in lots.items() if value < first_gap}
        sample: dict[tuple[str, int], list[str]] = {}
        stopped = set()
        for given in ours:
            if (given.person, given.place) not in marked:
                stopped.add(given.person)
            elif given.person not in stopped and given.place[1:] in fair:
                sample.setdefault(given.place[1:], []).append(given.person)
        return sample

    def last_mark(self, person: str, marker: str) -> tuple[int, Place] | None:
        """The person's latest mark under this marker that is not undone."""
        rows = self._query(
            """SELECT m.id, k.run, m.item_id, m.repeat FROM markers k JOIN marks m ON m.marker = k.id
            WHERE k.name = ? AND json_extract(m.mark, '$.by') = ?
            AND m.id NOT IN (SELECT mark FROM undone) ORDER BY m.id DESC LIMIT 1""",
            marker,
            person,
        )
        return (rows[0][0], rows[0][1:]) if rows else None

    def undo(self, mark: int) -> None:
        """The mark stays stored, and no longer counts."""
        self._query("INSERT OR IGNORE INTO undone (mark) VALUES (?)", mark)

    def reopen(self, place: Place) -> None:
        """A settlement lapses when a mark that it settled is changed."""
        self._query(
            """INSERT OR IGNORE INTO undone (mark) SELECT m.id FROM markers k JOIN marks m ON m.marker = k.id
            WHERE k.name = ? AND k.run = ? AND m.item_id = ? AND m.repeat = ?""",
            SETTLED,
            *place,
        )

    def history(self, place: Place, basis: str) -> list[MarkChange]:
        """Every mark that a person has given this answer, oldest first."""
        rows = self._query(
            """SELECT k.name, json_patch(m.mark, m.texts), m.created, m.id IN (SELECT mark FROM undone)
            FROM markers k JOIN marks m ON m.marker = k.id WHERE k.run = ? AND m.item_id = ? AND m.repeat = ?
            AND m.basis = ? AND json_extract(m.mark, '$.by') IS NOT NULL ORDER BY m.id""",
            *place,
            basis,
        )
        return [
            MarkChange(name, Mark.model_validate_json(mark), when, bool(undone))
            for name, mark, when, undone in rows
        ]
