"""One mark from several markers' marks."""

from collections import Counter
from collections.abc import Sequence

from markscheme.schema.marks import Mark


def verdict_of(mark: Mark) -> object:
    """What two marks must share to agree."""
    return mark.correct, mark.type_id, mark.points, mark.scales


def differ(marks: Sequence[Mark]) -> bool:
    """A mark that names no answer type does not differ, on that account, from one that does."""
    return (
        len({(m.correct, m.points, m.scales) for m in marks}) > 1
        or len({m.type_id for m in marks} - {None}) > 1
    )


def middle(values: Sequence[int]) -> int | None:
    """The median, or None where the two in the middle differ."""
    ordered = sorted(values)
    lower, upper = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    return lower if lower == upper else None


def vote(marks: Sequence[Mark]) -> Mark | None:
    """The majority on each yes or no, and the median on each scale. A tie is not broken: it gives None."""
    if len(marks) < 2:
        return marks[0] if marks else None
    reason, by = (
        f"The vote of {len(marks)} markers.",
        ", ".join(mark.by for mark in marks if mark.by) or None,
    )
    if marks[0].points is None:
        if (correct := middle([bool(mark.correct) for mark in marks])) is None:
            return None
        types = Counter(
            mark.type_id
            for mark in marks
            if mark.correct == correct and mark.type_id is not None
        ).most_common(2)
        clear = len(types) == 1 or (len(types) == 2 and types[0][1] > types[1][1])
        return Mark(
            correct=bool(correct),
            type_id=types[0][0] if clear else None,
            reason=reason,
            by=by,
        )
    columns = zip(
        *((*(mark.points or ()), *(mark.scales or ())) for mark in marks), strict=True
    )
    middles = list(map(middle, columns))
    if None in middles:
        return None
    *points, spelling, readability, logic = (value or 0 for value in middles)
    return Mark(
        points=tuple(points),
        scales=(spelling, readability, logic),
        reason=reason,
        by=by,
    )
