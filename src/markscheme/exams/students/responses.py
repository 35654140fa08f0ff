"""A table of responses: which columns hold labels, and whether it is plausible."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from markscheme.errors import InputError, count, log, some
from markscheme.exams.fields import StudentFields
from markscheme.exams.students.column import Column, Responses
from markscheme.exams.students.table import read_cells, tidy
from markscheme.schema.exam import Item

_BLANKS = ("", "-", "—", ".", "_")
_SURELY_LABELS = 0.1
"""With this share of cells that can only be labels, they are no slips among marks."""
_FEWEST_ITEMS = 5
"""On fewer items, a perfect row or a half-blank one is nothing to remark on."""
_MANY_UNANSWERED = 0.05
"""More than this share of students seldom leave half of a paper blank."""


def read_responses(
    path: Path, items: Sequence[Item], fields: StudentFields
) -> list[Responses]:
    """The responses to each item that has a column, marked by the exam's key."""
    blanks = {*_BLANKS, *map(tidy, fields.no_answer)}
    by_position = fields.cells == "positions"
    columns = [Column(cells, blanks, by_position) for cells in read_cells(path, items)]
    choices = [column for column in columns if column.item.options]
    if fields.cells is None:
        labelled = _holding_labels(choices)
    else:
        labelled = [] if fields.cells == "marks" else choices
    _require_penalties([column for column in columns if column not in labelled])
    responses = [
        column.read_labels() if column in labelled else column.read_marks()
        for column in columns
    ]
    if not any(any(each.marks) for each in responses):
        raise InputError(
            f"{path}: no student earns a mark. If '.' or an empty cell stands for a "
            "right answer, write the key's label there."
        )
    _warn_of_other_answers(path, labelled)
    _warn_of_unanswered(path, columns, blanks)
    _warn_of_key_rows(responses, columns[0])
    return responses


def _holding_labels(choices: Sequence[Column]) -> list[Column]:
    """Those of the choices' columns that hold labels. It refuses to guess."""
    for column in choices:
        if column.may_be_positions:
            raise InputError(
                f"{column.first_place}: the cells are numbers, and the labels of "
                f"{column.item.id} are not. If 1 stands for the first option, put "
                "'cells: positions' under 'students', and for the options' own texts "
                "'cells: labels'."
            )
    if any(column.only_labels > _SURELY_LABELS for column in choices):
        # Under an easy item whose key is 1, nearly every label could be a mark.
        return [each for each in choices if each.only_labels or each.labels > 0.9]
    for column in choices:
        if column.options_look_like_marks and column.labels > 0.5:
            raise InputError(
                f"{column.first_place}: the cells could be the options chosen, or "
                "marks. Say which, with 'cells: labels' or 'cells: marks' under "
                "'students'."
            )
    return []


def _require_penalties(of_marks: Sequence[Column]) -> None:
    """Refuses marks that have paid no penalty, since a candidate's will have."""
    penalised = [column for column in of_marks if column.item.penalty and column.filled]
    for column in penalised:
        if any(marks and marks < 0 for marks in column.as_marks.values()):
            return
    if penalised:
        raise InputError(
            f"{penalised[0].first_place}: {penalised[0].item.id} has a penalty, and 0 "
            "does not tell a wrong answer from none. Give the labels that students "
            "chose, or marks below 0."
        )


def _warn_of_other_answers(path: Path, labelled: Sequence[Column]) -> None:
    others: Counter[str] = Counter()
    first = ""
    for column in labelled:
        for text, students in column.filled.items():
            if not column.as_picks[text]:
                others[text[:20]] += students
                first = first or column.cells.place(text)
    if others:
        listed = some([f"'{text}'" for text, _ in others.most_common()])
        log.warning(
            f"{path}: no option is named by {count(others.total(), 'cell')} "
            f"({listed}), first on {first}. They earn nothing. "
            "If that means no answer, list it under students.no_answer."
        )


def _warn_of_unanswered(
    path: Path, columns: Sequence[Column], blanks: Collection[str]
) -> None:
    """Warns where so much is blank that students may not have been set it."""
    if len(columns) < _FEWEST_ITEMS:
        return
    students = 0
    empty = []
    rows = zip(*(column.cells.texts for column in columns), strict=True)
    for row, texts in zip(columns[0].cells.rows, rows, strict=True):
        sat = len(texts) - texts.count(None)
        unanswered = sum(map(texts.count, blanks))
        students += 0 < sat <= 2 * unanswered
        if 0 < sat == unanswered:
            empty.append(row.place)
    if empty:
        log.warning(
            f"{empty[0]} has no answer at all, and counts as a student with 0 "
            f"({count(len(empty), 'such row')}). If it is no student's, remove it."
        )
    if students > _MANY_UNANSWERED * len(columns[0].cells.texts):
        log.warning(
            f"{path}: half or more of the items are unanswered by "
            f"{count(students, 'student')}, and count as 0. Write 'absent' under any "
            "item that a student did not sit."
        )


def _warn_of_key_rows(responses: Sequence[Responses], column: Column) -> None:
    """Warns of full marks at either end of the table, where a key would stand."""
    if len(responses) < _FEWEST_ITEMS:
        return
    rows = column.cells.rows
    for student in (0, len(rows) - 1):
        if all(each.marks[student] == each.item.marks for each in responses):
            log.warning(
                f"{rows[student].place} has full marks, and counts as a student. "
                "If it is the key, remove it or name it 'Key'."
            )
