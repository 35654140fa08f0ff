"""What a person filled in on one row of a sheet of marks."""

import re

from markscheme.errors import InputError
from markscheme.exams.fields import parse_marks
from markscheme.files.table import YES_OR_NO, Row
from markscheme.files.writing import as_text
from markscheme.marking.methods.forms import PersonInput
from markscheme.marking.methods.scoring_points import SCALES
from markscheme.notation.plain import fold_width

_LEFT_BLANK = -1
"""Stands for a blank among the points, which the item's method then refuses."""
# What parts the members of a list in one cell, as in "[1, 0, 1]"
_BETWEEN_MEMBERS = re.compile(r"[\s,;\[\]]+")
# "3/4", which may be three marks of four, or three quarters of one
_SLASHED = re.compile(r"\d\s*/\s*\d")


def whole_number(text: str, column: str) -> int | None:
    """A cell's number, where yes is 1 and no is 0. None for a blank."""
    text = fold_width(text).strip().casefold()
    if not text or text in YES_OR_NO:
        return YES_OR_NO.get(text)
    number = re.fullmatch(r"(\d{1,9})(?:[.,]0*)?", text)
    if number is None:
        raise InputError(
            f"'{text[:40]}' under '{column}' is not a mark. "
            "Write a whole number, or yes or no."
        )
    return int(number[1])


def marks_in(text: str, column: str) -> float | None:
    """A cell's marks, which may have a fraction or be a penalty. None for a blank."""
    if _SLASHED.search(fold_width(text)):
        raise InputError(
            f"'{text[:40]}' under '{column}' can be read in two ways. "
            "Write only the marks earned, like 3 or 0.75."
        )
    try:
        # A spreadsheet may keep the apostrophe that stops "-1" from being a formula.
        marks: float | None = parse_marks(text.strip().removeprefix("'"))
    except ValueError:
        raise InputError(
            f"'{text[:40]}' under '{column}' is not a mark. Write it like 2 or 0.5."
        ) from None
    return marks


def text_in(row: Row, column: str) -> str:
    """A cell, without the apostrophe by which we keep it from being a formula."""
    text = row[column]
    if text.startswith("'") and as_text(text[1:]) == text:
        return text[1:]
    return text


def _numbered(row: Row, names: str) -> dict[int, str]:
    """By their numbers in order, the columns such as point_1 and point_2."""
    columns = {}
    for name in row.cells:
        if found := re.fullmatch(rf"(?:{names})_(\d{{1,4}})", name):
            # A sheet may have both level_1 and criterion_1, for different items.
            if row[name].strip() or int(found[1]) not in columns:
                columns[int(found[1])] = name
    return dict(sorted(columns.items()))


def _without_trailing_blanks(values: list[int | None]) -> list[int]:
    # The sheet has columns for the item with the most.
    while values and values[-1] is None:
        values.pop()
    return [_LEFT_BLANK if value is None else value for value in values]


def _points_in(row: Row) -> list[int]:
    """From the columns point_1, point_2 and so on, or from a list under 'points'."""
    points = [
        whole_number(row[name], name) for name in _numbered(row, "point").values()
    ]
    for piece in filter(None, _BETWEEN_MEMBERS.split(row["points"])):
        points.append(whole_number(piece, "points"))
    return _without_trailing_blanks(points)


def _scales_in(row: Row) -> list[int]:
    """From the usual three columns, from scale_1 and so on, or from an export's."""
    usual = [whole_number(row[scale.name], scale.name) for scale in SCALES]
    own = [whole_number(row[name], name) for name in _numbered(row, "scale").values()]
    # The 2 of {"Neatness": 2}
    for rating in re.findall(r'": *([^,}"]+)', row["scales"]):
        own.append(whole_number(rating, "scales"))
    return [each for each in usual if each is not None] + _without_trailing_blanks(own)


def _award(text: str, column: str) -> bool | float | None:
    """A line's marks, or whether it is met where that is said in a word."""
    word = fold_width(text).strip().casefold()
    if word in YES_OR_NO and not word.isdigit():
        return bool(YES_OR_NO[word])
    return marks_in(text, column)


def _awarded_in(row: Row) -> list[bool | float | None]:
    """From criterion_1, level_2 and so on, or from a list under 'awarded'."""
    columns = _numbered(row, "criterion|level")
    if not columns:
        pieces = filter(None, _BETWEEN_MEMBERS.split(row["awarded"]))
        return [_award(piece, "awarded") for piece in pieces]
    awarded = []
    for number in range(1, max(columns) + 1):
        name = columns.get(number, "")
        awarded.append(_award(row[name], name) if name else None)
    return awarded


def input_in(row: Row) -> PersonInput | None:
    """What the person filled in, or None for a row that they left unmarked."""
    points = _points_in(row)
    scales = _scales_in(row)
    awarded = _awarded_in(row)
    correct = whole_number(row["correct"], "correct")
    type_id = whole_number(row["type_id"], "type_id")
    marks = marks_in(row["marks"], "marks")
    if correct not in (None, 0, 1):
        raise InputError(f"'{correct}' under 'correct' is not a mark. Write 1 or 0.")
    single = (correct, type_id, marks, *awarded)
    if not points and not scales and all(each is None for each in single):
        return None
    return PersonInput(
        correct=None if correct is None else bool(correct),
        type_id=type_id,
        points=points,
        scales=scales,
        marks=marks,
        awarded=awarded,
        note=text_in(row, "note"),
    )
