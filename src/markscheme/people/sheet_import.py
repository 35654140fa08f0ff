"""People's marks, read from a spreadsheet."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markscheme.errors import InputError, count, log, some
from markscheme.files.table import NoHeader, Row, Table, read_table
from markscheme.marking.methods import worth_of
from markscheme.marking.methods.forms import PersonInput
from markscheme.marking.rubric_lines import same_marks
from markscheme.notation.plain import fold_width
from markscheme.people.assignments import PERSON, AnswerToMark, HandMarking
from markscheme.people.marks import ANONYMOUS, mark_by
from markscheme.people.sheet_cells import input_in, marks_in, text_in, whole_number
from markscheme.schema.attempts import JUDGING, KEY, SETTLED, AttemptKey
from markscheme.schema.exam import Item
from markscheme.schema.marks import Mark
from markscheme.schema.papers import marks_text
from markscheme.store.people import Place


def _repeat_in(row: Row) -> int:
    try:
        return whole_number(row["repeat"], "repeat") or 0
    except InputError:
        raise InputError(
            f"'{row['repeat'][:40]}' under 'repeat' is not a whole number. "
            "An item's first attempt is 0."
        ) from None


def _check_out_of(row: Row, item: Item) -> None:
    out_of = marks_in(row["out_of"], "out_of")
    if out_of is not None and not same_marks(out_of, item.marks):
        raise InputError(
            f"The marks are out of {marks_text(out_of)}, and {item.id} is worth "
            f"{marks_text(item.marks)}. Correct the row, or the item's marks."
        )


def _row_name(row: Row, answer: AnswerToMark) -> str:
    line = row.place.rpartition(", ")[2]
    return f"{line} ({answer.attempt.item.id})"


@dataclass(frozen=True, kw_only=True)
class _SheetMark:
    """One marked row of a sheet."""

    row: Row
    person: str
    settles: bool
    answer: AnswerToMark
    given: PersonInput
    mark: Mark

    @property
    def name(self) -> str:
        return _row_name(self.row, self.answer)

    def is_outdated(self, earlier: Sequence[Mark]) -> bool:
        """Whether it repeats a mark that was corrected after the sheet was written."""
        # The attempt's token ends with how many marks it had at that time.
        marks_then = self.row["attempt"].partition("-")[2].strip()
        if not earlier or marks_then in ("", str(len(earlier))):
            return False
        *replaced, standing = [mark.verdict for mark in earlier]
        return self.mark.verdict in replaced and self.mark.verdict != standing


class _SheetReader:
    """Works out whose mark each row holds, and of which answer."""

    def __init__(self, hand_marking: HandMarking, names_markers: bool) -> None:
        self._hand_marking = hand_marking
        self._names_markers = names_markers
        self._people: dict[str, str] = {}
        self._answers: dict[AttemptKey, dict[str, AnswerToMark]] = {}
        """Each attempt's answers, by the name of their run."""
        for answer in (*hand_marking.answers, *hand_marking.marked_by_key.values()):
            self._answers.setdefault(answer.attempt.key, {})[answer.run.name] = answer
        self._runs_to_mark = {answer.run.name for answer in hand_marking.answers}
        self.marks: dict[tuple[str, bool, str], _SheetMark] = {}
        self.unmarked_rows = 0
        self.changed_key_rows: list[str] = []

    def take(self, row: Row) -> None:
        settles = row["marker"].strip() == SETTLED and bool(row["by"].strip())
        typed = row["by" if settles else "marker"].strip()
        if not self._names_markers:
            typed = ANONYMOUS
        if row["status"] and typed == KEY:
            self._check_key_row(row)
        # A full export also has the key's and the judges' rows.
        if row["status"] and (typed in (KEY, "imported") or "/" in typed):
            return
        given = input_in(row)
        if given is None:
            self.unmarked_rows += 1
            return
        person = self._person(typed)
        answer = self._answer(row)
        if given.marks is not None:
            _check_out_of(row, answer.attempt.item)
        if row["status"]:
            given = self._as_edited(answer, given)
        mark = mark_by(person, answer.attempt, given)
        found = _SheetMark(
            row=row,
            person=person,
            settles=settles,
            answer=answer,
            given=given,
            mark=mark,
        )
        first = self.marks.setdefault((person, settles, answer.token), found)
        if first.mark.verdict != mark.verdict:
            raise InputError(
                f"An earlier row has another mark by {person} for the same answer. "
                "Keep one."
            )

    @cached_property
    def _stored_marks(self) -> dict[Place, list[Mark]]:
        """Every judge's and person's marks, by the place of their answer."""
        hand_marking = self._hand_marking
        stored: dict[Place, list[Mark]] = {}
        modes = (*PERSON, *JUDGING)
        for _, place, mark in hand_marking.marks(modes, hand_marking.every_place):
            stored.setdefault(place, []).append(mark)
        return stored

    def _as_edited(self, answer: AnswerToMark, given: PersonInput) -> PersonInput:
        """A row of a full export, without the cells that its editor left behind.

        An export says each mark in several ways, and people change only one.
        """
        item = answer.attempt.item
        try:
            mark_by(ANONYMOUS, answer.attempt, given)
            return given
        except InputError:
            pass
        earlier = [answer.attempt.key_mark, *self._stored_marks.get(answer.place, ())]
        worths = [worth_of(item, mark) for mark in earlier]
        totals = {worth.earned for worth in worths if worth}
        if given.marks is None or len(totals) != 1:
            return given
        changes: dict[str, object] = {"correct": None, "type_id": None, "awarded": ()}
        if same_marks(given.marks, totals.pop()):
            changes = {"marks": None}
            # The lines were changed, or else only 'correct' was, which is refused.
            was_full = same_marks(given.marks, item.marks)
            if given.awarded and given.correct == was_full:
                changes["correct"] = None
        return given.model_copy(update=changes)

    def _check_key_row(self, row: Row) -> None:
        """Notes a row of the key's that someone changed, and did not sign."""
        try:
            answer = self._answer(row)
            correct = whole_number(row["correct"], "correct")
            marks = marks_in(row["marks"], "marks")
        except InputError:
            # The export may hold runs that this folder does not.
            return
        worth = worth_of(answer.attempt.item, answer.attempt.key_mark)
        if worth is None:
            return
        other_verdict = correct is not None and correct != (worth.fraction == 1)
        if other_verdict or (marks is not None and not same_marks(marks, worth.earned)):
            self.changed_key_rows.append(_row_name(row, answer))

    def _person(self, typed: str) -> str:
        if typed.casefold() not in self._people:
            self._people[typed.casefold()] = self._hand_marking.person(typed)
        return self._people[typed.casefold()]

    def _answer(self, row: Row) -> AnswerToMark:
        token = fold_width(row["attempt"]).strip().casefold().partition("-")[0]
        if token:
            return self._answer_by_token(token, row["id"])
        item_id = text_in(row, "id").strip()
        repeat = _repeat_in(row)
        by_run = self._answers.get((item_id, repeat))
        if not by_run:
            raise InputError(
                f"No run has an answer to '{item_id[:80]}', repeat {repeat}, that can "
                "be marked. Give its 'attempt', or its 'run', 'id' and 'repeat'."
            )
        run = text_in(row, "run").strip() or self._only_run(by_run)
        # The sheet may have been written before its run was renamed.
        for answer in by_run.values():
            if run == answer.run.renamed_from and run not in by_run:
                return answer
        if run not in by_run:
            fault = f"The run '{run[:80]}' has no" if run else "Several runs have an"
            raise InputError(
                f"{fault} answer to {item_id}. "
                f"Under 'run', name one of: {some(list(by_run))}."
            )
        return by_run[run]

    def _only_run(self, by_run: Mapping[str, AnswerToMark]) -> str:
        """The run that a row with none must mean, or nothing if that is not plain."""
        if len(by_run) == 1:
            return next(iter(by_run))
        if len(self._runs_to_mark) == 1:
            (run,) = self._runs_to_mark
            if run in by_run and by_run[run].attempt.needs_judge:
                return run
        return ""

    def _answer_by_token(self, token: str, typed_id: str) -> AnswerToMark:
        answer = self._hand_marking.answer_named(token)
        item_id = answer.attempt.item.id
        # A spreadsheet may have turned an id that starts with a digit into a date.
        can_be_checked = not typed_id[:1].isdigit()
        if can_be_checked and typed_id.strip().lstrip("'") not in ("", item_id):
            raise InputError(
                f"The attempt belongs to {item_id}. Were the columns sorted apart?"
            )
        return answer


