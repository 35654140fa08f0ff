"""The few findings that matter, in sentences made from the data."""

from collections.abc import Iterator, Mapping
from typing import Any

from markscheme.analysis.coverage import fullest, is_sliver
from markscheme.analysis.measures import NO_VALUE
from markscheme.errors import count, some
from markscheme.marking.methods import FAMILIES, METRICS
from markscheme.marking.methods.base import MARKS, Method, MetricSpec
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.report import trends
from markscheme.report.coverage import THIN, attempts_marked, shortfall
from markscheme.report.effects import effect_findings
from markscheme.report.metrics import compared_accuracy
from markscheme.report.numbers import percent, span
from markscheme.report.options import option_findings
from markscheme.report.tables.papers import result_in_words, scale_score
from markscheme.schema.findings import (
    AgainstStudents,
    Board,
    Entry,
    Likeness,
)
from markscheme.schema.results import (
    CORRECTED,
    PERCENTILE,
    STUDENT_ACCURACY,
    Metric,
    RunScore,
)

_MOST_PAPERS = 6

_LIKENESS = {
    "like students": "It errs as students do",
    "unlike students": "Its errors are not the students'",
    "not told from chance": "Its errors cannot be told from random ones",
}


def _top_two(board: Board) -> Iterator[str]:
    """The best run against the next, on a metric that tells them apart if any does."""
    most = fullest(board.entries)
    top_two = []
    for entry in board.entries[:2]:
        if not is_sliver(entry.score, most):
            top_two.append(entry.label)
    pairs = [pair for pair in board.pairs if [pair.first, pair.second] == top_two]
    for pair in pairs:
        if pair.distinct:
            yield pair.statement
            return
    if pairs:
        yield pairs[0].statement


def _effects(board: Board) -> Iterator[str]:
    """What changed conditions do, where both runs have enough marks to say."""
    most = fullest(board.entries)
    slivers = {entry.label for entry in board.entries if is_sliver(entry.score, most)}
    contrasts = [c for c in board.contrasts if slivers.isdisjoint((c.first, c.second))]
    return effect_findings(contrasts, most)


def _difficulty(found: AgainstStudents) -> str:
    rho = found.correlation
    if rho.value is None or rho.low is None or rho.high is None:
        return (
            "Its sense of difficulty cannot be compared with the students', "
            f"since {found.no_correlation}."
        )
    figure = (
        f"rank correlation {rho.value:z.2f}, from {rho.low:z.2f} to {rho.high:z.2f}"
    )
    if rho.low > 0:
        return f"It finds hard what students find hard ({figure})."
    if rho.high < 0:
        return f"It finds easy what students find hard ({figure})."
    return f"The data do not show that it finds hard what students do ({figure})."


def _errors(likeness: Likeness) -> str:
    items = count(likeness.excess.n, "item")
    if likeness.verdict == "too few errors":
        return "It made too few errors to say whether it errs as students do."
    return (
        f"{_LIKENESS[likeness.verdict]}: "
        f"{percent(likeness.of_erring)} of erring students made the same error, "
        f"against {percent(likeness.chance)} by chance, over {items}."
    )


def _doubts(
    entry: Entry, metric: MetricSpec = ACCURACY, score: Metric | None = None
) -> str:
    """What follows a sentence on one of the run's scores, where that is in doubt."""
    of_whole_run = entry.score.metrics.get(metric.name)
    score = score or of_whole_run
    if not entry.score.doubtful or score is None or score.least is None:
        return ""
    doubtful = "doubtful marks"
    if score is of_whole_run:
        doubtful = count(entry.score.doubtful, "doubtful mark")
    if not entry.score.complete:
        doubtful += f" and only {attempts_marked(entry.score)} attempts marked"
    return (
        f" With {doubtful}, its {metric.noun} could end "
        f"anywhere from {percent(score.least)} to {percent(score.most)}."
    )


