"""Runs' scores, each with its heading and its breakdowns."""

from collections.abc import Mapping, Sequence

from markscheme.errors import InputError, count, some
from markscheme.marking.methods import top_of
from markscheme.marking.methods.base import MARKS
from markscheme.marking.methods.own_scales import SCALE_PREFIX
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.report.coverage import attempts_marked, items_sat
from markscheme.report.metrics import (
    COMPARED_HEADER,
    RANGE_HEADER,
    STUDENTS_HEADER,
    doubt_cells,
    doubt_headers,
    headline_header,
    score_labels,
    students_note,
)
from markscheme.report.numbers import number, span, with_interval
from markscheme.report.options import option_findings, shuffled_items
from markscheme.report.settings import in_words
from markscheme.report.tables.papers import lost_criteria_rows, papers_table
from markscheme.report.tables.students import (
    standing_table,
)
from markscheme.report.tables.table import ReportTable, one_line
from markscheme.report.tables.trust import CORRECTED_NOTE
from markscheme.report.terminal.output import print_table, say, show, text, titled
from markscheme.schema.results import (
    COMPARED_ACCURACY,
    CORRECTED,
    STUDENT_ACCURACY,
    Cell,
    RunScore,
)

_CRITERIA_SHOWN = 5
_FEWEST_ITEMS = 5
"""Under this, a row's interval is half the scale or more, whatever its score."""


def _with_options(spec: str, options: Mapping[str, object]) -> str:
    if not options:
        return spec
    listed = ", ".join(f"{name}={value}" for name, value in options.items())
    return f"{spec} ({listed})"


def what_was_sat(run: RunScore) -> str:
    notes = [f"{run.edition} edition", items_sat(run)]
    if run.described:
        notes.append("descriptions in place of images")
    elif not run.images:
        notes.append("no images")
    if run.differs:
        notes.append("copy differs from the release")
    return f"{run.exam}: {', '.join(notes)}"


def who_marked(run: RunScore) -> str:
    judge = _with_options(run.judge or "", run.judge_options)
    if run.judge_prompt:
        judge += f": {run.judge_mode} mode, {run.judge_prompt} prompt"
    return judge


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{times:,} {name}" for name, times in counts.items())


def _conditions(run: RunScore) -> dict[str, str]:
    """By a line's heading, the run's labels and what was unusual in its prompts."""
    prompt = []
    if run.prompt:
        prompt.append(run.settings["prompt"])
    if run.shots:
        prompt.append(f"{count(run.shots, 'shot')}, from {some(run.examples)}")
    if run.options_only:
        prompt.append("options only, with no question")
    lines = {
        "labels": in_words(run.labels),
        "system": one_line(run.system or ""),
        "prompt": "; ".join(prompt),
        "options": shuffled_items(run.shuffle_options) if run.shuffle_options else "",
    }
    return {name: words for name, words in lines.items() if words}


def _show_heading(run: RunScore) -> None:
    title = run.name
    if not run.complete:
        title += "  INCOMPLETE"
    if run.doubtful:
        title += f"  {count(run.doubtful, 'doubtful mark')}"
    say(title, "bold")
    say(f"exam       {what_was_sat(run)}")
    candidate = _with_options(run.candidate, run.candidate_options)
    if run.drawn_by_code:
        candidate += ": drawn by code"
    say(f"candidate  {candidate}")
    for name, words in _conditions(run).items():
        say(f"{name:<11}{words}")
    if run.judge:
        say(f"marked by  {who_marked(run)}")
    if students_note(run.students):
        say(f"beside     {run.students}")
    say(f"attempts   {_tally(run.counts)}")
    say(f"outcomes   {_tally(run.outcomes)}")
    for role, spend in run.usage.items():
        if spend.calls:
            say(f"spent on   {role}: {spend}")
    say()


def labelled_metrics(run: RunScore) -> dict[str, str]:
    """By name, the label of each metric that the run has."""
    labels = score_labels(with_macros=len(run.by["subject"]) > 1)
    if MARKS.name in run.headlines:
        labels = {MARKS.name: MARKS.label, **labels}
        labels[ACCURACY.name] = "accuracy (full marks)"
    for name in run.metrics:
        # A baseline's score has the name of its model, as in clip/NAME.
        if "/" in name or name.startswith(SCALE_PREFIX):
            labels[name] = name
    return {name: label for name, label in labels.items() if name in run.metrics}


