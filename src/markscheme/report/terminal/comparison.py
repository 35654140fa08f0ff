"""What `compare` prints."""

from markscheme.report.sentences import findings
from markscheme.report.tables.board import tables_of
from markscheme.report.terminal.output import bullets, show, text, titled
from markscheme.report.terminal.summary import gate_parts, show_summary
from markscheme.report.terminal.trends import trend_bars
from markscheme.schema.findings import Board, Comparison


def _show_in_full(board: Board) -> None:
    show(text(board.title, "bold"), "")
    tables = [table for table in tables_of(board) if table.topic != "trend"]
    for table in [*tables, *map(trend_bars, board.trends)]:
        show(*titled(table))
    show(text("Findings", "bold"), bullets(findings(board)), "")


def show_comparison(comparison: Comparison, full: bool) -> None:
    """Prints the findings last, so that they stay on the screen."""
    if full:
        for board in comparison.exams:
            _show_in_full(board)
        if comparison.gate:
            show(*gate_parts(comparison.gate, full))
        return
    for board in comparison.exams:
        for table in tables_of(board) if board.published else ():
            if table.topic == "published":
                show(*titled(table))
    show_summary(comparison.exams, comparison.gate)
