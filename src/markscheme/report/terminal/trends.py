"""A trend, as a bar for each run."""

from markscheme.report.terminal.output import print_table, say
from markscheme.report.trends import note, trend_table
from markscheme.schema.findings import Trend

_FULL_BAR = 30
"""The characters of a bar for 100%."""


def show_trend(trend: Trend) -> None:
    table = trend_table(trend, "")
    rows = []
    for point, (value, _, figure) in zip(trend.points, table.rows, strict=True):
        bar = "#" * round(_FULL_BAR * (point.score.value or 0))
        rows.append([value, figure, f"{bar} {note(trend, point)}".strip()])
    say(table.title, "bold")
    print_table([trend.label, table.headers[-1], ""], rows, left=3)
