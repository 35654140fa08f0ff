"""Hands answers to people in a seeded random order, and stores their marks."""

from collections import ChainMap, Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from markscheme.errors import InputError
from markscheme.marking.methods import method_of
from markscheme.marking.methods.forms import PersonInput
from markscheme.people.marks import mark_by, person_named
from markscheme.schema.attempts import (
    JUDGING,
    SETTLED,
    AttemptRecord,
    JudgeInfo,
    JudgeMode,
    ModelConfig,
    Run,
)
from markscheme.schema.base import digest
from markscheme.schema.marks import FailedMark, Mark
from markscheme.store.folder import Store
from markscheme.store.people import Assignment, Place, lot

OVERLAP = 5
"""Every fifth answer that a person is given is one that somebody else has, if any."""

PERSON: tuple[JudgeMode, ...] = ("person",)


@dataclass(frozen=True)
class AnswerToMark:
    """An answer that a person can mark, in the key's place or after it."""

    run: Run
    attempt: AttemptRecord
    token: str
    """Names it without telling its run, and changes if the answer does."""

    @property
    def place(self) -> Place:
        return self.run.id, *self.attempt.key


@dataclass(frozen=True)
class NextUp:
    """Where a person stands in a queue."""

    answer: AnswerToMark | None
    """None once the queue is done."""
    done: int
    size: int
    tied: int = 0
    """How many more answers wait because this person and others are tied on them."""


def _token(run: str, attempt: AttemptRecord) -> str:
    # The letter keeps a spreadsheet from taking it for a number.
    return "a" + digest(run, attempt.key, attempt.basis)[:15]


def _can_be_shown(attempt: AttemptRecord) -> bool:
    # An imported verdict may have come without its drawing.
    lacks_picture = attempt.item.wants_picture and not attempt.answer.image
    return attempt.answer.outcome is not None and not lacks_picture


