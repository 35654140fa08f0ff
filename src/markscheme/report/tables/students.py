"""The tables that set runs beside the students."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from markscheme.errors import some
from markscheme.report.formulas import shortened
from markscheme.report.metrics import students_note
from markscheme.report.numbers import p_value, percent, points, with_interval
from markscheme.report.tables.table import ReportTable, one_line
from markscheme.schema.findings import AgainstStudents, Board, WrongAnswer
from markscheme.schema.results import PERCENTILE, Metric, RunScore

_STANDING_NOTES = {
    False: "A standing with a band is estimated from item rates, "
    "by a one-parameter logistic model with normal ability.",
    True: "An exact standing is a count of the students' own totals.",
}
"""By whether the standing is counted."""
_ERRS = {
    "like students": "like the students'",
    "unlike students": "unlike the students'",
    "not told from chance": "not clearly like or unlike theirs",
    "too few errors": "too few to say",
}
_MOST_ERRORS = 5
"""How many wrong answers are listed for a run. The tables' note says so in words."""
_MOST_IDS = 8
_GAPS_BY_CHANCE = 3
_LONGEST_ANSWER = 60
"""The description of an answer type can be a paragraph."""

Compared = Sequence[tuple[str, AgainstStudents]]
"""The runs that are set beside students, each with its label."""


def _standings(run: RunScore) -> dict[str, Metric]:
    """The run's standings by name. The whole run's is listed unless it is a part's."""
    found: dict[str, Metric] = {}
    for field in ("subject", "paper"):
        for name, cell in run.by.get(field, {}).items():
            if PERCENTILE in cell.metrics:
                found.setdefault(name, cell.metrics[PERCENTILE])
    whole = run.metrics.get(PERCENTILE)
    if whole and whole not in found.values():
        return {"all": whole, **found}
    return found


def standing_table(runs: Sequence[tuple[str, RunScore]]) -> ReportTable:
    """Each run's standing among the students. `runs` has each score after its label."""
    rows = []
    notes = []
    for label, run in runs:
        for name, standing in _standings(run).items():
            places = 1 if standing.counted else 0
            below = f"{standing.value:.{places}f}"
            if standing.least is not None:
                below += f" (could end at {standing.least:.0f} to {standing.most:.0f})"
            band = f"{standing.low:.0f} to {standing.high:.0f}"
            if standing.counted:
                band = "exact"
            if standing.students:
                band += f", of {standing.students:,}"
            ties = f"{standing.ties:.{places}f}"
            rows.append([label, name, str(standing.n), below, band, ties])
            notes.append(_STANDING_NOTES[standing.counted])
    has_papers = any(run.by.get("paper") for _, run in runs)
    group = "subject or paper" if has_papers else "subject"
    return ReportTable(
        name="standing",
        title="Standing among students",
        headers=["run", group, "items", "% of students below", "band", "% tied"],
        rows=rows,
        left=2,
        note=" ".join(dict.fromkeys(notes)),
    )


def _peer_gaps(compared: Compared) -> ReportTable:
    rows = []
    for label, found in compared:
        named = [gap for gap in found.peer_gaps if gap.verdict != "could be chance"]
        for gap in named or found.peer_gaps[:_GAPS_BY_CHANCE]:
            shares = [percent(gap.model), percent(gap.peers)]
            tested = [str(gap.attempts), p_value(gap.p_adjusted)]
            rows.append([label, gap.id, gap.verdict, *shares, *tested])
    return ReportTable(
        name="peers",
        title="Easier or harder than for students of the same standing",
        headers=[
            "run",
            "item",
            "for the run",
            "run right",
            "peers right",
            "attempts",
            "adjusted p",
        ],
        rows=rows,
        left=3,
        note=(
            "Peers are the students nearest to the run on the other items. The "
            "p-values are adjusted by Holm's method. Where no gap passes, the three "
            "surest are shown: one attempt at an item seldom tells, so use --repeats."
        ),
    )


def _correlation(rho: Metric) -> str:
    if rho.value is None:
        return "-"
    return f"{rho.value:.2f} ({rho.low:.2f} to {rho.high:.2f})"


def _difficulty(compared: Compared) -> ReportTable:
    columns = zip(*(found.bands for _, found in compared), strict=True)
    most_items = [max(band.accuracy.n for band in column) for column in columns]
    rows = []
    for label, found in compared:
        by_band = []
        for band, most in zip(found.bands, most_items, strict=True):
            figure = with_interval(band.accuracy)
            if 0 < band.accuracy.n < most:
                figure += f" on {band.accuracy.n:,} of {most:,}"
            by_band.append(figure)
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
            _ERRS[likeness.verdict],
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
        ids = some(sorted(unreliable), _MOST_IDS)
        left_out += f", as are the unreliable distributions of {ids}"
    return ReportTable(
        name="errors",
        title="Errors",
        headers=[
            "run",
            "its errors are",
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
            answer = shortened(one_line(error.text), _LONGEST_ANSWER)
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
    """The tables, each of which says who the students are."""
    compared = []
    for entry in board.entries:
        if entry.against_students:
            compared.append((entry.label, entry.against_students))
    standing = standing_table([(entry.label, entry.score) for entry in board.entries])
    whose = students_note(board.students)
    if not compared:
        # With only their totals, the page has no section on the students.
        return [
            replace(standing, note=f"{standing.note} {whose}".strip(), topic="papers")
        ]
    tables = [
        standing,
        _difficulty(compared),
        _peer_gaps(compared),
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
        replace(table, note=f"{table.note} {whose}".strip(), topic="students")
        for table in tables
    ]