def _store_marks(
    hand_marking: HandMarking, marks: Sequence[_SheetMark]
) -> tuple[list[str], list[str]]:
    """Returns the names of the rows that changed a mark, and of the outdated ones."""
    changed = []
    outdated = []
    with hand_marking.store.transaction():
        for each in marks:
            earlier = hand_marking.history(each.person, each.answer, undone=True)
            if each.is_outdated(earlier):
                outdated.append(each.name)
                continue
            before = hand_marking.save(
                each.person, each.answer, each.given, each.settles
            )
            if before and before.verdict != each.mark.verdict:
                changed.append(each.name)
    return changed, outdated


def _warn_of_a_gap(hand_marking: HandMarking, person: str) -> None:
    sample = hand_marking.assigned(person)
    marks = hand_marking.marks_of(person)
    is_marked = [answer.place in marks for answer in sample]
    if all(is_marked):
        return
    gap = is_marked.index(False)
    if later := sum(is_marked[gap:]):
        log.warning(
            f"{person} passed over {sample[gap].attempt.item.id} "
            f"(attempt {sample[gap].token}). Until it is marked, the "
            f"{count(later, 'mark')} after it are no random sample, "
            "and do not correct a score."
        )


def _table_of_marks(path: Path) -> Table:
    columns = ("correct", "marks", "criterion_1", "level_1")
    for required in (("marker",), *[("id", column) for column in columns]):
        with suppress(NoHeader):
            return read_table(path, required)
    raise InputError(
        f"{path} has no header row with the column marker, or with the columns "
        "id and correct, or id and marks. Add or rename them."
    )


