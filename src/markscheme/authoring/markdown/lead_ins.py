"""Giving each sub-question the text and figures that lead into it.

They are printed before its heading, so the outline has them under the one before.
"""

import re
from itertools import pairwise

from markscheme.authoring.markdown.outline import OutlineEntry
from markscheme.authoring.options import ASKS, any_asks, find_options
from markscheme.exams.figures import REFERENCE

# "下の図", "the following table"
_POINTS_DOWN = re.compile(r"[下次左右]の|below|following")
# "Aに当てはまる言葉", "下線部について", "in the diagram"
_NEEDS_FIGURE = re.compile(
    r"[A-ZＡ-Ｚ]\s*に当てはまる|下線部|図|figure|diagram|graph|table", re.I
)
# A line that adds a condition to the question: "条件1 …", "ただし、…", "Note: …"
_RIDER = re.compile(r"\s*(?:条件|※|なお|ただし|また|（注|Note)")


def figure_lines(lines: list[str]) -> list[str]:
    """The lines that show a picture."""
    return [line for line in lines if REFERENCE.search(line)]


def _end_of_question(lines: list[str]) -> int:
    """Where a question ends, and what follows can only lead into the next."""
    options = find_options(lines)
    if options and not any_asks(lines[options.last + 1 :]):
        for index in range(options.last + 1, len(lines)):
            if not lines[index].strip() or REFERENCE.search(lines[index]):
                return index
        return len(lines)
    last_asking = None
    for index, line in enumerate(lines):
        if ASKS.search(line) or _RIDER.match(line):
            last_asking = index
    if last_asking is None or _POINTS_DOWN.search(lines[last_asking]):
        return len(lines)
    end = last_asking + 1
    return end if figure_lines(lines[end:]) else len(lines)


def _lacks_figure(lines: list[str]) -> bool:
    """Whether a question speaks of a figure, and shows none before it ends."""
    if figure_lines(lines[: _end_of_question(lines)]):
        return False
    return bool(_NEEDS_FIGURE.search("".join(lines)))


def _tail_leads_in(earlier: list[str], end: int, later: list[str]) -> bool:
    """Whether the earlier question's lines from `end` on belong to the later one."""
    tail = [line for line in earlier[end:] if line.strip()]
    if not tail:
        return False
    has_words = len(figure_lines(tail)) < len(tail)
    if has_words or find_options(earlier[:end]):
        return True
    return _lacks_figure(later) or not figure_lines(later)


def _figures_to_share(lines: list[str]) -> list[str]:
    """The figures after a question's last request, less the first if it has several."""
    last_asking = 0
    for index, line in enumerate(lines):
        if ASKS.search(line):
            last_asking = index
    figures = figure_lines(lines[last_asking:])
    return figures[1:] or figures


def move_lead_ins(siblings: list[OutlineEntry]) -> None:
    """Moves what stands between two sub-questions to the later one.

    That one may share its figures with the one after.
    """
    inherited_figures: list[str] = []
    for earlier, later in pairwise(siblings):
        end = _end_of_question(earlier.lines)
        lead_in = []
        if _tail_leads_in(earlier.lines, end, later.lines):
            lead_in = earlier.lines[end:]
            earlier.lines = earlier.lines[:end]
            later.flags.append(
                "What stood after the previous sub-question was moved here. "
                "Check that it belongs."
            )
        elif _lacks_figure(later.lines):
            lead_in = _figures_to_share(earlier.lines) or inherited_figures
            if lead_in:
                later.flags.append(
                    "It speaks of a figure, and was given the previous sub-question's."
                )
        later.lines = [*lead_in, "", *later.lines]
        inherited_figures = figure_lines(lead_in)
