"""What the cells of a table of responses mean: labels that were chosen, or marks."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError, count, log, some
from markscheme.exams.fields import Defect, StudentFields, parse_marks
from markscheme.exams.options import label_of, split_key
from markscheme.exams.students.table import Cells, read_cells, tidy
from markscheme.files.table import YES_OR_NO
from markscheme.schema.exam import Choice, Item, Slots, Written
from markscheme.schema.papers import marks_text

Picks = frozenset[str]
"""The labels that one student chose. It is empty for no answer."""
OTHER: Picks = frozenset({""})
"""An answer that names no option, such as a scanner's sign for a double mark."""

_BLANKS = ("", "-", "—", ".", "_")
_SURELY_LABELS = 0.1
"""With this share of cells that can only be labels, they are no slips among marks."""


@dataclass(frozen=True)
class Responses:
    """Every student's response to one item. None is for one who did not sit it."""

    item: Item
    marks: list[float | None]
    picks: list[Picks | None] | None
    """None where the table has only marks."""


def _picks(text: str, item: Item) -> Picks | None:
    """The labels that a cell names, if it is an answer to this item."""
    # "a, c" is split only in the labels' own case.
    spellings = (text, text.upper(), text.lower())
    pieces = max((split_key(each, item.options) for each in spellings), key=len)
    try:
        picks = frozenset(label_of(piece, item.options) for piece in pieces)
    except Defect:
        return None
    return None if isinstance(item.scheme, Choice) and len(picks) > 1 else picks


def _marks(text: str, item: Item) -> float | None:
    """The marks that a cell gives, if the item can earn them."""
    if not text.isdigit() and text.casefold() in YES_OR_NO:
        return YES_OR_NO[text.casefold()] * item.marks
    try:
        marks: float | None = parse_marks(text)
    except ValueError:
        return None
    if marks is None or marks == 1:
        # 1 may stand for "right", whatever the item is worth.
        return marks
    if item.options and not item.gives_partial_credit:
        return marks if marks in (0, item.marks, -item.penalty) else None
    return marks if -item.penalty <= marks <= item.marks else None


class _Column:
    """One item's cells, each distinct one read as labels and as marks."""

    def __init__(self, cells: Cells, blanks: Collection[str]) -> None:
        self.cells = cells
        self.item = item = cells.item
        texts = (text for text in cells.texts if text is not None)
        self.filled = Counter(text for text in texts if text not in blanks)
        if len(self.filled) > limits.DISTINCT_RESPONSES:
            raise InputError(
                f"{cells.place(next(iter(self.filled)))} has more than "
                f"{limits.DISTINCT_RESPONSES:,} different values. Give labels or marks."
            )
        self.as_marks = {text: _marks(text, item) for text in self.filled}
        self.as_picks = {
            text: _picks(text, item) if item.options else None for text in self.filled
        }
        self.labels = 0
        self.only_labels = 0
        """With `labels`, how many cells name options, and how many are no marks too."""
        for text, students in self.filled.items():
            if self.as_picks[text]:
                self.labels += students
                self.only_labels += students * (self.as_marks[text] is None)

    def read_marks(self) -> Responses:
        item = self.item
        earned = {text: self._checked_marks(text) for text in self.filled}
        is_whole = not (item.gives_partial_credit or isinstance(item.scheme, Written))
        if item.marks < 1 or (is_whole and set(earned.values()) <= {0, 1}):
            earned = {
                text: item.marks if marks == 1 else marks
                for text, marks in earned.items()
            }
        texts = self.cells.texts
        marks = [None if text is None else earned.get(text, 0) for text in texts]
        return Responses(item, marks, None)

    def _checked_marks(self, text: str) -> float:
        marks = self.as_marks[text]
        if marks is None:
            raise self._unfit(text)
        return marks

    def _unfit(self, text: str) -> InputError:
        item = self.item
        wanted = f"marks from 0 to {marks_text(item.marks)}"
        if item.options:
            labels = some([option.label for option in item.options], 10)
            wanted = f"its labels ({labels}) in the whole column, or else {wanted}"
        return InputError(
            f"{self.cells.place(text)}: '{text[:40]}' does not fit {item.id}. Give "
            f"{wanted}. List a code for no answer under students.no_answer."
        )

    def read_labels(self) -> Responses:
        item = self.item
        if item.gives_partial_credit:
            raise InputError(
                f"{self.cells.place(next(iter(self.filled)))}: {item.id} gives partial "
                "credit, so its column must hold marks, and not labels."
            )
        if 2 * self.labels < self.filled.total():
            text = next(
                text for text, _ in self.filled.most_common() if not self.as_picks[text]
            )
            raise self._unfit(text)
        chosen = {text: picks or OTHER for text, picks in self.as_picks.items()}
        earned = {text: _worth(picks, item) for text, picks in chosen.items()}
        texts = self.cells.texts
        return Responses(
            item,
            [None if text is None else earned.get(text, 0) for text in texts],
            [None if text is None else chosen.get(text, Picks()) for text in texts],
        )


def right_labels(item: Item) -> set[str]:
    """The key's labels, with any other that an answer type of a choice credits."""
    labels = set(item.scheme.key) if isinstance(item.scheme, Choice | Slots) else set()
    for kind in item.types if isinstance(item.scheme, Choice) else ():
        if kind.correct:
            labels.update(kind.answers)
    return labels


def _worth(picks: Picks, item: Item) -> float:
    right = right_labels(item)
    if picks <= right if isinstance(item.scheme, Choice) else picks == right:
        return item.marks
    return 0 if picks == OTHER else 0 - item.penalty


def _table_has_labels(path: Path, columns: Sequence[_Column]) -> bool:
    """Whether the choices' columns hold labels, which may be digits like marks."""
    choices = [column for column in columns if column.item.options]
    filled = sum(column.filled.total() for column in choices)
    only_labels = sum(column.only_labels for column in choices)
    if filled and not only_labels and filled == sum(each.labels for each in choices):
        raise InputError(
            f"{path}: every cell could be an option's label or a number of marks. "
            "Say which, with 'cells: labels' or 'cells: marks' under 'students'."
        )
    return only_labels > _SURELY_LABELS * filled


def _holds_labels(column: _Column, table_has_labels: bool) -> bool:
    filled = column.filled.total()
    if column.only_labels > _SURELY_LABELS * filled:
        return True
    # Under an easy item whose key is 1, nearly every label could be a mark.
    if table_has_labels and column.only_labels:
        return True
    return table_has_labels and column.labels == filled > 0


def _warn_of_other_answers(path: Path, columns: Sequence[_Column]) -> None:
    others: Counter[str] = Counter()
    first = ""
    for column in columns:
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


def read_responses(
    path: Path, items: Sequence[Item], fields: StudentFields
) -> list[Responses]:
    """The responses to each item that has a column, marked by the exam's key."""
    blanks = {*_BLANKS, *map(tidy, fields.no_answer)}
    columns = [_Column(cells, blanks) for cells in read_cells(path, items)]
    if fields.cells == "labels":
        labelled = [column for column in columns if column.item.options]
    elif fields.cells == "marks":
        labelled = []
    else:
        has_labels = _table_has_labels(path, columns)
        labelled = [each for each in columns if _holds_labels(each, has_labels)]
    _warn_of_other_answers(path, labelled)
    return [
        column.read_labels() if column in labelled else column.read_marks()
        for column in columns
    ]
