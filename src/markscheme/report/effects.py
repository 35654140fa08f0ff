"""What a change of conditions does to each candidate, in sentences."""

from collections.abc import Iterator, Sequence

from markscheme.errors import count, some
from markscheme.marking.methods import METRICS
from markscheme.report.numbers import open_points, points
from markscheme.schema.findings import Contrast, Pair

_CHANGED_CONDITION = {
    "images": "Showing the images",
    "descriptions": "Describing the figures",
    "images-over-descriptions": "Showing the images in place of their descriptions",
    "edition": "Using the corrected edition",
    "shuffle": "Shuffling the options",
    "question": "Showing the question",
}
_MOST_WITH_INTERVALS = 3
"""A sentence on more candidates than this leaves their intervals to the tables."""


def change_in_words(contrast: Contrast) -> str:
    """What differs between the two runs, as the subject of a sentence."""
    change = _CHANGED_CONDITION.get(contrast.kind)
    return change or "Asking {} instead of {}".format(*contrast.conditions)


def verdict_in_words(tested: Pair | Contrast) -> str:
    verdict = "differ" if tested.distinct else "cannot tell apart"
    return f"{verdict} (in doubt)" if tested.in_doubt else verdict


def by_change(contrasts: Sequence[Contrast]) -> dict[str, list[Contrast]]:
    """The contrasts, grouped by what was changed."""
    groups: dict[str, list[Contrast]] = {}
    for contrast in contrasts:
        groups.setdefault(change_in_words(contrast), []).append(contrast)
    return groups


def _sizes(contrasts: Sequence[Contrast], items: int) -> str:
    """As in "of A by +9.1 points, and of B by +4.5"."""
    clauses: list[str] = []
    for contrast in contrasts:
        size = points(contrast.difference)
        if len(contrasts) > _MOST_WITH_INTERVALS:
            size = size.partition(" ")[0]
        clause = f"of {contrast.first} by {size}{'' if clauses else ' points'}"
        if contrast.difference.n < items:
            clause += f" on {count(contrast.difference.n, 'item')}"
        clauses.append(clause)
    *others, last = clauses
    return ", ".join([*others, f"and {last}"]) if others else last


def _doubts(contrasts: Sequence[Contrast]) -> str:
    if len(contrasts) == 1:
        reach = open_points(contrasts[0].difference)
        return f" Doubtful marks could put that anywhere from {reach}." if reach else ""
    names = [contrast.first for contrast in contrasts if contrast.in_doubt]
    return f" Doubtful marks could change that for {some(names)}." if names else ""


def _could_be_chance(contrasts: Sequence[Contrast]) -> str:
    # An interval is not adjusted for the number of pairs, as the verdict is.
    gaps = [contrast.difference for contrast in contrasts]
    if any((gap.low or 0) > 0 or (gap.high or 0) < 0 for gap in gaps):
        return ", which by the adjusted paired test could be chance"
    return ", which could be chance"


def effect_findings(contrasts: Sequence[Contrast], items: int) -> Iterator[str]:
    """For each change, a sentence on the clear effects and one on all the others.

    An effect that rests on fewer than the board's `items` says on how many.
    """
    for change, group in by_change(contrasts).items():
        opening = f"{change} changes the {METRICS[group[0].metric].noun}"
        if clear := [contrast for contrast in group if contrast.distinct]:
            yield f"{opening} {_sizes(clear, items)}.{_doubts(clear)}"
        if unclear := [contrast for contrast in group if not contrast.distinct]:
            verdict = _could_be_chance(unclear)
            yield f"{opening} {_sizes(unclear, items)}{verdict}.{_doubts(unclear)}"
