"""Which answers people were given to mark, and the history of their marks."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from markscheme.schema.attempts import SETTLED, AttemptKey, Run
from markscheme.schema.base import digest
from markscheme.schema.marks import Mark
from markscheme.store.columns import mark_in
from markscheme.store.database import Query

Place = tuple[int, str, int]
"""A run's id, an item's id and a repeat."""


@dataclass(frozen=True)
class Assignment:
    """One answer that was handed to one person, as part of a random sample."""

    person: str
    place: Place
    seed: int

    @property
    def key(self) -> AttemptKey:
        return self.place[1:]


@dataclass(frozen=True)
class MarkChange:
    """One of the marks that people have given an answer over time."""

    marker: str
    mark: Mark
    when: str
    undone_when: str | None

    @property
    def undone(self) -> bool:
        return self.undone_when is not None


def lot(seed: int, run: str, item: str, repeat: int) -> str:
    """An answer's place in the seeded random order in which answers are handed out."""
    return digest(seed, run, item, repeat)


def _fairly_drawn(
    run: str, answers: Collection[AttemptKey], assignments: list[Assignment]
) -> set[AttemptKey]:
    """The answers before which, in the random order, every answer was handed out.

    After a run has grown, its new answers leave gaps in that order for a while.
    """
    handed_out = {given.key for given in assignments}
    drawn = set()
    for seed in {given.seed for given in assignments}:
        lots = {key: lot(seed, run, *key) for key in answers}
        for key in sorted(answers, key=lots.__getitem__):
            if key not in handed_out:
                break
            drawn.add(key)
    return drawn


class People:
    """The folder's record of marking by hand."""

    def __init__(self, query: Query) -> None:
        self._query = query

    def assignments(self) -> list[Assignment]:
        """Every assignment, in the order in which they were made."""
        rows = self._query(
            "SELECT person, run, item_id, repeat, seed FROM assignments ORDER BY id"
        )
        return [
            Assignment(person, (run, item, repeat), seed)
            for person, run, item, repeat, seed in rows
        ]

    def assign(self, given: Assignment) -> None:
        sql = """INSERT OR IGNORE INTO assignments (person, run, item_id, repeat, seed)
            VALUES (?, ?, ?, ?, ?)"""
        self._query(sql, given.person, *given.place, given.seed)

    def random_sample(
        self,
        run: Run,
        answers: Collection[AttemptKey],
        marked: Mapping[str, Collection[AttemptKey]],
    ) -> dict[AttemptKey, list[str]]:
        """Those of a run's answers that are a random sample, with the people who count.

        `marked` has the answers that each person has marked. A person's marks count up
        to the first answer that they passed over.
        """
        assignments = []
        for given in self.assignments():
            if given.place[0] == run.id and given.key in answers:
                assignments.append(given)
        fairly_drawn = _fairly_drawn(run.first_name, answers, assignments)
        sample: dict[AttemptKey, list[str]] = {}
        has_passed_one_over = set()
        for given in assignments:
            if given.key not in marked.get(given.person, ()):
                has_passed_one_over.add(given.person)
            elif given.person not in has_passed_one_over and given.key in fairly_drawn:
                sample.setdefault(given.key, []).append(given.person)
        return sample

    def latest_marks(self, person: str, marker: str) -> list[tuple[int, Place]]:
        """The person's marks under this marker that are not undone, the newest first.

        Each is given as its number and the place of its answer.
        """
        rows = self._query(
            """SELECT m.id, k.run, m.item_id, m.repeat
            FROM markers k JOIN marks m ON m.marker = k.id
            WHERE k.name = ? AND json_extract(m.mark, '$.by') = ?
            AND m.id NOT IN (SELECT mark FROM undone) ORDER BY m.id DESC""",
            marker,
            person,
        )
        return [(number, (run, item, repeat)) for number, run, item, repeat in rows]

    def undo(self, mark: int) -> None:
        """Takes a mark back. It stays stored, and no longer counts."""
        self._query("INSERT OR IGNORE INTO undone (mark) VALUES (?)", mark)

    def reopen(self, place: Place) -> None:
        """Takes back an answer's settlement, once a mark under it has changed."""
        self.withdraw(SETTLED, place)

    def withdraw(self, marker: str, place: Place) -> None:
        """Takes back every mark that this marker has given the answer."""
        self._query(
            """INSERT OR IGNORE INTO undone (mark)
            SELECT m.id FROM markers k JOIN marks m ON m.marker = k.id
            WHERE k.name = ? AND k.run = ? AND m.item_id = ? AND m.repeat = ?""",
            marker,
            *place,
        )

    def history(self, place: Place, basis: str) -> list[MarkChange]:
        """Every mark that a person has given this answer, oldest first."""
        rows = self._query(
            """SELECT k.name, m.mark, m.texts, m.created,
                (SELECT created FROM undone WHERE mark = m.id)
            FROM markers k JOIN marks m ON m.marker = k.id
            WHERE k.run = ? AND m.item_id = ? AND m.repeat = ? AND m.basis = ?
            AND json_extract(m.mark, '$.by') IS NOT NULL ORDER BY m.id""",
            *place,
            basis,
        )
        return [
            MarkChange(name, mark_in(mark, texts), when, undone)
            for name, mark, texts, when, undone in rows
        ]