def read_sheet(hand_marking: HandMarking, path: Path) -> list[str]:
    """Stores all of the sheet's marks, or none. Returns the names of their runs."""
    table = _table_of_marks(path)
    reader = _SheetReader(hand_marking, names_markers="marker" in table.headers)
    for row in table.rows:
        try:
            reader.take(row)
        except InputError as error:
            if str(error).startswith(row.place):
                raise
            raise InputError(f"{row.place}: {error}") from None
    if changed_rows := reader.changed_key_rows:
        log.warning(
            f"{path}: left out {count(len(changed_rows), 'row')} where the marker is "
            f"'{KEY}' and the mark is not the key's: {some(changed_rows)}. "
            "To overrule the key, write your name under 'marker'."
        )
    # Settlements go last, since a changed mark takes back the one that settled it.
    marks = sorted(reader.marks.values(), key=lambda mark: mark.settles)
    if not marks:
        raise InputError(
            f"{path} holds no marks. "
            "Fill in 'correct', 'marks' or 'type_id', or a drawing's points and scales."
        )

    changed, outdated = _store_marks(hand_marking, marks)
    log.info(
        f"Read {count(len(marks), 'mark')} from {path}, and passed over "
        f"{count(reader.unmarked_rows, 'unmarked row')}, which change nothing."
    )
    if changed:
        log.warning(
            f"{count(len(changed), 'mark')} replaced the same person's earlier ones, "
            f"which stay stored: {some(changed)}."
        )
    if outdated:
        log.warning(
            f"Left out {count(len(outdated), 'mark')} corrected since: "
            f"{some(outdated)}. To go back, export a new sheet."
        )
    for person in dict.fromkeys(mark.person for mark in marks):
        _warn_of_a_gap(hand_marking, person)
    return list(dict.fromkeys(mark.answer.run.name for mark in marks))
