"""The result that a student would get: marks, scale score, grade and pass verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import fsum, inf

from markscheme.analysis.markings import Marking
from markscheme.analysis.prohibited import prohibited_chosen
from markscheme.errors import count
from markscheme.exams.papers import paper_faults
from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.exam import Item
from markscheme.schema.marks import Mark
from markscheme.schema.papers import (
    MARK_PLACES,
    Paper,
    PaperResult,
    Part,
    PartResult,
    marks_text,
    sum_marks,
)
from markscheme.stats.irt import model_score


@dataclass(frozen=True)
class _Marked:
    """What one marked attempt adds to its paper, and could add once it is sure."""

    item: Item
    earned: float
    least: float
    most: float


@dataclass(frozen=True)
class _Sitting:
    """One repeat of one paper."""

    attempts: list[tuple[AttemptRecord, Mark | None]] = field(default_factory=list)
    marked: list[_Marked] = field(default_factory=list)

    @property
    def is_right(self) -> dict[str, bool]:
        """By id, whether each item with a sure mark has full marks."""
        sure = [each for each in self.marked if each.least == each.most]
        return {each.item.id: each.earned >= each.item.marks > 0 for each in sure}


def _bounds(whole: Paper | Part, marked: Sequence[_Marked]) -> tuple[float, float]:
    """The least and most marks. Items with no mark, or not sat, may earn anything."""
    least = [whole.lowest]
    most = [whole.out_of]
    for each in marked:
        least += [each.item.penalty, each.least]
        most += [-each.item.marks, each.most]
    # The paper's own totals are rounded, so the last place is not to be relied on.
    if abs(fsum(most) - fsum(least)) < 10 ** (1 - MARK_PLACES):
        certain = sum_marks(each.earned for each in marked)
        return certain, certain
    return sum_marks(least), sum_marks(most)


def _scaled_bounds(paper: Paper, least: float, most: float) -> tuple[float, float]:
    """The least and most score by which grades go, which is infinite past the table.

    A raw score between two rows may be either's, since rounding is the board's choice.
    """
    if not paper.scale:
        return least, most
    # Penalties take no paper below the 0 at which its table starts.
    if paper.scale[0].first == 0:
        least, most = max(least, 0), max(most, 0)
    at_or_below = [row.scaled for row in paper.scale if row.first <= least]
    at_or_above = [row.scaled for row in paper.scale if row.last >= most]
    return max(at_or_below, default=-inf), min(at_or_above, default=inf)


def _grade(paper: Paper, score: float) -> str | None:
    reached = [grade.name for grade in paper.grades if grade.least <= score]
    return reached[-1] if reached else None


def _passed(needs: Sequence[tuple[float, float, float]]) -> bool | None:
    """The verdict, given what each rule needs, and the least and most against it."""
    if any(most < needed for needed, _, most in needs):
        return False
    if needs and all(least >= needed for needed, least, _ in needs):
        return True
    return None


def _part_result(part: Part, marked: Sequence[_Marked]) -> PartResult:
    least, most = _bounds(
        part, [each for each in marked if each.item.part == part.name]
    )
    return PartResult(
        marks=least if least == most else None,
        out_of=part.out_of,
        least=least,
        most=most,
        minimum=part.minimum,
    )


def _paper_result(paper: Paper, repeat: int, sitting: _Sitting) -> PaperResult:
    marked = sitting.marked
    least, most = _bounds(paper, marked)
    by_model = model_score(paper.irt, sitting.is_right) if paper.irt else None
    if by_model:
        low, high = by_model.least, by_model.most
    else:
        low, high = _scaled_bounds(paper, least, most)
    parts = {part.name: _part_result(part, marked) for part in paper.parts}
    needs = [] if paper.pass_mark is None else [(paper.pass_mark, low, high)]
    for part in parts.values():
        if part.minimum is not None:
            needs.append((part.minimum, part.least, part.most))

    def as_scaled(score: float) -> float | None:
        return score if (paper.scale or by_model) and abs(score) < inf else None

    lowest_grade, highest_grade = _grade(paper, low), _grade(paper, high)
    result = PaperResult(
        name=paper.name,
        repeat=repeat,
        marks=least if least == most else None,
        out_of=paper.out_of,
        scaled=as_scaled(low) if low == high else None,
        grade=lowest_grade if lowest_grade == highest_grade else None,
        passed=_passed(needs),
        prohibited=None,
        parts=parts,
        so_far=sum_marks(each.earned for each in marked),
        least=least,
        most=most,
        scaled_least=as_scaled(low),
        scaled_most=as_scaled(high),
        grade_least=lowest_grade,
        grade_most=highest_grade,
        is_graded=bool(paper.grades),
        has_pass_rule=bool(needs),
    )
    if by_model:
        result = replace(
            result,
            by_irt=True,
            standard_error=by_model.standard_error,
            person_fit=by_model.person_fit,
            fits_students=by_model.fits_students,
        )
    return _with_prohibited(result, paper, sitting) if paper.prohibited else result


def _with_prohibited(
    result: PaperResult, paper: Paper, sitting: _Sitting
) -> PaperResult:
    """The result with its count of prohibited options, which can fail any marks."""
    chosen = prohibited_chosen(paper, sitting.attempts)
    passed = result.passed
    if to_fail := paper.prohibited_to_fail:
        if chosen.least >= to_fail:
            passed = False
        elif chosen.most >= to_fail and passed:
            passed = None
    return replace(
        result,
        passed=passed,
        has_pass_rule=result.has_pass_rule or passed is False,
        prohibited=chosen.least if chosen.least == chosen.most else None,
        prohibited_least=chosen.least,
        prohibited_most=chosen.most,
        prohibited_items=chosen.items,
    )


def paper_results(marking: Marking) -> list[PaperResult]:
    """A result for each repeat of each paper of which the run has any item."""
    papers = marking.run.info.exam.papers
    if not papers or marking.run.is_audit:
        return []
    unnamed = papers[0].name if papers[0].is_whole_exam else None
    sittings: dict[str | None, dict[int, _Sitting]] = {}
    for (attempt, mark), worth, reach in zip(
        marking.with_marks(), marking.worths, marking.reaches, strict=True
    ):
        item = attempt.item
        by_repeat = sittings.setdefault(item.paper or unnamed, {})
        sitting = by_repeat.setdefault(attempt.repeat, _Sitting())
        sitting.attempts.append((attempt, mark))
        if item.withdrawn == "credited" and not worth:
            sitting.marked.append(_Marked(item, item.marks, item.marks, item.marks))
        elif worth:
            least, most = reach or (worth.fraction, worth.fraction)
            earned = worth.fraction * item.marks
            bounds = least * item.marks, most * item.marks
            sitting.marked.append(_Marked(item, earned, *bounds))
    results = []
    for paper in papers:
        for repeat, sitting in sorted(sittings.get(paper.name, {}).items()):
            results.append(_paper_result(paper, repeat, sitting))
    return results


def paper_warnings(marking: Marking, results: Sequence[PaperResult]) -> Iterator[str]:
    """Why a paper's result is not certain, where the run's counts do not show that."""
    for paper in marking.run.info.exam.papers:
        sittings = [result for result in results if result.name == paper.name]
        if not sittings:
            continue
        yield from paper_faults(paper)
        held = sum_marks(
            item.marks
            for item in marking.items
            if paper.is_whole_exam or item.paper == paper.name
        )
        if held < paper.out_of:
            yield (
                f"The run holds only {marks_text(held)} of the "
                f"{marks_text(paper.out_of)} marks of '{paper.name}', "
                "so its result there is a range."
            )
        if misfits := sum(result.fits_students is False for result in sittings):
            yield (
                f"On '{paper.name}', {count(misfits, 'sitting')} missed easy items and "
                "got hard ones right, as few students of that score do. So the scale "
                "score does not mean what it would for a student."
            )
        for result in sittings if paper.scale else ():
            if result.marks is not None and result.scaled is None:
                yield (
                    f"The scale of '{paper.name}' has no row for "
                    f"{marks_text(result.marks)} marks. Add one, or a range such as "
                    "'10 to 10.9', to say how they are rounded."
                )
                break
