"""A run's attempts, each with the mark that counts for it under one judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from markscheme.analysis.markers import Marks, RunMarks, no_such_marker
from markscheme.exams.shuffling import unshuffled
from markscheme.marking.methods import method_of, worth_of
from markscheme.marking.methods.base import Worth
from markscheme.marking.precedence import mark_that_counts
from markscheme.schema.attempts import KEY, PEOPLE, AttemptRecord, Marker, Run
from markscheme.schema.exam import Item, even_worth
from markscheme.schema.marks import FailedMark, Mark, Outcome, RightOrWrongMark
from markscheme.store.folder import Store


def is_doubtful(mark: Mark | None) -> bool:
    """Whether a mark is only a best reading, the key's or a judge's."""
    return mark is not None and mark.doubt is not None


def changes_the_key(attempt: AttemptRecord, mark: Mark | None) -> bool:
    """Whether the key marked the attempt, and this mark is worth something else."""
    if attempt.key_mark is None or mark is attempt.key_mark:
        return False
    worth = worth_of(attempt.item, mark)
    return worth is not None and worth != worth_of(attempt.item, attempt.key_mark)


def outcome_under(attempt: AttemptRecord, mark: Mark | None) -> Outcome | None:
    """The attempt's outcome, given the mark that counts for it.

    Only an answer earns anything, so a marker who credits a reply has read one in it.
    """
    outcome = attempt.answer.outcome
    if mark and mark.read:
        return "answered"
    if outcome != "answered" and changes_the_key(attempt, mark):
        return "answered"
    return outcome


def read_under(attempt: AttemptRecord, mark: Mark | None) -> str | None:
    """What the attempt answered, as the mark that counts for it has read that."""
    return mark.read if mark and mark.read else attempt.answer.read


def type_under(attempt: AttemptRecord, mark: Mark | None) -> int | None:
    """The answer type that an attempt falls under, by the mark that counts for it."""
    method = method_of(attempt.item)
    if not isinstance(mark, method.mark_type):
        return None
    type_id = method.type_of(mark)
    if type_id is not None or attempt.key_mark is None:
        return type_id
    # Whoever checks the key may say only right or wrong, which must not lose the type.
    if not changes_the_key(attempt, mark):
        return method.type_of(attempt.key_mark)
    right_types = [kind.id for kind in attempt.item.types if kind.correct]
    if method.worth(mark).fraction == 1 and len(right_types) == 1:
        return right_types[0]
    return None


@dataclass(frozen=True)
class Marking:
    """One run under one judge, which is what a score is worked out from."""

    run_marks: RunMarks
    judge: Marker | None
    """The judge, person or panel whose marks stand beside the key's, if any."""
    marks: Sequence[Mark | None]
    """The mark that counts, for each of the run's attempts."""
    by_judge: Marks
    """All of the judge's own marks, whether or not they count."""
    filled: int = 0
    """How many marks are people's, where neither the key nor the judge gave one."""
    people_fill_in: bool = False

    @property
    def run(self) -> Run:
        return self.run_marks.run

    @property
    def attempts(self) -> Sequence[AttemptRecord]:
        return self.run_marks.attempts

    @cached_property
    def items(self) -> list[Item]:
        """The run's items, each once, and with its options in the exam's order."""
        by_id = {attempt.item.id: attempt.item for attempt in self.attempts}
        return [unshuffled(item) for item in by_id.values()]

    @cached_property
    def worths(self) -> list[Worth | None]:
        """What each attempt is worth, or None where it has no mark."""
        return [worth_of(attempt.item, mark) for attempt, mark in self.with_marks()]

    @cached_property
    def doubts(self) -> list[bool]:
        """For each attempt, whether the mark that counts is doubtful."""
        return [is_doubtful(mark) for mark in self.marks]

    @cached_property
    def reaches(self) -> list[tuple[float, float] | None]:
        """For each doubtful mark, the least and most fraction that it could become."""
        return [
            method_of(attempt.item).reach(mark) if is_doubtful(mark) else None
            for attempt, mark in self.with_marks()
        ]

    @cached_property
    def goes_by_marks(self) -> bool:
        """Whether items differ in worth, or answers can earn a part or lose marks."""
        if even_worth(self.items) is None:
            return True
        # A person may give part of the marks, whatever the scheme.
        for mark in self.marks:
            if isinstance(mark, RightOrWrongMark) and mark.share:
                return True
        return False

    def failed_referral(self, attempt: AttemptRecord) -> FailedMark | None:
        """The judge's failure to settle the attempt's doubtful mark, if it failed."""
        word = self.by_judge.get(attempt.key)
        if attempt.is_doubtful and isinstance(word, FailedMark):
            return word
        return None

    def with_marks(self) -> Iterator[tuple[AttemptRecord, Mark | None]]:
        return zip(self.attempts, self.marks, strict=True)

    def with_worths(self) -> Iterator[tuple[AttemptRecord, Worth | None]]:
        return zip(self.attempts, self.worths, strict=True)


