"""How much a figure rests on, in words."""

from collections.abc import Iterable

from markscheme.errors import count
from markscheme.schema.findings import Board
from markscheme.schema.results import Cell, RunScore

THIN = 10
"""A cell with fewer items than this is flagged, and no finding rests on it."""


def attempts_marked(figures: RunScore | Cell) -> str:
    """How many of the attempts are marked, as in "48 of 50"."""
    return f"{figures.counts['marked']:,} of {sum(figures.counts.values()):,}"


def shortfall(figures: RunScore | Cell, items: int = 0, most: int = 0) -> str:
    """What a figure rests on if that is not everything, or else nothing.

    The figure is over `items`, where another run's beside it is over the `most`.
    """
    if figures.counts["marked"] < sum(figures.counts.values()):
        return attempts_marked(figures)
    if items < most:
        return f"{items:,} of {count(most, 'item')}"
    return ""


def items_sat(score: RunScore) -> str:
    """The run's share of its exam or subset, as in "200 of the 250 items of mini"."""
    if not score.subset:
        return f"{score.items:,} of {count(score.exam_items, 'item')}"
    items = count(score.items, "item")
    if score.subset_items:
        items = f"{score.items:,} of {count(score.subset_items, 'item')}"
    return f"{items} of subset {score.subset}"


def lacks_items(score: RunScore) -> bool:
    """Whether the run sat only some of its exam or subset."""
    whole = score.subset_items if score.subset else score.exam_items
    return score.items < (whole or 0)


def cells_in(board: Board, subject: str) -> list[Cell]:
    """Every run's cell for one subject."""
    by_subject = [entry.score.by["subject"] for entry in board.entries]
    return [cells[subject] for cells in by_subject if subject in cells]


def most_items(cells: Iterable[Cell], metric: str) -> int:
    """The most items that the metric is over in any of these cells."""
    sizes = [cell.metrics[metric].n for cell in cells if metric in cell.metrics]
    return max(sizes, default=0)
