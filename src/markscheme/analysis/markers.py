"""A run's markers: those that are stored, and the votes of its people and of its judges."""

from collections.abc import Sequence
from functools import cached_property

from markscheme.marking.voting import vote
from markscheme.schema.marks import (
    BASELINES,
    JUDGING,
    PANEL,
    PEOPLE,
    SETTLED,
    JudgeInfo,
    JudgeMode,
    Mark,
    ModelConfig,
)
from markscheme.store.folder import AttemptKey, Marker, Run, Store

Marks = dict[AttemptKey, Mark]


def _unstored(name: str, mode: JudgeMode) -> Marker:
    return Marker(-1, name, JudgeInfo(agent=ModelConfig(spec=name), mode=mode))


class RunMarks:
    """Everything is read at one moment."""

    def __init__(self, store: Store, run: Run, texts: bool) -> None:
        self.run = run
        with store.transaction(write=False):
            self.attempts = store.attempts(run, texts)
            self.stored = {marker.name: marker for marker in store.markers(run)}
            self.marks = {
                name: store.marks(run, marker, texts)
                for name, marker in self.stored.items()
            }
        self.judges, self.baselines = self._with(JUDGING), self._with(BASELINES)
        self.people = [
            name
            for name in self._with(("person",))
            if name != SETTLED and self.marks[name]
        ]

    def _with(self, modes: Sequence[JudgeMode]) -> list[str]:
        return [
            name for name, marker in self.stored.items() if marker.info.mode in modes
        ]

    @property
    def names(self) -> list[str]:
        return [
            *self.stored,
            *[PEOPLE] * bool(self.people),
            *[PANEL] * (len(self.judges) > 1),
        ]

    def opinions(self, key: AttemptKey, people: Sequence[str] = ()) -> list[Mark]:
        """The people's marks of one answer, or the one that settled them."""
        if settled := self.marks.get(SETTLED, {}).get(key):
            return [settled]
        return [
            self.marks[name][key]
            for name in people or self.people
            if key in self.marks[name]
        ]

    @cached_property
    def _by_people(self) -> Marks:
        keys = {
            key for name in (*self.people, SETTLED) for key in self.marks.get(name, ())
        }
        return {key: mark for key in keys if (mark := vote(self.opinions(key)))}

    def _by_panel(self, members: Sequence[str]) -> Marks:
        """Every member must have marked an answer, so that the panel is the same throughout."""
        found = {}
        for key in self.marks[members[0]]:
            given = [
                self.marks[name][key] for name in members if key in self.marks[name]
            ]
            if mark := next(
                (m for m in given if m.error),
                vote(given) if len(given) == len(members) else None,
            ):
                found[key] = mark
        return found

    def find(self, name: str) -> tuple[Marker, Marks] | None:
        """`a+b+c` names a panel of some of the markers."""
        if name in self.stored:
            return self.stored[name], self.marks[name]
        if name == PEOPLE:
            return (_unstored(name, "person"), self._by_people) if self.people else None
        members = self.judges if name == PANEL else list(dict.fromkeys(name.split("+")))
        if len(members) > 1 and set(members) <= {*self.judges, *self.people}:
            return _unstored("+".join(members), "panel"), self._by_panel(members)
        return None
