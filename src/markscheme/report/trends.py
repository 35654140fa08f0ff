"""A trend as a title, a table, sentences, and places on a chart."""

from collections.abc import Iterator

from markscheme.analysis.trends import number_in
from markscheme.marking.methods import METRICS
from markscheme.report.metrics import headline_header
from markscheme.report.numbers import percent, points, with_interval
from markscheme.report.tables.table import ReportTable
from markscheme.schema.findings import Trend, TrendPoint


def title(trend: Trend) -> str:
    words = f"{METRICS[trend.metric].noun.capitalize()} over {trend.label}"
    return f"{words}: {trend.series}" if trend.series else words


def note(trend: Trend, point: TrendPoint) -> str:
    """What must be said beside a point, if anything."""
    has_fallen = trend.fall and trend.fall.distinct and trend.fall.second == point.entry
    notes = {"falls": has_fallen, "incomplete": not point.complete}
    return ", ".join(word for word, applies in notes.items() if applies)


def trend_table(trend: Trend, name: str) -> ReportTable:
    rows = []
    for point in trend.points:
        label = point.entry if point.complete else f"{point.entry} (incomplete)"
        rows.append([point.value, label, with_interval(point.score)])
    return ReportTable(
        name=name,
        title=title(trend),
        headers=[trend.label, "run", headline_header(trend.metric)],
        rows=rows,
        left=2,
        topic="trend",
    )


def places(trend: Trend) -> list[float]:
    """Where each point stands, from 0 to 1: by its number, or else evenly."""
    numbers = [number_in(point.value) for point in trend.points]
    known = [number for number in numbers if number is not None]
    if len(known) < len(numbers) or known[0] == known[-1]:
        known = list(range(len(numbers)))
    return [(number - known[0]) / (known[-1] - known[0]) for number in known]


def sentences(trend: Trend) -> Iterator[str]:
    """Any fall, and then where the trend starts, peaks and ends."""
    noun = METRICS[trend.metric].noun
    subject = f"With {trend.series}, {noun}" if trend.series else noun.capitalize()

    def at(point: TrendPoint) -> str:
        caution = "" if point.complete else " (incomplete)"
        return f"{percent(point.score.value)} at {trend.label} {point.value}{caution}"

    by_entry = {point.entry: point for point in trend.points}
    if fall := trend.fall:
        verdict = "which is more than chance"
        if not fall.distinct:
            verdict = "which among so many comparisons could be chance"
        if fall.in_doubt:
            verdict += ", though doubtful marks could change that"
        yield (
            f"{subject} falls from {at(by_entry[fall.first])} to "
            f"{at(by_entry[fall.second])}: a drop of "
            f"{points(fall.difference).replace('+', '')} points, {verdict}."
        )
    first, *_, last = trend.points
    best = max(trend.points, key=lambda point: (point.complete, point.score.value))
    peak = "" if best in (first, last) else f", and peaks at {at(best)}"
    yield f"{subject} goes from {at(first)} to {at(last)}{peak}."
