"""The four results of a comparison, and how several make one."""

from collections.abc import Iterable
from typing import Literal, get_args

Likeness = Literal["same", "probably_same", "probably_different", "different"]
"""`same` and `different` are sure. The other two are the best reading, in doubt."""

_BEST_FIRST: tuple[Likeness, ...] = get_args(Likeness)


def worst(results: Iterable[Likeness]) -> Likeness:
    """The result where every part must agree."""
    return max(results, key=_BEST_FIRST.index, default="same")


def best(results: Iterable[Likeness]) -> Likeness:
    """The result where any one part may agree."""
    return min(results, key=_BEST_FIRST.index, default="different")


def is_credited(result: Likeness) -> bool:
    return result in ("same", "probably_same")


def doubted(result: Likeness) -> Likeness:
    """The same reading, no longer sure."""
    if is_credited(result):
        return "probably_same"
    return "probably_different"
