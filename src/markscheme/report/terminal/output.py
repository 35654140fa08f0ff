"""Lines and tables. Names and replies are always shown as text, never as markup."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Any control character but a tab or a line feed, such as the escape in "\x1b[2J".
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WIDTH_IN_A_PIPE = 160
"""Wide enough that a table sent to a file seldom has to fold a cell."""


def _text(words: str, style: str = "") -> Text:
    return Text(_CONTROL.sub("?", words), style)


def say(line: str = "", style: str = "") -> None:
    Console(soft_wrap=True).print(_text(line, style))


def print_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    left: int = 1,
    note: str = "",
) -> None:
    """Prints a table whose first `left` columns hold words, and the rest figures."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, header in enumerate(headers):
        grid.add_column(
            _text(header), justify="left" if index < left else "right", overflow="fold"
        )
    for row in rows:
        grid.add_row(*map(_text, row))
    console = Console()
    if not console.is_terminal:
        console = Console(width=_WIDTH_IN_A_PIPE)
    console.print(grid)
    if note:
        say(f"{note}\n", "dim")
    else:
        say()