def marking_by(
    run_marks: RunMarks, name: str | None, people_fill_in: bool = False
) -> Marking | None:
    """The run under the marker of this name, or under the key alone.

    None where the run has no such marker, or no attempts.
    """
    found: tuple[Marker | None, Marks] | None = (None, {})
    if name and name != KEY:
        found = run_marks.find(name)
    if found is None or not run_marks.attempts:
        return None
    judge, by_judge = found
    by_people = run_marks.by_people if people_fill_in else {}
    # A person who stands in a judge's place can still overrule a sure mark.
    is_person = judge is not None and judge.info.mode == "person"
    overruling = by_judge if is_person else by_people
    marks = []
    filled = 0
    for attempt in run_marks.attempts:
        if attempt.key_mark:
            peoples_mark = overruling.get(attempt.key)
        else:
            peoples_mark = by_people.get(attempt.key)
        mark = mark_that_counts(
            attempt, judge=by_judge.get(attempt.key), people=peoples_mark
        )
        marks.append(mark)
        if attempt.needs_judge and mark is not None and mark is peoples_mark:
            filled += not is_doubtful(by_judge.get(attempt.key))
    return Marking(run_marks, judge, marks, by_judge, filled, people_fill_in)


def with_reasons(store: Store, marking: Marking) -> Marking | None:
    """The same marking read afresh, with its marks' reasons. None if it is gone."""
    run_marks = RunMarks(store, marking.run, texts=False, reasons=True)
    name = marking.judge.name if marking.judge else None
    return marking_by(run_marks, name, marking.people_fill_in)


def _is_panel(run_marks: RunMarks, name: str) -> bool:
    return name not in run_marks.stored and name not in (KEY, PEOPLE)


def _people_stand_as_judge(run_marks: RunMarks) -> bool:
    """Whether people have marked what the key cannot, and not only checked it."""
    if not run_marks.people:
        return False
    for attempt in run_marks.attempts:
        if attempt.needs_judge and run_marks.opinions(attempt.key):
            return True
    return False


def _markings_of(
    run_marks: RunMarks, named: Sequence[str], every: bool
) -> dict[str | None, Marking | None]:
    """One run's markings, by the marker's name."""
    if named:
        # People break a panel's ties. Any other marker that is named stands alone.
        return {
            name: marking_by(run_marks, name, _is_panel(run_marks, name))
            for name in named
        }
    if every:
        names = [
            name
            for name in run_marks.stored
            if run_marks.marks[name] or name in run_marks.judges
        ]
    else:
        names = run_marks.judges
    if names:
        return {name: marking_by(run_marks, name, not every) for name in names}
    if _people_stand_as_judge(run_marks):
        return {PEOPLE: marking_by(run_marks, PEOPLE)}
    return {None: marking_by(run_marks, None, people_fill_in=True)}


def markings(
    store: Store,
    runs: Sequence[str] = (),
    markers: Sequence[str] = (),
    *,
    texts: bool = False,
    every: bool = False,
) -> Iterator[Marking]:
    """A marking for each run and judge, in which people fill the judge's gaps.

    With `markers`, there is one for each of those instead. With `every`, there is one
    for each stored marker, standing alone.
    """
    unmatched = list(markers)
    searched = []
    for run in store.runs(runs):
        run_marks = RunMarks(store, run, texts)
        for name, marking in _markings_of(run_marks, markers, every).items():
            if marking:
                unmatched = [other for other in unmatched if other != name]
                yield marking
        if unmatched:
            searched.append(run_marks)
    if unmatched:
        raise no_such_marker(unmatched[0], searched)
