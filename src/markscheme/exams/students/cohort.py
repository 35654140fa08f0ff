"""From the `students` field to an exam's students, and its items' figures."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from markscheme.errors import InputError
from markscheme.exams.fields import ExamFields
from markscheme.exams.students.column import Responses
from markscheme.exams.students.histograms import build_histograms
from markscheme.exams.students.responses import read_responses
from markscheme.exams.students.shares import other_rates, with_figures
from markscheme.exams.validation import Placer
from markscheme.files.inside import sheet_in
from markscheme.schema.exam import Item, Problem, even_worth
from markscheme.schema.students import (
    LONGEST_ESTIMATED,
    PaperStatistics,
    Students,
)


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
    """The cohort. It has no figures unless the exam `is_whole`, with no item faulty."""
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
        keyed = [item for item in items if _can_be_marked(item)]
        cohort = _with_responses(cohort, read_responses(path, keyed, given))
    where = f"{place(('students', 'totals'))}: totals"
    changes = {
        "ability_sd": _ability_sds(fields, cohort.items, place),
        "histograms": build_histograms(given.totals, cohort.items, root, where),
        "long_subjects": _long_subjects(cohort.items),
    }
    return replace(cohort, students=cohort.students.model_copy(update=changes))


def _can_be_marked(item: Item) -> bool:
    return item.has_key and item.marks > 0 and not item.withdrawn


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
        by_paper.setdefault(column.item.paper or "all", []).append(column)
    statistics = tuple(paper_statistics(*paper) for paper in by_paper.items())
    doubts: dict[str, str] = {}
    for paper in statistics:
        doubts |= {item.id: item.doubt for item in paper.items if item.doubt}

    items = with_figures(cohort.items, columns)
    problems = list(other_rates(cohort.items, items))
    for item_id, doubt in doubts.items():
        problems.append(Problem(id=item_id, kind="key_avoided", message=doubt))
    students = cohort.students.model_copy(update={"suspect_keys": tuple(doubts)})
    return Cohort(students, items, statistics, tuple(problems))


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
