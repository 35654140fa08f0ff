"""Tables by subject as text: for reading, in Markdown and LaTeX, and as CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence

from markscheme.files.writing import as_text
from markscheme.marking.methods import top_of
from markscheme.report.coverage import THIN
from markscheme.report.tables.table import ReportTable, as_latex, as_markdown
from markscheme.schema.results import PERCENTILE
from markscheme.schema.tables import Table, TableCell, TableRow

_BRACKETS = "Round brackets count the marked answers or items behind a figure."
_CSV_PLACES = 4


def _shown(table: Table, value: float) -> float:
    """A figure on the scale that a table shows, which for a fraction is percent."""
    is_fraction = top_of(table.metric) == 1 and table.metric != PERCENTILE
    return value * 100 if is_fraction else value


def _number(table: Table, row: TableRow, value: float) -> str:
    sign = "+" if row.is_difference else ""
    places = 1 if top_of(table.metric) == 1 else 2
    return f"{_shown(table, value):{sign}z.{places}f}"


def _is_thin(cell: TableCell) -> bool:
    return 0 < cell.figure.n < THIN


def _is_doubtful(cell: TableCell) -> bool:
    # Unmarked attempts give a figure a range too.
    return cell.figure.least is not None and bool(cell.doubtful or not cell.rests_on)


def _cell_text(table: Table, row: TableRow, cell: TableCell, intervals: bool) -> str:
    figure = cell.figure
    shown = "-" if figure.value is None else _number(table, row, figure.value)
    if _is_thin(cell):
        shown += "†"
    if _is_doubtful(cell):
        shown += "?"
    if intervals and figure.low is not None and figure.high is not None:
        low, high = (_number(table, row, end) for end in (figure.low, figure.high))
        shown += f" [{low}, {high}]"
    if cell.rests_on:
        counts = re.findall(r"[\d,]+", cell.rests_on)
        shown += f" ({'/'.join(counts)})"
    return shown


def _note(table: Table, intervals: bool) -> str:
    cells = [cell for row in table.rows for cell in row.cells]
    top = top_of(table.metric)
    notes = {
        "In percent." if top == 1 else f"From 0 to {top}.": True,
        table.note: table.note,
        "Square brackets hold 95% intervals.": intervals,
        _BRACKETS: any(cell.rests_on for cell in cells),
        f"† Fewer than {THIN} items.": any(map(_is_thin, cells)),
        "? Doubtful marks could change it.": any(map(_is_doubtful, cells)),
    }
    return " ".join(note for note, applies in notes.items() if applies)


def as_report_table(table: Table, intervals: bool = False) -> ReportTable:
    """The table with each cell as text."""
    has_details = table.kind != "scores" and any(row.detail for row in table.rows)
    rows = []
    for row in table.rows:
        words = [row.run, row.detail]
        if not has_details:
            words = [" ".join(words).strip()]
        rows.append(words + [_cell_text(table, row, c, intervals) for c in row.cells])
    left = ["run", ""] if has_details else ["run"]
    return ReportTable(
        name=table.kind,
        title=table.title,
        headers=[*left, *(column.replace("_", " ") for column in table.columns)],
        rows=rows,
        left=len(left),
        note=_note(table, intervals),
    )


def _remarks(table: Table, row: TableRow) -> str:
    """For a row of CSV, whose cells are bare numbers, what each must be read with."""
    remarks = []
    for column, cell in zip(table.columns, row.cells, strict=True):
        if cell.rests_on:
            remarks.append(f"{column}: on {cell.rests_on}")
        if _is_doubtful(cell):
            least, most = cell.figure.least or 0, cell.figure.most or 0
            reach = " to ".join(_number(table, row, end) for end in (least, most))
            remarks.append(f"{column}: could end at {reach}")
    return "; ".join(remarks)


def _csv_row(
    table: Table, row: TableRow, intervals: bool
) -> dict[tuple[int, str], object]:
    """A row's cells by place and header, so that a subject can be called "run"."""
    has_published = any(each.published for each in table.rows)
    detail = row.detail
    if has_published:
        detail = "published" if row.published else "judged by another judge"
    words = {
        "exam": table.exam,
        "metric": table.metric,
        "run": row.run,
        "detail": detail,
        "judge": row.judge or "",
    }
    cells: dict[tuple[int, str], object] = {}
    for header, text in words.items():
        cells[0, header] = as_text(text)
    seen: Counter[str] = Counter()
    for name, cell in zip(table.columns, row.cells, strict=True):
        # A subject may be called "mean" or "all", as the last columns are.
        seen[name] += 1
        column = name if seen[name] == 1 else f"{name} ({seen[name]})"
        figures = {column: cell.figure.value}
        if intervals:
            figures |= {
                f"{column} low": cell.figure.low,
                f"{column} high": cell.figure.high,
            }
        for header, value in figures.items():
            if value is not None:
                value = round(_shown(table, value), _CSV_PLACES)
            cells[1, header] = value
    cells[2, "remarks"] = as_text(_remarks(table, row))
    return cells


def _as_csv(tables: Sequence[Table], intervals: bool) -> str:
    rows = [_csv_row(table, row, intervals) for table in tables for row in table.rows]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    columns.sort(key=lambda column: column[0])
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(as_text(header) for _, header in columns)
    writer.writerows([row.get(column) for column in columns] for row in rows)
    return out.getvalue()


def written(tables: Sequence[Table], format: str, intervals: bool) -> str:
    """The tables as `markdown`, `latex` or `csv`."""
    if format == "csv":
        return _as_csv(tables, intervals)
    write = as_latex if format == "latex" else as_markdown
    return "\n".join(write(as_report_table(table, intervals)) for table in tables)
