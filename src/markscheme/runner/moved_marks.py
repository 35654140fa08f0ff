"""People's marks of supplied answers, where an answer moves to another attempt.

It does so when a file's lines are reordered or get a repeat column, and when a file
that was marked as one run turns out to hold several candidates.
"""

from collections import defaultdict
from collections.abc import Iterable

from markscheme.schema.attempts import AttemptRecord, Marker, Run
from markscheme.schema.marks import Mark
from markscheme.store.folder import Store


class MovedMarks:
    """The marks that people gave some attempts, each to be handed on once."""

    def __init__(self, store: Store, run: Run, left: Iterable[AttemptRecord]) -> None:
        self._store = store
        self._by_answer: dict[tuple[str, str | None], list[list[tuple[Marker, Mark]]]]
        self._by_answer = defaultdict(list)
        people = store.markers(run, ["person"])
        marks = [(person, store.marks(run, person)) for person in people]
        for attempt in left if people else ():
            key = attempt.key
            given = [(person, own[key]) for person, own in marks if key in own]
            self._by_answer[attempt.item.id, attempt.basis].append(given)

    def hand_on(self, run: Run, arrived: Iterable[AttemptRecord]) -> None:
        """Gives each stored attempt the marks of one that had the very same answer."""
        for attempt in arrived if self._by_answer else ():
            waiting = self._by_answer.get((attempt.item.id, attempt.basis))
            for person, mark in waiting.pop(0) if waiting else ():
                marker = self._store.save_marker(run, person.name, person.info)
                self._store.add_mark(marker, attempt, mark)


def changed_attempts(
    these: Iterable[AttemptRecord], those: Iterable[AttemptRecord]
) -> list[AttemptRecord]:
    """Those of `these` attempts that have another answer in `those`, or are absent."""
    bases = {attempt.key: attempt.basis for attempt in those}
    return [each for each in these if bases.get(each.key) != each.basis]
