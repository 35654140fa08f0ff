"""What a command ends on: for each exam, one leaderboard and a few sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.console import RenderableType

from markscheme.errors import count, some
from markscheme.marking.methods import top_of
from markscheme.report import settings
from markscheme.report.metrics import students_note
from markscheme.report.numbers import number, percent
from markscheme.report.sentences import findings
from markscheme.report.tables.papers import papers_table
from markscheme.report.tables.table import ReportTable
from markscheme.report.terminal.leaderboard import leaderboard
from markscheme.report.terminal.output import bullets, height, show, text, titled
from markscheme.report.terminal.scores import (
    breakdown_table,
    labelled_metrics,
    what_was_sat,
    who_marked,
)
from markscheme.report.terminal.trends import trend_bars
from markscheme.schema.findings import Board, Gate, GateCheck
from markscheme.schema.results import STUDENT_ACCURACY, RunScore, Spend

LINES = 40
_LEAST_FOR_AN_EXAM = 12
"""With fewer lines, a heading and a leaderboard would leave room for no sentence."""
_ROWS_BEFORE_SENTENCES = 8
"""So many runs are listed before any line goes to a sentence."""
_MOST_SENTENCES = 8
_MOST_GATE_CHECKS = 4
_IN_THE_TITLE = ("subset",)
_USUAL_BREAKDOWNS = ("subject", "difficulty")

Parts = list[RenderableType]


def _spent(scores: Sequence[RunScore]) -> Iterator[str]:
    for role in ("candidate", "judge"):
        # A run under two judges paid for its candidate once.
        by_payer = {
            (score.name, role == "judge" and score.judge): score.usage[role]
            for score in scores
            if role in score.usage
        }
        total = Spend.total(list(by_payer.values()))
        if total.calls:
            yield f"Spent on {role}{'s' if len(by_payer) > 1 else ''}: {total}."


def _facts(board: Board) -> str:
    """What the runs have in common."""
    scores = [entry.score for entry in board.entries]
    facts = []
    if len(scores) == 1:
        facts.append(f"Sat by {scores[0].candidate}.")
    judges = {who_marked(score) for score in scores}
    if len(judges) == 1 and scores[0].judge:
        facts.append(f"Marked by {judges.pop()}.")
    if shared := settings.shared(scores, but=_IN_THE_TITLE):
        facts.append(f"Settings: {shared.removesuffix('.')}.")
    facts += [students_note(board.students), *_spent(scores)]
    return " ".join(filter(None, facts))


def _heading(board: Board) -> Parts:
    exams = {what_was_sat(entry.score) for entry in board.entries}
    title = exams.pop() if len(exams) == 1 else board.exam
    facts = _facts(board)
    return [text(title, "bold"), *([text(facts, "dim")] if facts else [])]


def _other_metrics(score: RunScore) -> str:
    figures = []
    for name, label in labelled_metrics(score).items():
        metric = score.metrics[name]
        if metric.n and name not in (*score.headlines, STUDENT_ACCURACY):
            top = top_of(name)
            figure = f"{number(metric.value, top)} of {top}"
            figures.append(f"{label} {percent(metric.value) if top == 1 else figure}")
    return f"Also: {'; '.join(figures)}." if figures else ""


def _further_tables(board: Board) -> Iterator[ReportTable]:
    """The tables that are shown where there is room, the most wanted first."""
    yield from map(trend_bars, board.trends)
    scores = [(entry.label, entry.score) for entry in board.entries]
    if len(scores) > 1:
        return
    ((_, score),) = scores
    if len(score.papers) > 1:
        yield replace(papers_table([("", score)]), title="")
    for field in _USUAL_BREAKDOWNS:
        yield breakdown_table(score, field)


def _top_of(table: ReportTable, rows: int) -> Parts:
    """The first rows of a leaderboard, with a word on any others."""
    if rows < len(table.rows):
        others = count(len(table.rows) - rows, "more run")
        table = replace(table, rows=table.rows[:rows], note=f"--full lists {others}.")
    return titled(table)


def _exam(board: Board, lines: int) -> Parts:
    """One exam's summary, in so many lines."""
    heading = _heading(board)
    table = leaderboard(board)
    if len(board.entries) == 1:
        table = replace(table, note=_other_metrics(board.entries[0].score))
    sentences: list[str] = []

    def fit(rows: int, *more: RenderableType) -> bool:
        return (
            height(*heading, *_top_of(table, rows), bullets(sentences), *more) <= lines
        )

    rows = 1
    while rows < min(len(table.rows), _ROWS_BEFORE_SENTENCES) and fit(rows + 1):
        rows += 1
    for sentence in findings(board)[:_MOST_SENTENCES]:
        if not fit(rows, bullets([sentence])):
            break
        sentences.append(sentence)
    while rows < len(table.rows) and fit(rows + 1):
        rows += 1
    further: Parts = []
    for each in _further_tables(board):
        if len(each.rows) > 1 and fit(rows, *further, *titled(each)):
            further += titled(each)
    return [*heading, *_top_of(table, rows), *further, bullets(sentences)]


def _worst_first(check: GateCheck) -> tuple[int, float]:
    gap = check.difference.value if check.difference else None
    return ("worse", "incomplete", "passes").index(check.verdict), gap or 0


def gate_parts(gate: Gate, full: bool) -> Parts:
    """The gate's verdicts. Unless `full`, only the worst few are given."""
    checks = gate.checks
    others = []
    if not full and len(checks) > _MOST_GATE_CHECKS:
        checks = sorted(checks, key=_worst_first)
        checks, rest = checks[:_MOST_GATE_CHECKS], checks[_MOST_GATE_CHECKS:]
        passing = sum(check.verdict == "passes" for check in rest)
        others.append(f"Of {count(len(rest), 'other check')}, {passing:,} pass.")
    title = text(f"Against the baseline {gate.baseline}", "bold")
    return [title, bullets([*(check.statement for check in checks), *others])]


def show_summary(boards: Sequence[Board], gate: Gate | None = None) -> None:
    """Prints the boards, and any gate's verdict, within `LINES` lines."""
    more = "--full shows every table, and 'markscheme report' every item."
    ending = [*gate_parts(gate, full=False), ""] if gate else []
    room = LINES - height(*ending, more)
    shown = boards[: max(1, room // _LEAST_FOR_AN_EXAM)]
    if others := [board.exam for board in boards[len(shown) :]]:
        more = f"Not shown: {some(others, 3)}. {more}"
    ending.append(text(more, "dim"))
    parts: Parts = []
    for place, board in enumerate(shown):
        lines = (LINES - height(*parts, *ending)) // (len(shown) - place)
        parts += [*_exam(board, lines - 1), ""]
    if boards:
        show(*parts, *ending)
