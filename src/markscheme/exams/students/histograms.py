"""How many students had each total, as an exam's file or a sheet gives that."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from markscheme.errors import InputError, log, some
from markscheme.exams.fields import number_at
from markscheme.files.inside import sheet_in
from markscheme.files.table import Row, read_table
from markscheme.schema.exam import Item
from markscheme.schema.papers import marks_text, sum_marks
from markscheme.schema.students import Histogram

_COLUMNS = {
    "score": "total", "marks": "total", "mark": "total", "raw_score": "total",
    "total_score": "total", "得点": "total", "正答数": "total",
    "count": "students", "n": "students", "frequency": "students",
    "candidates": "students", "人数": "students",
}  # fmt: skip
_EXAMPLE = "{0: 2, 1: 15, 2: 31}"
_MEANS_APART = 0.02
"""A share of the marks, beyond what rounding of the rates explains."""
_SUM_ROWS = ("total", "sum", "all", "合計", "計")
# 12,345 students
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[, \u00a0\u202f]\d{3})+")
# 12.345, which is that many in German
_POINTED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_FEWEST_RISING = 5
_PERCENT_ROUNDING = 3

_Row = tuple[str, str, str]
"""A place, and the total and the number of students as they were typed there."""


def build_histograms(
    given: Mapping[str, Any] | str, items: Sequence[Item], root: Path, place: str
) -> tuple[Histogram, ...]:
    """The histogram of the whole exam, or one for each paper or subject named."""
    if not given:
        return ()
    if isinstance(given, str) or not any(map(_is_histogram, given.values())):
        return (_histogram("", "all", items, _rows(given, root, place), place),)
    histograms = []
    for name, listed in given.items():
        field, members = _members(name, items, place)
        rows = _rows(listed, root, place)
        histograms.append(_histogram(field, name, members, rows, place))
    return tuple(histograms)


def _is_histogram(value: Any) -> bool:
    """Whether it is a histogram or a sheet's path, and no number of students."""
    return not isinstance(value, str) or Path(value).suffix[1:].isalpha()


def _members(name: str, items: Sequence[Item], place: str) -> tuple[str, list[Item]]:
    if members := [item for item in items if item.paper == name]:
        return "paper", members
    if members := [item for item in items if item.subject == name]:
        return "subject", members
    if name == "all":
        return "", list(items)
    known = {each for item in items for each in (item.paper, item.subject) if each}
    raise InputError(
        f"{place}: '{name[:80]}' is no paper or subject. "
        f"Use one of {some(['all', *sorted(known)], 10)}."
    )


def _rows(given: Any, root: Path, place: str) -> list[_Row]:
    if isinstance(given, dict):
        return [(place, total, str(students)) for total, students in given.items()]
    if not isinstance(given, str):
        raise InputError(f"{place}: give the students by total, as in {_EXAMPLE}.")
    path = sheet_in(root, given, place, f", or list the students as in {_EXAMPLE}")
    table = read_table(path, ("total",), lambda name: _COLUMNS.get(name, name))
    rows = [
        row for row in table.rows if row["total"].strip().casefold() not in _SUM_ROWS
    ]
    if "students" in table.headers:
        return [
            (row.place, row["total"], row["students"].strip() or "0") for row in rows
        ]
    if "percent" in table.headers:
        percents = [row["percent"].strip(" %％") or "0" for row in rows]
        pairs = zip(rows, percents, strict=True)
        return [(row.place, row["total"], f"{percent}%") for row, percent in pairs]
    return _counted(path, rows)


def _counted(path: Path, rows: Sequence[Row]) -> list[_Row]:
    """The histogram of a sheet with a row for each student, in which totals repeat."""
    places: dict[float, list[str]] = {}
    for row in rows:
        if row["total"].strip():
            total = _number(row["total"], row.place, "a total")
            places.setdefault(total, []).append(row.place)
    if all(len(each) == 1 for each in places.values()):
        raise InputError(
            f"{path} has no column 'students'. Add one, with how many had each total."
        )
    return [(each[0], str(total), str(len(each))) for total, each in places.items()]


def _number(typed: str, place: str, what: str) -> float:
    return number_at(place, typed, f"is not {what}. Write one number.")


def _histogram(
    field: str, name: str, items: Sequence[Item], rows: Sequence[_Row], place: str
) -> Histogram:
    lowest = sum_marks(-item.penalty for item in items)
    out_of = sum_marks(item.marks for item in items)
    by_total: dict[float, float] = {}
    for where, typed_total, typed_students in rows:
        total = _number(typed_total, where, "a single total")
        if _POINTED.fullmatch(typed_students):
            raise InputError(
                f"{where}: '{typed_students}' can be read in two ways. "
                "Write thousands with no mark, or a percentage with its sign."
            )
        if _THOUSANDS.fullmatch(typed_students):
            typed_students = re.sub(r"\D", "", typed_students)
        students = _number(typed_students.rstrip("%％"), where, "a number of students")
        if students < 0 or not lowest <= total <= out_of:
            raise InputError(
                f"{where}: {typed_students[:20]} students cannot have "
                f"{marks_text(total)} of {marks_text(out_of)} marks. "
                "Give raw totals, and their counts."
            )
        if total in by_total:
            raise InputError(f"{where}: {marks_text(total)} is listed twice. Keep one.")
        by_total[total] = students
    if not any(by_total.values()):
        raise InputError(
            f"{place}: '{name}' has no students. List them as in {_EXAMPLE}."
        )
    histogram = tuple(sorted(by_total.items()))
    in_percent = all(students.endswith(("%", "％")) for _, _, students in rows)
    _check_counts(name, [students for _, students in histogram], in_percent, place)
    _check_mean(name, items, histogram, place)
    worth_marks = sum(item.marks > 0 for item in items)
    return Histogram(field=field, name=name, items=worth_marks, students=histogram)


def _check_counts(
    name: str, students: Sequence[float], in_percent: bool, place: str
) -> None:
    """Refuses counts, from the lowest total up, that look cumulative or incomplete."""
    everyone = sum(students)
    ends_at_all = max(students[0], students[-1]) == 100 < everyone
    is_in_order = sorted(students) in (list(students), list(reversed(students)))
    looks_cumulative = is_in_order and len(set(students)) >= _FEWEST_RISING
    about = f"{place}: the students of '{name}'"
    mend = "Give those at each total alone."
    if in_percent and abs(everyone - 100) > _PERCENT_ROUNDING:
        raise InputError(f"{about} add up to {everyone:g}%. {mend}")
    if looks_cumulative and ends_at_all:
        raise InputError(f"{about} look cumulative. {mend}")
    if looks_cumulative:
        log.warning(
            f"{about} only rise or only fall with the total. "
            "Check that the counts are not cumulative."
        )


def _check_mean(
    name: str,
    items: Sequence[Item],
    histogram: Sequence[tuple[float, float]],
    place: str,
) -> None:
    """Warns of counts that the items' rates rule out, as cumulative ones would be."""
    expected = 0.0
    for item in items:
        if (
            item.student_correct_rate is None
            or item.gives_partial_credit
            or item.penalty
        ):
            return
        expected += item.student_correct_rate * item.marks
    everyone = sum(students for _, students in histogram)
    mean = sum(total * students for total, students in histogram) / everyone
    if abs(mean - expected) > _MEANS_APART * sum(item.marks for item in items):
        log.warning(
            f"{place}: the totals of '{name}' have a mean of {mean:.1f}, and the "
            f"items' rates give {expected:.1f}. Check that they are of the same "
            "students, and not cumulative."
        )
