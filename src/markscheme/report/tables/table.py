"""A table of text, and its forms in Markdown and LaTeX."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

# What Markdown could read as markup, such as the bar in "a|b".
_MARKDOWN_SPECIAL = re.compile(r"([\\`*_\[\]<>|&$~#])")
_LATEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "&": r"\&",
    "%": r"\%",
    "$": r"\$",
    "#": r"\#",
    "_": r"\_",
    "{": r"\{",
    "}": r"\}",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
}


@dataclass(frozen=True, kw_only=True)
class ReportTable:
    """A table whose cells are text already."""

    name: str
    """Ends the name of its file."""
    title: str
    headers: list[str]
    rows: list[list[str]]
    left: int = 1
    """How many columns hold words. The rest hold figures."""
    note: str = ""
    topic: str = ""
    """Which part of the page it belongs in."""

    def without_alike(self, *headers: str) -> "ReportTable":
        """The table less each of these columns of words that is alike in every row."""
        kept = []
        for index, header in enumerate(self.headers):
            if header not in headers or len({row[index] for row in self.rows}) > 1:
                kept.append(index)
        return replace(
            self,
            headers=[self.headers[index] for index in kept],
            rows=[[row[index] for index in kept] for row in self.rows],
            left=sum(index < self.left for index in kept),
        )


def one_line(text: str) -> str:
    return " ".join(text.split())


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\1", one_line(text))


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def as_markdown(table: ReportTable) -> str:
    figure_columns = len(table.headers) - table.left
    lines = [
        f"### {_markdown_text(table.title)}",
        "",
        _markdown_row(map(_markdown_text, table.headers)),
        _markdown_row(["---"] * table.left + ["---:"] * figure_columns),
    ]
    for row in table.rows:
        lines.append(_markdown_row(map(_markdown_text, row)))
    if note := _markdown_text(table.note):
        lines += ["", note]
    return "\n".join(lines) + "\n"


def _latex_text(text: str) -> str:
    return one_line(text).translate(str.maketrans(_LATEX_ESCAPES))


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(map(_latex_text, cells)) + r" \\"


def as_latex(table: ReportTable) -> str:
    caption = _latex_text(f"{table.title}. {table.note}")
    columns = "l" * table.left + "r" * (len(table.headers) - table.left)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        _latex_row(table.headers),
        r"\hline",
        *map(_latex_row, table.rows),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
