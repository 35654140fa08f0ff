"""From the `students` field to an exam's students, and its items' figures."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from markscheme.errors import InputError
from markscheme.exams.answer_types import option_types
from markscheme.exams.fields import ExamFields
from markscheme.exams.students.histograms import build_histograms
from markscheme.exams.students.responses import Picks, Responses, read_responses
from markscheme.exams.validation import Placer
from markscheme.files.inside import sheet_in
from markscheme.schema.exam import AnswerType, Choice, Item, Problem, even_worth
from markscheme.schema.students import (
    LONGEST_ESTIMATED,
    PaperStatistics,
    StudentMarks,
    Students,
)

_RATE_TOLERANCE = 0.01


@dataclass(frozen=True)
class Cohort:
    """An exam's students, and its items with the figures that responses give them."""

    students: Students
    items: Sequence[Item]
    statistics: tuple[PaperStatistics, ...] = ()
    problems: tuple[Problem, ...] = ()


def build_cohort(
    fields: ExamFields, items: Sequence[Item], root: Path, place: Placer, is_whole: bool
) -> Cohort:
    """The cohort. Unless every item `is_whole`, it has only its description."""
    given = fields.students
    students = Students(
        description=given.description,
        made_up=given.made_up,
        total_sd=given.total_sd,
        no_estimate=given.no_estimate,
    )
    cohort = Cohort(students, items)
    # Where items are left out, the rest would only report that again.
    if not is_whole:
        return cohort
    if given.responses:
        where = f"{place(('students', 'responses'))}: responses"
        path = sheet_in(root, given.responses, where)
        keyed = [item for item in items if item.has_key and not item.withdrawn]
        cohort = _with_responses(cohort, read_responses(path, keyed, given))
    where = f"{place(('students', 'totals'))}: totals"
    changes = {
        "ability_sd": _ability_sds(fields, cohort.items, place),
        "histograms": build_histograms(given.totals, cohort.items, root, where),
        "long_subjects": _long_subjects(cohort.items),
    }
    return replace(cohort, students=cohort.students.model_copy(update=changes))


def _long_subjects(items: Sequence[Item]) -> tuple[str, ...]:
    """The subjects with student rates that are too long, or are in such a paper."""
    in_subject = Counter(item.subject for item in items)
    in_paper = Counter(item.paper for item in items if item.paper)
    long = []
    for item in items:
        size = max(in_subject[item.subject], in_paper[item.paper or ""])
        if size > LONGEST_ESTIMATED and item.student_correct_rate is not None:
            long.append(item.subject or "all")
    return tuple(dict.fromkeys(long))


def _with_responses(cohort: Cohort, columns: Sequence[Responses]) -> Cohort:
    from markscheme.exams.students.statistics import paper_statistics

    by_paper: dict[str, list[Responses]] = {}
    for column in columns:
        if column.item.marks:
            by_paper.setdefault(column.item.paper or "all", []).append(column)
    statistics = tuple(paper_statistics(*paper) for paper in by_paper.items())
    doubts: dict[str, str] = {}
    for paper in statistics:
        doubts |= {item.id: item.doubt for item in paper.items if item.doubt}

    order = _anonymous_order(columns)
    measured = {
        each.item.id: _measured(each, order) for each in columns if each.item.marks
    }
    items = [measured.get(item.id, item) for item in cohort.items]
    problems = list(_other_rates(cohort.items, items))
    for item_id, doubt in doubts.items():
        problems.append(Problem(id=item_id, kind="key_avoided", message=doubt))
    students = cohort.students.model_copy(update={"suspect_keys": tuple(doubts)})
    return Cohort(students, items, statistics, tuple(problems))


def _anonymous_order(columns: Sequence[Responses]) -> list[int]:
    """Those who sat anything, by their marks, so that no stored place tells a row."""
    patterns = {}
    by_student = zip(*(column.marks for column in columns), strict=True)
    for student, marks in enumerate(by_student):
        if set(marks) != {None}:
            patterns[student] = [inf if each is None else each for each in marks]
    return sorted(patterns, key=patterns.__getitem__)


def _measured(column: Responses, order: Sequence[int]) -> Item:
    """The item, with figures from the responses in place of any that it states."""
    item = column.item
    sat = [marks for marks in column.marks if marks is not None]
    changes: dict[str, object] = {
        "student_correct_rate": sat.count(item.marks) / len(sat),
        "student_marks": StudentMarks.of([column.marks[each] for each in order]),
    }
    if column.picks is None:
        return item.changed(**changes)
    chosen = Counter(picks for picks in column.picks if picks is not None)
    if isinstance(item.scheme, Choice):
        types = _with_shares(item.types or option_types(item.scheme), chosen)
        return item.changed(**changes, types=types, shares_unreliable=False)
    picked = []
    for option in item.options:
        students = sum(chosen[picks] for picks in chosen if option.label in picks)
        picked.append((option.label, students / len(sat)))
    return item.changed(**changes, picked=picked)


def _with_shares(
    types: Sequence[AnswerType], chosen: Counter[Picks]
) -> list[AnswerType]:
    """A choice's answer types, each with the share of students who fall under it."""
    by_type: Counter[int] = Counter()
    for picks, students in chosen.items():
        role = "other" if picks else "blank"
        fitting = [kind for kind in types if picks.intersection(kind.answers)]
        fitting += [kind for kind in types if kind.role == role]
        if fitting:
            by_type[fitting[0].id] += students
    return [
        kind.model_copy(update={"share": by_type[kind.id] / chosen.total()})
        for kind in types
    ]


def _other_rates(stated: Sequence[Item], measured: Sequence[Item]) -> Iterator[Problem]:
    for before, after in zip(stated, measured, strict=True):
        old, new = before.student_correct_rate, after.student_correct_rate
        if old is not None and new is not None and abs(old - new) > _RATE_TOLERANCE:
            message = (
                f"It states that {old:.1%} of students were right. "
                f"The responses give {new:.1%}, which is used."
            )
            yield Problem(id=before.id, kind="rate_against_responses", message=message)


def _ability_sds(
    fields: ExamFields, items: Collection[Item], place: Placer
) -> dict[str, float]:
    """By subject, the spread of ability that gives the stated SD of the totals."""
    spreads = {}
    for subject, total_sd in fields.students.total_sd.items():
        from markscheme.stats.standing import ability_sd

        where = f"{place(('students', 'total_sd', subject))}: total_sd"
        of_subject = [item for item in items if (item.subject or "all") == subject]
        rates = []
        for item in of_subject:
            if item.student_correct_rate is not None:
                rates.append(item.student_correct_rate)
        if not rates or len(rates) < len(of_subject):
            raise InputError(
                f"{where}: '{subject}' must be a subject whose items all have student "
                "rates, or 'all' if there are no subjects."
            )
        worth = even_worth(of_subject)
        if not worth:
            raise InputError(
                f"{where}: a standing among students is estimated only where all "
                "items are right or wrong, and worth the same. Remove it."
            )
        spread = ability_sd(rates, total_sd / worth)
        if spread is None:
            raise InputError(
                f"{where}: no cohort with these {len(rates)} item rates has totals "
                f"with an SD of {total_sd:g}. Give it in marks."
            )
        spreads[subject] = spread
    return spreads
