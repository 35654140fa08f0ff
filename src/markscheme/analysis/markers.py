"""A run's markers: the stored ones, and the votes of its people and its judges."""

from collections.abc import Sequence
from functools import cached_property

from markscheme.errors import InputError, some
from markscheme.marking.methods import method_of
from markscheme.marking.precedence import people_who_count
from markscheme.schema.attempts import (
    BASELINES,
    JUDGING,
    KEY,
    PANEL,
    PEOPLE,
    SETTLED,
    AttemptKey,
    JudgeInfo,
    JudgeMode,
    Marker,
    ModelConfig,
    Run,
)
from markscheme.schema.marks import FailedMark, Mark
from markscheme.store.folder import Store

Marks = dict[AttemptKey, Mark]


def _unstored_marker(name: str, mode: JudgeMode) -> Marker:
    return Marker(-1, name, JudgeInfo(agent=ModelConfig(spec=name), mode=mode))


class RunMarks:
    """One run's attempts, with every marker's marks of them.

    All are read at one moment. Without `texts`, replies and reasons are left out,
    unless `reasons` asks for those alone.
    """

    def __init__(
        self, store: Store, run: Run, texts: bool, reasons: bool = False
    ) -> None:
        self.run = run
        self.stored: dict[str, Marker] = {}
        self.marks: dict[str, Marks] = {}
        with store.transaction(write=False):
            self.attempts = store.attempts(run, texts)
            for marker in store.markers(run):
                self.stored[marker.name] = marker
                self.marks[marker.name] = store.marks(run, marker, texts or reasons)
        self.judges = self.names_in_mode(JUDGING)
        self.baselines = self.names_in_mode(BASELINES)
        self.people = [
            name
            for name in self.names_in_mode(("person",))
            if name != SETTLED and self.marks[name]
        ]

    def names_in_mode(self, modes: Sequence[JudgeMode]) -> list[str]:
        return [name for name, each in self.stored.items() if each.info.mode in modes]

    @property
    def names(self) -> list[str]:
        """The names that `--marker` can take for this run."""
        names = [KEY, *self.stored]
        if self.people:
            names.append(PEOPLE)
        if len(self.judges) > 1:
            names.append(PANEL)
        return names

    def given_by(self, names: Sequence[str], key: AttemptKey) -> list[Mark]:
        """The marks that these markers have given one answer."""
        return [self.marks[name][key] for name in names if key in self.marks[name]]

    def opinions(self, key: AttemptKey, people: Sequence[str] = ()) -> list[Mark]:
        """The marks of one answer that count among these people, or among all."""
        settlement = self.marks.get(SETTLED, {}).get(key)
        return people_who_count(self.given_by(people or self.people, key), settlement)

    @cached_property
    def by_people(self) -> Marks:
        """The people's vote on each answer that they have marked, unless it is tied."""
        votes = {}
        for attempt in self.attempts if self.people else ():
            if vote := method_of(attempt.item).vote(self.opinions(attempt.key)):
                votes[attempt.key] = vote
        return votes

    def _by_panel(self, members: Sequence[str]) -> Marks:
        """The members' vote on each answer.

        Every member must have marked an answer, so that the panel is the same
        throughout. One member's failure is the panel's.
        """
        votes: Marks = {}
        for attempt in self.attempts:
            if attempt.key not in self.marks[members[0]]:
                continue
            given = self.given_by(members, attempt.key)
            if failures := [mark for mark in given if isinstance(mark, FailedMark)]:
                votes[attempt.key] = failures[0]
            elif len(given) == len(members):
                if vote := method_of(attempt.item).vote(given):
                    votes[attempt.key] = vote
        return votes

    def find(self, name: str) -> tuple[Marker, Marks] | None:
        """The marker of this name and its marks. `a+b+c` names a panel of markers."""
        if name in self.stored:
            return self.stored[name], self.marks[name]
        if name == PEOPLE:
            if not self.people:
                return None
            return _unstored_marker(name, "person"), self.by_people
        members = self.judges if name == PANEL else list(dict.fromkeys(name.split("+")))
        if len(members) < 2 or not set(members) <= {*self.judges, *self.people}:
            return None
        return _unstored_marker("+".join(members), "panel"), self._by_panel(members)


def no_such_marker(name: str, runs: Sequence[RunMarks]) -> InputError:
    """The error for a marker that none of these runs has."""
    names = []
    for run_marks in runs:
        names += run_marks.names
    known = some(list(dict.fromkeys(names)), 10) or "none"
    return InputError(f"No run here has the marker '{name}'. They have: {known}.")
