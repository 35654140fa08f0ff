"""Lines and tables. Names and replies are always shown as text, never as markup."""

import os
import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from markscheme.report.tables.table import ReportTable

# Any control character but a tab or a line feed, such as the escape in "\x1b[2J".
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WIDTH_IN_A_PIPE = 120
_GAP = 2
"""The spaces between two columns."""
_HEADER_LINES = 2
"""A header may be folded to about so many lines."""
_FOLDED_WORDS = 32
"""A column of words may be folded to this width, before figures have to give way."""


def _console() -> Console:
    console = Console()
    if console.is_terminal:
        return console
    if "COLUMNS" in os.environ:
        return Console(width=min(console.width, _WIDTH_IN_A_PIPE))
    return Console(width=_WIDTH_IN_A_PIPE)


def width() -> int:
    """How many characters a line may have."""
    return _console().width


def text(words: str, style: str = "") -> Text:
    return Text(_CONTROL.sub("?", words), style)


def say(line: str = "", style: str = "") -> None:
    """Prints a line and never breaks it, so that a path in it can be copied."""
    Console(soft_wrap=True).print(text(line, style))


def show(*parts: RenderableType) -> None:
    """Prints each part within the width."""
    console = _console()
    with console.capture() as shown:
        console.print(Group(*parts))
    # Rich pads every cell, which would leave spaces at the ends of lines.
    console.file.write(re.sub(r" +$", "", shown.get(), flags=re.M))


def height(*parts: RenderableType) -> int:
    """How many lines `show` would print."""
    return len(_console().render_lines(Group(*parts), pad=False))


def bullets(sentences: Iterable[str]) -> Table:
    listed = Table.grid(padding=(0, 1))
    listed.add_column(width=1)
    listed.add_column(overflow="fold")
    for sentence in sentences:
        listed.add_row("-", text(sentence))
    return listed


def _column_widths(
    headers: Sequence[str], rows: Sequence[Sequence[str]], left: int
) -> list[int]:
    """The width that each column needs, with its header and its words folded."""
    widths = []
    for index, header in enumerate(headers):
        widest = max((cell_len(row[index]) for row in rows), default=0)
        if index < left:
            widest = min(widest, _FOLDED_WORDS)
        folded = cell_len(header) // _HEADER_LINES + 1
        widths.append(max(widest, folded, *map(cell_len, header.split(" "))))
    return widths


def fits(headers: Sequence[str], rows: Sequence[Sequence[str]], left: int) -> bool:
    """Whether a table can be shown with no figure broken."""
    return sum(_column_widths(headers, rows, left)) + _GAP * len(headers[1:]) <= width()


def grid(headers: Sequence[str], rows: Sequence[Sequence[str]], left: int) -> Table:
    """A table whose first `left` columns hold words, and the rest figures."""
    table = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
    )
    needed = _column_widths(headers, rows, left)
    natural = [
        max(map(cell_len, column)) for column in zip(headers, *rows, strict=True)
    ]
    is_tight = sum(natural) + _GAP * len(headers[1:]) > width()
    keeps_figures_whole = is_tight and fits(headers, rows, left)
    for index, header in enumerate(headers):
        if index < left:
            table.add_column(text(header), overflow="fold")
        else:
            fixed = needed[index] if keeps_figures_whole else None
            table.add_column(
                text(header), justify="right", overflow="fold", width=fixed
            )
    for row in rows:
        table.add_row(*map(text, row))
    return table


def _in_parts(
    headers: Sequence[str], rows: Sequence[Sequence[str]], left: int
) -> list[Table]:
    """The table, or several that share out its figures and each repeat its words."""
    widths = [each + _GAP for each in _column_widths(headers, rows, left)]
    room = width() + _GAP - sum(widths[:left])
    parts: list[list[int]] = [[]]
    for index in range(left, len(headers)):
        is_full = sum(widths[each] for each in [*parts[-1], index]) > room
        if parts[-1] and is_full and room >= max(widths[left:]):
            parts.append([])
        parts[-1].append(index)
    tables = []
    for part in parts:
        kept = [*range(left), *part]
        first, *others = [[row[each] for each in kept] for row in (headers, *rows)]
        tables.append(grid(first, others, left))
    return tables


def table_parts(
    headers: Sequence[str], rows: Sequence[Sequence[str]], left: int, note: str
) -> list[RenderableType]:
    """A table and its note, with an empty line after them."""
    parts: list[RenderableType] = []
    for table in _in_parts(headers, rows, left):
        parts += [table, ""]
    if note:
        parts.insert(-1, text(note, "dim"))
    return parts


def print_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    left: int = 1,
    note: str = "",
) -> None:
    """Prints a table whose first `left` columns hold words, and the rest figures."""
    show(*table_parts(headers, list(rows), left, note))


def titled(table: ReportTable) -> list[RenderableType]:
    """A table under its title, if it has one."""
    parts = table_parts(table.headers, table.rows, table.left, table.note)
    return [text(table.title, "bold"), *parts] if table.title else parts