def _marks(entry: Entry) -> Iterator[str]:
    """The run's result on its one paper, or else its share of the marks."""
    score = entry.score
    marks = score.metrics[MARKS.name]
    if len(score.papers) == 1:
        (paper,) = score.papers
        yield f"On {paper.name}, {entry.label} has {result_in_words(paper)}."
    elif MARKS.name in score.headlines and marks.n:
        yield (
            f"{entry.label} earns {percent(marks.value)} of the marks "
            f"on {count(marks.n, 'item')}.{_doubts(entry, MARKS)}"
        )
    if 1 < len(score.papers) <= _MOST_PAPERS:
        yield from _across_papers(entry)


def _across_papers(entry: Entry) -> Iterator[str]:
    """The run's verdicts and scale scores, where it sat each of a few papers once."""
    papers = entry.score.papers
    if any(paper.repeat for paper in papers):
        return
    ruled = [paper for paper in papers if paper.has_pass_rule]
    clauses = []
    for words, passed in (
        ("passes", True),
        ("fails", False),
        ("may pass or fail", None),
    ):
        if names := [paper.name for paper in ruled if paper.passed is passed]:
            clauses.append(f"{words} {', '.join(names)}")
    if clauses:
        sentence = f"{entry.label} {'; it '.join(clauses)}."
        if others := [paper.name for paper in papers if not paper.has_pass_rule]:
            sentence += f" No pass mark is known for {', '.join(others)}."
        yield sentence
    begun = [paper for paper in papers if paper.most - paper.least < paper.out_of]
    scored = [paper for paper in begun if paper.by_irt]
    if scored:
        scores = ", ".join(f"{scale_score(paper)} in {paper.name}" for paper in scored)
        yield f"On the papers' own scales, {entry.label} has {scores}."


def _exact_standing(entry: Entry) -> Iterator[str]:
    standing = entry.score.metrics.get(PERCENTILE)
    if standing and standing.counted:
        doubt = ""
        if standing.least is not None:
            reach = f"{standing.least:.1f}% to {standing.most:.1f}%"
            doubt = f" Doubtful marks could make that anything from {reach}."
        students = (
            count(standing.students, "student") if standing.students else "students"
        )
        yield (
            f"On {count(standing.n, 'item')}, {entry.label} is above "
            f"{standing.value:.1f}% of the {students}{_made_up(entry)}, "
            f"and level with {standing.ties:.1f}%.{doubt}"
        )


def _peer_gaps(found: AgainstStudents) -> Iterator[str]:
    for verdict in ("much harder", "much easier"):
        if ids := [gap.id for gap in found.peer_gaps if gap.verdict == verdict]:
            yield f"It finds {some(ids)} {verdict} than students of its standing do."


def _made_up(entry: Entry) -> str:
    return " (made-up figures)" if "made-up" in (entry.score.students or "") else ""


def _against_students(entry: Entry) -> Iterator[str]:
    """The run's score beside the students', and whether it errs as they do."""
    found = entry.against_students
    theirs = entry.score.metrics.get(STUDENT_ACCURACY)
    if theirs is None or theirs.value is None:
        return
    ours = compared_accuracy(entry.score)
    if ours.low is None or ours.high is None:
        return

    if ours.low > theirs.value:
        side = "above"
    elif ours.high < theirs.value:
        side = "below"
    else:
        side = "not clearly above or below"
    verb = "has full marks on" if MARKS.name in entry.score.headlines else "scores"
    items = f"the same {count(ours.n, 'item')}"
    marked = entry.score.metrics[ACCURACY.name].n
    if ours.n < marked:
        items = f"the {ours.n:,} of its {marked:,} items that can be compared"
    yield (
        f"{entry.label} {verb} {percent(ours.value)}, "
        f"{side} the students' {percent(theirs.value)}{_made_up(entry)} "
        f"on {items}.{_doubts(entry, score=ours)}"
    )
    if found:
        yield f"{_difficulty(found)} {_errors(found.likeness)}"
        yield from _peer_gaps(found)


def _all_equal(values: Mapping[Any, float]) -> bool:
    return len(set(values.values())) <= 1


