"""The tables that set runs beside the students."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from markscheme.report.numbers import percent, points, with_interval
from markscheme.report.tables.table import ReportTable, one_line
from markscheme.schema.findings import AgainstStudents, Board, WrongAnswer
from markscheme.schema.results import PERCENTILE, Metric, RunScore

STANDING_HEADERS = ("subject", "items", "% of students below", "band", "% tied")
STANDING_NOTE = (
    "Standing is estimated from item rates, "
    "by a one-parameter logistic model with normal ability."
)
_MOST_ERRORS = 5
"""How many wrong answers are listed for a run. The tables' note says so in words."""
_LONGEST_ANSWER = 60
"""The description of an answer type can be a paragraph."""

Compared = Sequence[tuple[str, AgainstStudents]]
"""The runs that are set beside students, each with its label."""


def standing_rows(run: RunScore) -> list[list[str]]:
    """The run's standing among the students in each subject that has one."""
    papers = {subject: cell.metrics for subject, cell in run.by["subject"].items()}
    if not papers:
        papers = {"all": run.metrics}
    rows = []
    for subject, metrics in papers.items():
        if standing := metrics.get(PERCENTILE):
            below = f"{standing.value:.0f}"
            band = f"{standing.low:.0f} to {standing.high:.0f}"
            if standing.least is not None:
                below += f" (could end at {standing.least:.0f} to {standing.most:.0f})"
            rows.append([subject, str(standing.n), below, band, f"{standing.ties:.0f}"])
    return rows


def _standing(board: Board) -> ReportTable:
    rows = []
    for entry in board.entries:
        if entry.against_students:
            for row in standing_rows(entry.score):
                rows.append([entry.label, *row])
    return ReportTable(
        name="standing",
        title="Standing among students",
        headers=["run", *STANDING_HEADERS],
        rows=rows,
        left=2,
        note=STANDING_NOTE,
    )


def _correlation(rho: Metric) -> str:
    if rho.value is None:
        return "-"
    return f"{rho.value:.2f} ({rho.low:.2f} to {rho.high:.2f})"


def _difficulty(compared: Compared) -> ReportTable:
    rows = []
    for label, found in compared:
        by_band = [with_interval(band.accuracy) for band in found.bands]
        rows.append([label, _correlation(found.correlation), *by_band])
    _, first = compared[0]
    # A band's name is a word, a colon, and the rates that it covers.
    names = [band.name for band in first.bands]
    words = [name.partition(":")[0] for name in names]
    return ReportTable(
        name="difficulty",
        title="Difficulty",
        headers=["run", "rank correlation", *words],
        rows=rows,
        note=(
            "Accuracy on items by how many students got them right. "
            f"Here {'; '.join(names)}."
        ),
    )


def _errors(compared: Compared) -> ReportTable:
    rows = []
    unreliable = set()
    for label, found in compared:
        likeness = found.likeness
        row = [
            label,
            likeness.verdict,
            str(likeness.excess.n),
            percent(likeness.of_erring),
            percent(likeness.chance),
            points(likeness.excess),
            "-" if found.distance is None else f"{found.distance:.2f}",
        ]
        rows.append(row)
        unreliable.update(found.unreliable)
    left_out = "Catch-all types are left out"
    if unreliable:
        ids = ", ".join(sorted(unreliable))
        left_out += f", as are the unreliable distributions of {ids}"
    return ReportTable(
        name="errors",
        title="Errors",
        headers=[
            "run",
            "errs",
            "items",
            "same error",
            "by chance",
            "excess (95%)",
            "JS distance",
        ],
        rows=rows,
        left=2,
        note=(
            "The share of erring students who made the run's error, "
            f"against a wrong answer picked at random. {left_out}. "
            "The Jensen-Shannon distance needs repeats."
        ),
    )


def _wrong_answers(
    compared: Compared,
    *,
    name: str,
    title: str,
    errors_of: Callable[[AgainstStudents], list[WrongAnswer]],
) -> ReportTable:
    rows = []
    for label, found in compared:
        for error in errors_of(found)[:_MOST_ERRORS]:
            answer = one_line(error.text)[:_LONGEST_ANSWER]
            shares = [percent(error.students), percent(error.of_erring)]
            rows.append([label, error.id, answer, *shares])
    return ReportTable(
        name=name,
        title=title,
        headers=["run", "item", "answer", "of all students", "of erring"],
        rows=rows,
        left=3,
        note="At most five for each run.",
    )


def student_tables(board: Board) -> list[ReportTable]:
    """The tables, each of which says who the students are. None without students."""
    compared = []
    students = []
    for entry in board.entries:
        if entry.against_students:
            compared.append((entry.label, entry.against_students))
            students.append(entry.score.students)
    if not compared:
        return []
    tables = [
        _standing(board),
        _difficulty(compared),
        _errors(compared),
        _wrong_answers(
            compared,
            name="misconceptions",
            title="Popular misconceptions shared",
            errors_of=lambda found: found.misconceptions,
        ),
        _wrong_answers(
            compared,
            name="rare_errors",
            title="Errors that almost no student makes",
            errors_of=lambda found: found.rare_errors,
        ),
    ]
    return [
        replace(table, note=f"{table.note} Students: {students[0]}.", topic="students")
        for table in tables
    ]
