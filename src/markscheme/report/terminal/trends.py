"""A trend, as a bar for each run."""

from dataclasses import replace

from markscheme.report.tables.table import ReportTable
from markscheme.report.trends import note, trend_table
from markscheme.schema.findings import Trend

_FULL_BAR = 30
"""The characters of a bar for 100%."""


def trend_bars(trend: Trend) -> ReportTable:
    table = trend_table(trend, "")
    rows = []
    for point, (value, _, figure) in zip(trend.points, table.rows, strict=True):
        bar = "#" * round(_FULL_BAR * (point.score.value or 0))
        rows.append([value, figure, f"{bar} {note(trend, point)}".strip()])
    return replace(
        table, headers=[trend.label, table.headers[-1], ""], rows=rows, left=3
    )