def _weakest_scale(score: RunScore, family: type[Method[Any]]) -> str | None:
    """The sentence on the lowest of the method's scales, unless they are all level."""
    fractions = {}
    for metric in family.metrics:
        if metric.top > 1 and metric.name in score.metrics:
            fractions[metric] = (score.metrics[metric.name].value or 0) / metric.top
    if _all_equal(fractions):
        return None
    weakest = min(fractions, key=lambda metric: fractions[metric])
    level = fractions[weakest] * weakest.top
    return f"Its weakest scale is {weakest.name}, at {level:.2f} of {weakest.top}."


def _range_over_subjects(score: RunScore, metric: MetricSpec) -> str | None:
    """The sentence on the worst subject and the best, unless they are all level."""
    values = {}
    for subject, cell in score.by["subject"].items():
        in_subject = cell.metrics[metric.name]
        if in_subject.n >= THIN:
            values[subject] = in_subject.value or 0
    if _all_equal(values):
        return None
    worst = min(values, key=lambda subject: values[subject])
    best = max(values, key=lambda subject: values[subject])
    return (
        f"By subject, its {metric.noun} runs from {percent(values[worst])} in {worst} "
        f"to {percent(values[best])} in {best}."
    )


def _in_methods_words(entry: Entry, family: type[Method[Any]]) -> Iterator[str]:
    """The run's scores under one method, if its metrics have clauses to say them in."""
    scores = entry.score.metrics
    content = family.content_metric
    if not content.clause or content.name not in scores:
        return
    if scores[content.name].value is None:
        return
    others = [each for each in family.metrics if each.clause and each != content]
    clauses = []
    for metric in (content, *others):
        clauses.append(metric.clause.format(percent(scores[metric.name].value)))
    summary = f"{entry.label} {', and '.join(clauses)}."
    if rests_on := shortfall(entry.score):
        summary = f"With {rests_on} attempts marked, {summary}"
    if weakest := _weakest_scale(entry.score, family):
        summary += f" {weakest}"
    yield summary
    if by_subject := _range_over_subjects(entry.score, family.main_metric):
        yield by_subject


def _bare_score(entry: Entry, name: str) -> Iterator[str]:
    metric = entry.score.metrics.get(name)
    if metric is None:
        return
    if metric.n:
        items = count(metric.n, "item")
        sentence = f"{entry.label} scores {percent(metric.value)} on {items}."
        yield sentence + _doubts(entry)
    else:
        yield "Nothing is marked yet."


def _corrected(entry: Entry) -> Iterator[str]:
    for name in entry.score.headlines:
        if corrected := entry.score.metrics.get(name + CORRECTED):
            yield (
                f"Corrected by {count(corrected.n, 'random mark')} of people's, the "
                f"{METRICS[name].noun} of {entry.label} is {percent(corrected.value)} "
                f"({span(corrected.low, corrected.high)})."
            )


def _listed_lower(board: Board) -> Iterator[str]:
    """Why a run with a higher figure than the first one's does not lead."""
    name = board.metrics[0]
    values = [entry.score.metrics.get(name, NO_VALUE).value for entry in board.entries]
    higher = []
    for entry, value in zip(board.entries, values, strict=True):
        if None not in (value, values[0]) and (value or 0) > (values[0] or 0):
            higher.append(f"{entry.label} ({attempts_marked(entry.score)} marked)")
    if higher:
        yield (
            "Complete runs on the most items lead, so a higher figure is listed lower "
            f"for {some(higher, 3)}."
        )


def findings(board: Board) -> list[str]:
    """What a reader should know, with the most important first."""
    best = board.entries[0]
    of_best = [*_marks(best), *_exact_standing(best), *_against_students(best)]
    for family in FAMILIES:
        of_best += _in_methods_words(best, family)
    between = [*_top_two(board), *_effects(board)]
    if not (of_best or between):
        of_best += _bare_score(best, board.metrics[0])
    found = [each for trend in board.trends for each in trends.sentences(trend)]
    found += [*between, *of_best, *_corrected(best)]
    for entry in board.entries:
        found += option_findings(entry.label, entry.score)
    return [*found, *_listed_lower(board)]