def _show_totals(run: RunScore) -> None:
    is_open = run.doubtful or not run.complete
    rows = []
    for name, label in labelled_metrics(run).items():
        metric = run.metrics[name]
        if not metric.n and metric.least is None:
            continue
        top = top_of(name)
        unit = "%" if metric.n and top == 1 else " "
        row = [
            label,
            number(metric.value, top) + unit,
            span(metric.low, metric.high, top),
            str(metric.n),
        ]
        if is_open:
            row.append(span(metric.least, metric.most, top))
        rows.append(row)

    headers = ["", "score", "95% interval", "items"]
    if is_open:
        headers.append(RANGE_HEADER)
    print_table(headers, rows)


def _show_corrected(run: RunScore) -> None:
    rows = []
    for name, metric in run.metrics.items():
        if metric.more is not None:
            label = name.removesuffix(CORRECTED)
            rows.append([label, with_interval(metric), str(metric.n), str(metric.more)])
    if rows:
        headers = ["corrected by people", "% (95%)", "random marks", "more to halve it"]
        print_table(headers, rows, note=CORRECTED_NOTE)


def breakdown_table(run: RunScore, field: str, with_thin: bool = False) -> ReportTable:
    """A row for each value of a field, but for those with too few items."""
    cells = dict(run.by.get(field, {}))
    thin = [name for name in cells if cells[name].metrics[MARKS.name].n < _FEWEST_ITEMS]
    note = ""
    if thin and not with_thin:
        cells = {name: cell for name, cell in cells.items() if name not in thin}
        note = (
            f"Left out, with under {_FEWEST_ITEMS} items marked: {some(thin)}. "
            f"'score --by {field}' shows all."
        )
    headlines = list(run.headlines)
    has_students = STUDENT_ACCURACY in run.metrics
    # The students' figure is an accuracy, and must not pass for their share of marks.
    on_fewer_items = COMPARED_ACCURACY in run.metrics
    if has_students and not on_fewer_items and ACCURACY.name not in headlines:
        headlines.append(ACCURACY.name)
    rows = []
    for value, cell in cells.items():
        row = [value]
        for name in headlines:
            row.append(with_interval(cell.metrics[name]))
        if on_fewer_items:
            row.append(number(cell.metrics[COMPARED_ACCURACY].value))
        if has_students:
            row.append(number(cell.metrics[STUDENT_ACCURACY].value))
        row.append(attempts_marked(cell))
        if run.doubtful:
            row += doubt_cells(cell, headlines)
        rows.append(row)

    headers = [field.replace("_", " "), *map(headline_header, headlines)]
    if on_fewer_items:
        headers.append(COMPARED_HEADER)
    if has_students:
        headers.append(STUDENTS_HEADER)
    headers.append("marked")
    if run.doubtful:
        headers += doubt_headers(headlines)
    return ReportTable(name=field, title="", headers=headers, rows=rows, note=note)


def _selects(given: str, field: str) -> bool:
    """Whether a value of --by asks for this field, as taxonomy does for taxonomy_2."""
    return given == "all" or field.startswith(given)


def _check_fields(runs: Sequence[RunScore], by: Sequence[str]) -> None:
    known: list[str] = []
    for run in runs:
        known += [field for field in run.by if field not in known]
    for given in by:
        if not any(_selects(given, field) for field in known):
            raise InputError(
                f"--by {given}: these runs can be broken down by {some(known, 10)}, "
                "or all."
            )


def _is_wanted(field: str, cells: Mapping[str, Cell], by: Sequence[str]) -> bool:
    if not cells:
        return False
    if by:
        return any(_selects(given, field) for given in by)
    # A taxonomy's tables are long, and papers have a table of their own.
    return len(cells) > 1 and not field.startswith(("taxonomy", "paper"))


def show_scores(runs: Sequence[RunScore], by: Sequence[str] = ()) -> None:
    """Prints each run's scores, broken down by these fields or by the usual ones."""
    _check_fields(runs, by)
    for run in runs:
        _show_heading(run)
        if run.papers:
            table = papers_table([("", run)])
            print_table(table.headers, table.rows, left=table.left, note=table.note)
        _show_totals(run)
        _show_corrected(run)
        if sentences := option_findings("The candidate", run):
            show(*map(text, sentences), "")
        standing = standing_table([("", run)])
        if standing.rows:
            rows = [row[1:] for row in standing.rows]
            print_table(standing.headers[1:], rows, note=standing.note)
        for field, cells in run.by.items():
            if _is_wanted(field, cells, by):
                table = breakdown_table(run, field, with_thin=bool(by))
                if table.rows:
                    show(*titled(table))
        if rows := lost_criteria_rows(run)[:_CRITERIA_SHOWN]:
            print_table(["criterion", "items", "marks lost"], rows, left=2)