class HandMarking:
    """The answers of a results folder that people can mark, and their marks so far.

    One thread at a time may use it. Other commands may write to the folder meanwhile.
    """

    def __init__(self, store: Store, runs: Sequence[str] = (), seed: int = 0) -> None:
        self.store = store
        self._runs = runs
        self._seed = seed
        self._changes_seen: int | None = None
        self._by_place: dict[Place, AnswerToMark] = {}
        self._by_token: dict[str, AnswerToMark] = {}
        self.marked_by_key: dict[Place, AnswerToMark] = {}
        """The answers whose marks people can overrule. They are in no sample."""
        self.refresh()

    def refresh(self) -> None:
        """Reads the answers again, if another command has written to the folder."""
        changes = self.store.changes()
        if changes == self._changes_seen:
            return
        answers = []
        tokens: set[str] = set()
        for run in self._runs_and_namesakes():
            for attempt in self.store.attempts(run):
                if _can_be_shown(attempt):
                    token = _token(run.first_name, attempt)
                    # A new run may have taken the name that another gave up.
                    if token in tokens:
                        token = _token(f"{run.first_name} {run.id}", attempt)
                    tokens.add(token)
                    answers.append(AnswerToMark(run, attempt, token))
        if self._runs:
            answers = [answer for answer in answers if answer.run.name in self._runs]
        unmarked = [answer for answer in answers if answer.attempt.needs_judge]
        unmarked.sort(
            key=lambda each: lot(self._seed, each.run.first_name, *each.attempt.key)
        )
        self._changes_seen = changes
        self._by_place = {answer.place: answer for answer in unmarked}
        self.marked_by_key = {
            answer.place: answer for answer in answers if answer.attempt.key_mark
        }
        self._by_token = {answer.token: answer for answer in answers}

    def _runs_and_namesakes(self) -> list[Run]:
        """The runs to mark, and any of the same first name, which tokens heed."""
        runs = self.store.runs(self._runs)
        names = {run.first_name for run in runs}
        namesakes = [run for run in self.store.runs() if run.first_name in names]
        by_id = {run.id: run for run in (*runs, *namesakes)}
        return [by_id[number] for number in sorted(by_id)]

    @property
    def answers(self) -> list[AnswerToMark]:
        """Every answer that the key cannot mark, in the seeded random order."""
        return list(self._by_place.values())

    def answer_named(self, token: str) -> AnswerToMark:
        if token not in self._by_token:
            raise InputError(
                "This answer is no longer in the results folder, "
                "or has changed since it was handed out."
            )
        return self._by_token[token]

    def _answer_at(self, place: Place) -> AnswerToMark:
        return self._by_place.get(place) or self.marked_by_key[place]

    @property
    def every_place(self) -> Container[Place]:
        return ChainMap(self._by_place, self.marked_by_key)

    def marks(
        self, modes: Sequence[JudgeMode], places: Container[Place]
    ) -> Iterator[tuple[str, Place, Mark]]:
        """The marks of these answers by markers in these modes, with their names."""
        for run in self.store.runs(self._runs):
            for marker in self.store.markers(run, modes):
                # A person's note is shown again. A judge's reasons can be long.
                marks = self.store.marks(run, marker, texts=marker.info.mode in PERSON)
                for key, mark in marks.items():
                    place = (run.id, *key)
                    if place in places and not isinstance(mark, FailedMark):
                        yield marker.name, place, mark

    def marks_of(self, person: str) -> dict[Place, Mark]:
        marks = self.marks(PERSON, self._by_place)
        return {place: mark for name, place, mark in marks if name == person}

    def person(self, typed: str) -> str:
        """The person whom a typed name means, spelt as they first were."""
        known = []
        for run in self.store.runs():
            known += [marker.name for marker in self.store.markers(run, PERSON)]
        known += [given.person for given in self.store.people.assignments()]
        return person_named(typed, known)

    def assigned(self, person: str, least: int = 0) -> list[AnswerToMark]:
        """The person's random sample in order, first made up to `least` answers."""
        with self.store.transaction():
            theirs: list[Place] = []
            holders: Counter[Place] = Counter()
            for given in self.store.people.assignments():
                if given.place in self._by_place:
                    holders[given.place] += 1
                    if given.person == person:
                        theirs.append(given.place)
            while len(theirs) < min(least, len(self._by_place)):
                place = self._next_to_assign(theirs, holders)
                self.store.people.assign(Assignment(person, place, self._seed))
                theirs.append(place)
        return [self._by_place[place] for place in theirs]

    def _next_to_assign(self, theirs: list[Place], holders: Counter[Place]) -> Place:
        """The first answer that nobody has. In an overlap, one other must have it."""
        is_overlap = (len(theirs) + 1) % OVERLAP == 0
        wanted_holders = 1 if is_overlap else 0
        taken = set(theirs)
        free = [place for place in self._by_place if place not in taken]
        for place in free:
            if holders[place] == wanted_holders:
                return place
        return min(free, key=holders.__getitem__)

    def next_in_sample(self, person: str, size: int) -> NextUp:
        """The person's next answer, in a sample that grows to `size` as they mark."""
        marked = self.marks_of(person)
        theirs = self.assigned(person)
        size = min(max(size, len(theirs)), len(self._by_place))
        while True:
            waiting = [answer for answer in theirs if answer.place not in marked]
            if waiting:
                return NextUp(waiting[0], len(theirs) - len(waiting), size)
            if len(theirs) >= size:
                return NextUp(None, len(theirs), size)
            theirs = self.assigned(person, len(theirs) + 1)

    def _people_by_place(
        self, places: Container[Place]
    ) -> dict[Place, dict[str, Mark]]:
        """People's marks of each of these answers that has any, by their names."""
        by_place: dict[Place, dict[str, Mark]] = {}
        for name, place, mark in self.marks(PERSON, places):
            by_place.setdefault(place, {})[name] = mark
        return by_place

    def _surely_judged(self) -> set[Place]:
        """The answers that some judge has marked, and none with doubt."""
        sure, doubtful = set(), set()
        for _, place, mark in self.marks(JUDGING, self._by_place):
            if mark.doubt:
                doubtful.add(place)
            else:
                sure.add(place)
        return sure - doubtful

    def pending(self) -> list[AnswerToMark]:
        """The answers with no sure mark by a judge, and none or a tie by people."""
        decided = self._surely_judged()
        for place, marks in self._people_by_place(self._by_place).items():
            method = method_of(self._by_place[place].attempt.item)
            if SETTLED in marks or method.vote(list(marks.values())):
                decided.add(place)
        return [answer for answer in self.answers if answer.place not in decided]

    def misquoted(self) -> list[AnswerToMark]:
        """The answers with a judge's doubtful mark, and no person's."""
        places = set()
        for _, place, mark in self.marks(JUDGING, self._by_place):
            if mark.doubt:
                places.add(place)
        if places:
            places -= {place for _, place, _ in self.marks(PERSON, places)}
        return [answer for answer in self.answers if answer.place in places]

    def next_pending(self, person: str) -> NextUp:
        """The person's next pending answer. Their sample is no part of the tally."""
        marked = self.marks_of(person).keys()
        in_sample = {answer.place for answer in self.assigned(person)}
        pending = self.pending()
        waiting = [answer for answer in pending if answer.place not in marked]
        done = len(marked - in_sample)

        def order(answer: AnswerToMark) -> tuple[bool, str]:
            # Each person has an order of their own, so that two seldom meet.
            return answer.place in in_sample, digest(person, answer.token)

        answer = min(waiting, key=order, default=None)
        return NextUp(answer, done, done + len(waiting), len(pending) - len(waiting))

    def disagreements(self) -> list[tuple[AnswerToMark, bool]]:
        """The answers that people marked differently, and whether each is settled.

        The settled ones come last.
        """
        by_place = self._people_by_place(self.every_place)
        found = []
        for place in (*self._by_place, *self.marked_by_key):
            if place not in by_place:
                continue
            answer = self._answer_at(place)
            marks = by_place[place]
            if method_of(answer.attempt.item).differ(list(marks.values())):
                found.append((answer, SETTLED in marks))
        return sorted(found, key=lambda pair: pair[1])

    def history(
        self, marker: str, answer: AnswerToMark, undone: bool = False
    ) -> list[Mark]:
        """The marker's marks of this answer, oldest first. `undone` adds those too."""
        marks = []
        for change in self.store.people.history(answer.place, answer.attempt.basis):
            if change.marker == marker and (undone or not change.undone):
                marks.append(change.mark)
        return marks

    def save(
        self,
        person: str,
        answer: AnswerToMark,
        given: PersonInput,
        settles: bool = False,
    ) -> Mark | None:
        """Stores a person's mark, and returns the one that stood before.

        The same mark twice is stored once, so a request can safely be sent again.
        """
        mark = mark_by(person, answer.attempt, given)
        name = SETTLED if settles else person
        info = JudgeInfo(agent=ModelConfig(spec=name), mode="person")
        with self.store.transaction():
            marker = self.store.save_marker(answer.run, name, info)
            earlier = self.history(name, answer)
            before = earlier[-1] if earlier else None
            if mark != before:
                self.store.add_mark(marker, answer.attempt, mark)
            settled_on = [] if settles else self._when_settled(person, answer)
            if settled_on and all(each.verdict != mark.verdict for each in settled_on):
                self.store.people.reopen(answer.place)
        return before

    def _when_settled(self, person: str, answer: AnswerToMark) -> list[Mark]:
        """The person's mark as it stood when the answer was settled, if it is.

        Times are in seconds, so an undo in that very second leaves two that may have.
        """
        history = self.store.people.history(answer.place, answer.attempt.basis)
        while history and (history[-1].marker != SETTLED or history[-1].undone):
            history.pop()
        standing: list[Mark] = []
        for change in reversed(history):
            if change.marker != person:
                continue
            settled = history[-1].when
            if change.undone_when is None or change.undone_when > settled:
                return [*standing, change.mark]
            if change.undone_when == settled:
                standing.append(change.mark)
        return standing

    def last_mark(
        self, person: str, settles: bool = False, of_key: bool = False
    ) -> tuple[int, AnswerToMark] | None:
        """The number of the person's last mark, and the answer that it is of.

        Checks of the key's marks have a page of their own, and so a last mark too,
        which `of_key` asks for.
        """
        places: Container[Place] = self.marked_by_key if of_key else self._by_place
        if settles:
            places = self.every_place
        marker = SETTLED if settles else person
        for number, place in self.store.people.latest_marks(person, marker):
            if place in places:
                return number, self._answer_at(place)
        return None

    def undo(
        self, person: str, number: int, settles: bool = False, of_key: bool = False
    ) -> AnswerToMark | None:
        """Takes back the person's last mark, if `number` still names it.

        A settlement stands until they save another verdict.
        """
        with self.store.transaction():
            last = self.last_mark(person, settles, of_key)
            if last is None or last[0] != number:
                return None
            _, answer = last
            self.store.people.undo(number)
        return answer
