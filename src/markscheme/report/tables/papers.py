"""The tables of papers' results, and of the criteria that lose marks."""

from collections.abc import Sequence

from markscheme.errors import some
from markscheme.report.formulas import shortened
from markscheme.report.tables.table import ReportTable, one_line
from markscheme.schema.papers import PaperResult, PartResult, marks_text
from markscheme.schema.results import RunScore

_NO_GRADE = "none"
_LONGEST_CRITERION = 160
_RANGE_NOTE = (
    "A range stands where attempts are pending, failed, missing or doubtful, "
    "or were not sat."
)
_MODEL_NOTE = (
    "± is one standard error. A pattern is unlike a student's where easy items are "
    "missed and hard ones got right, as by under 5% of students with that score. "
    "Blind guessing is like the weakest students'."
)
_WIDE_SCALE = 10
"""A score under this is an ability in logits, which needs two decimals."""


def _between(least: str, most: str) -> str:
    return least if least == most else f"{least} to {most}"


def marks_range(result: PaperResult | PartResult) -> str:
    """Raw marks, as in "71 of 82" or "60 to 71 of 82"."""
    reach = _between(marks_text(result.least), marks_text(result.most))
    return f"{reach} of {marks_text(result.out_of)}"


def scale_score(result: PaperResult) -> str:
    """The scale score or its range, or nothing where the paper has no scale."""
    ends = (result.scaled_least, result.scaled_most)
    if ends == (None, None):
        return ""
    if result.by_irt:
        return _by_model(result)
    return _between(*("?" if end is None else marks_text(end) for end in ends))


def _by_model(result: PaperResult) -> str:
    """A scale score from item parameters, as in "612.4 ± 21.0"."""
    size = max(abs(result.scaled_least or 0), abs(result.scaled_most or 0))
    places = 2 if size < _WIDE_SCALE else 1
    reach = _between(
        f"{result.scaled_least:.{places}f}", f"{result.scaled_most:.{places}f}"
    )
    if result.standard_error is None:
        return reach
    return f"{reach} ± {result.standard_error:.{places}f}"


def _pattern(result: PaperResult) -> str:
    if result.person_fit is None:
        return ""
    word = "like" if result.fits_students else "unlike"
    return f"{word} a student's (lz {result.person_fit:.2f})"


def _prohibited(result: PaperResult) -> str:
    if result.prohibited_least is None:
        return ""
    return _between(str(result.prohibited_least), str(result.prohibited_most))


def _grade(result: PaperResult) -> str:
    if not result.is_graded:
        return ""
    return _between(result.grade_least or _NO_GRADE, result.grade_most or _NO_GRADE)


def _verdict(result: PaperResult) -> str:
    if not result.has_pass_rule:
        return ""
    return {True: "pass", False: "fail", None: "not certain"}[result.passed]


def _parts(result: PaperResult) -> str:
    pieces = []
    for name, part in result.parts.items():
        piece = f"{name}: {marks_range(part)}"
        if part.minimum is not None:
            piece += f" (needs {marks_text(part.minimum)})"
        pieces.append(piece)
    return "; ".join(pieces)


def result_in_words(result: PaperResult) -> str:
    """One sitting, as in "71 of 82 marks, scale score 87, grade 5, pass"."""
    pieces = [f"{marks_range(result)} marks"]
    if scaled := scale_score(result):
        pieces.append(f"scale score {scaled}")
    if grade := _grade(result):
        pieces.append("no grade" if grade == _NO_GRADE else f"grade {grade}")
    if prohibited := _prohibited(result):
        pieces.append(
            f"{prohibited} prohibited option{'' if prohibited == '1' else 's'}"
        )
    if result.fits_students is False:
        pieces.append("with a pattern of right and wrong unlike a student's")
    if result.passed is not None:
        pieces.append(_verdict(result))
    return ", ".join(pieces)


def papers_table(runs: Sequence[tuple[str, RunScore]]) -> ReportTable:
    """A row for each sitting of each paper. `runs` has each score after its label."""
    sittings = [(label, result) for label, score in runs for result in score.papers]
    has_repeats = any(result.repeat for _, result in sittings)
    rows = []
    for label, result in sittings:
        row = {
            "run": label,
            "paper": result.name,
            "sitting": str(result.repeat + 1) if has_repeats else "",
            "parts": _parts(result),
            "marks": marks_range(result),
            "scale score": scale_score(result),
            "pattern": _pattern(result),
            "grade": _grade(result),
            "prohibited": _prohibited(result),
            "result": _verdict(result),
        }
        rows.append(row)
    names = rows[0] if rows else ()
    headers = [name for name in names if any(row[name] for row in rows)]
    notes = []
    if any(result.marks is None for _, result in sittings):
        notes.append(_RANGE_NOTE)
    if "pattern" in headers:
        notes.append(_MODEL_NOTE)
    return ReportTable(
        name="papers",
        title="Papers",
        headers=headers,
        rows=[[row[name] for name in headers] for row in rows],
        left=headers.index("marks") if rows else 0,
        note=" ".join(notes),
        topic="papers",
    )


def lost_criteria_rows(score: RunScore) -> list[list[str]]:
    """For each criterion that loses marks: its words, its items and what it loses."""
    rows = []
    for each in score.lost_criteria:
        text = shortened(one_line(each.text), _LONGEST_CRITERION)
        lost = f"{marks_text(each.lost)} of {marks_text(each.out_of)}"
        rows.append([text, some(each.items, 2), lost])
    return rows
