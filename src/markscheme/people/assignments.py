"""Hands answers to people in a seeded random order, and stores their marks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markscheme.errors import InputError
from markscheme.marking.voting import differ, verdict_of
from markscheme.people.marks import PersonInput, mark_by, person_named
from markscheme.schema.base import digest
from markscheme.schema.marks import JUDGING, SETTLED, JudgeInfo, Mark, ModelConfig
from markscheme.store.folder import AttemptRecord, Run, Store
from markscheme.store.people import Assignment, Place, lot

OVERLAP = 5
"""Every fifth answer that a person is given is one that somebody else has, if there is one."""


@dataclass(frozen=True)
class AnswerToMark:
    """An answer that the key cannot mark."""

    run: Run
    attempt: AttemptRecord
    token: str
    """Names it without telling its run, and changes if the answer does."""

    @property
    def place(self) -> Place:
        return self.run.id, *self.attempt.key


class HandMarking:
    """One thread at a time. Other commands may write to the folder meanwhile."""

    def __init__(self, store: Store, runs: Sequence[str] = (), seed: int = 0) -> None:
        self.store, self._runs, self._seed = store, runs, seed
        self._seen: int | None = None
        self._scripts: dict[Place, AnswerToMark] = {}
        self._tokens: dict[str, AnswerToMark] = {}
        self.refresh()

    def refresh(self) -> None:
        if self._seen == (changes := self.store.changes()):
            return
        scripts = [
            AnswerToMark(
                run, attempt, "a" + digest(run.name, attempt.key, attempt.basis)[:15]
            )
            for run in self.store.runs(self._runs)
            for attempt in self.store.attempts(run)
            if attempt.needs_judge
            and (attempt.answer.image or attempt.item.format != "drawing")
        ]
        scripts.sort(
            key=lambda script: lot(self._seed, script.run.name, *script.attempt.key)
        )
        self._seen, self._scripts = (
            changes,
            {script.place: script for script in scripts},
        )
        self._tokens = {script.token: script for script in scripts}

    @property
    def scripts(self) -> list[AnswerToMark]:
        return list(self._scripts.values())

    def script(self, token: str) -> AnswerToMark:
        if token not in self._tokens:
            raise InputError(
                "This answer is no longer in the results folder, or has changed since it was handed out."
            )
        return self._tokens[token]

    def _marks(self, of_people: bool = True) -> Iterator[tuple[str, Place, Mark]]:
        for run in self.store.runs(self._runs):
            for marker in self.store.markers(
                run, ("person",) if of_people else JUDGING
            ):
                for key, mark in self.store.marks(run, marker, texts=of_people).items():
                    if (run.id, *key) in self._scripts and not mark.error:
                        yield marker.name, (run.id, *key), mark

    def marks_of(self, marker: str) -> dict[Place, Mark]:
        return {place: mark for name, place, mark in self._marks() if name == marker}

    def person(self, typed: str) -> str:
        markers = (
            marker.name
            for run in self.store.runs()
            for marker in self.store.markers(run, ("person",))
        )
        return person_named(
            typed,
            [*markers, *(given.person for given in self.store.people.assignments())],
        )

    def assigned(self, person: str, least: int = 0) -> list[AnswerToMark]:
        """The person's random sample in order, first made up to `least` answers if there are that many."""
        with self.store.transaction():
            held = [
                given
                for given in self.store.people.assignments()
                if given.place in self._scripts
            ]
            theirs = dict.fromkeys(
                given.place for given in held if given.person == person
            )
            holders = Counter(given.place for given in held)
            while len(theirs) < min(least, len(self._scripts)):
                wanted = 1 if len(theirs) % OVERLAP == OVERLAP - 1 else 0
                others = (place for place in self._scripts if place not in theirs)
                place = min(
                    others, key=lambda other: (holders[other] != wanted, holders[other])
                )
                self.store.people.assign(Assignment(person, place, self._seed))
                theirs[place] = None
        return [self._scripts[place] for place in theirs]

    def next_in_sample(
        self, person: str, size: int
    ) -> tuple[AnswerToMark | None, int, int]:
        """The answer to mark, how many are done, and out of how many."""
        marked, theirs = self.marks_of(person), self.assigned(person)
        size = min(max(size, len(theirs)), len(self._scripts))
        while (
            not (waiting := [script for script in theirs if script.place not in marked])
            and len(theirs) < size
        ):
            theirs = self.assigned(person, len(theirs) + 1)
        return next(iter(waiting), None), len(theirs) - len(waiting), size

    def pending(self) -> list[AnswerToMark]:
        """Those that neither a judge nor a person has marked."""
        marked = {
            place for people in (True, False) for _, place, _ in self._marks(people)
        }
        return [
            script for script in self._scripts.values() if script.place not in marked
        ]

    def next_pending(self, person: str) -> tuple[AnswerToMark | None, int, int]:
        """Each person starts from a place of their own, so that two seldom meet."""
        waiting, done = self.pending(), len(self.marks_of(person))
        return (
            min(waiting, key=lambda script: digest(person, script.token), default=None),
            done,
            done + len(waiting),
        )

    def disagreements(self) -> list[tuple[AnswerToMark, dict[str, Mark]]]:
        """Each with its marks by marker, the settled ones last."""
        given: dict[Place, dict[str, Mark]] = {}
        for name, place, mark in self._marks():
            given.setdefault(place, {})[name] = mark
        found = [
            (script, given[place])
            for place, script in self._scripts.items()
            if differ(list(given.get(place, {}).values()))
        ]
        return sorted(found, key=lambda pair: SETTLED in pair[1])

    def history(
        self, marker: str, script: AnswerToMark, undone: bool = False
    ) -> list[Mark]:
        """The marker's marks of this answer, oldest first. The last that is not undone stands."""
        changes = self.store.people.history(script.place, script.attempt.basis)
        return [
            change.mark
            for change in changes
            if change.marker == marker and (undone or not change.undone)
        ]

    def save(
        self,
        person: str,
        script: AnswerToMark,
        given: PersonInput,
        settles: bool = False,
    ) -> Mark | None:
        """Returns the mark that stood before. The same mark twice is stored once, so a request can be sent again."""
        mark, name = (
            mark_by(person, script.attempt.item, given),
            SETTLED if settles else person,
        )
        with self.store.transaction():
            marker = self.store.save_marker(
                script.run, name, JudgeInfo(agent=ModelConfig(spec=name), mode="person")
            )
            before = next(reversed(self.history(name, script)), None)
            if mark != before:
                self.store.add_mark(marker, script.attempt, mark)
            if before and not settles and verdict_of(before) != verdict_of(mark):
                self.store.people.reopen(script.place)
        return before

    def last_mark(
        self, person: str, settles: bool = False
    ) -> tuple[int, AnswerToMark] | None:
        found = self.store.people.last_mark(person, SETTLED if settles else person)
        return (
            (found[0], self._scripts[found[1]])
            if found and found[1] in self._scripts
            else None
        )

    def undo(
        self, person: str, number: int, settles: bool = False
    ) -> AnswerToMark | None:
        """Takes back the person's last mark, if `number` still names it."""
        with self.store.transaction():
            last = self.last_mark(person, settles)
            if last is None or last[0] != number:
                return None
            self.store.people.undo(number)
            if not settles:
                self.store.people.reopen(last[1].place)
        return last[1]
