"""A marking as arrays: each metric's value for each item, and the cells that the items fall into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from markscheme.analysis.attempts import Marking
from markscheme.marking.formulas import drawing_scores
from markscheme.schema.exam import Drawing, Item, Short, Written
from markscheme.schema.marks import SCALES, Mark
from markscheme.stats.arrays import Floats, Ints
from markscheme.stats.intervals import Cells

DRAWING = ("strict", "relaxed", "semantic", *SCALES)
QUESTION = ("accuracy", "exact_match", "char_f1")
NAN = float("nan")


def _tags(item: Item) -> Iterator[tuple[str, str | None]]:
    yield from (
        ("subject", item.subject),
        ("difficulty", item.difficulty),
        ("image_type", item.image_type),
    )
    yield "format", item.format
    for depth in range(1, len(item.taxonomy) + 1):
        yield f"taxonomy_{depth}", "/".join(item.taxonomy[:depth])


def _codes(labels: Sequence[object]) -> Ints:
    seen: dict[object, int] = {}
    return np.array(
        [seen.setdefault(label, len(seen)) for label in labels], dtype=np.intp
    )


def cluster_codes(items: Sequence[Item]) -> Ints:
    return _codes([(item.group,) if item.group else item.id for item in items])


class Layout:
    """Cell 0 is the whole run."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        members = [(index, ("", "")) for index in range(len(items))]
        members += [
            (index, (by, value))
            for index, item in enumerate(items)
            for by, value in _tags(item)
            if value
        ]
        self.names = list(dict.fromkeys(name for _, name in members))
        indexes = np.array([index for index, _ in members], dtype=np.intp)
        self.cells = Cells(
            indexes, _codes([name for _, name in members]), cluster_codes(items)
        )
        self.subjects = _codes([item.subject for item in items])
        rates = [
            item.student_correct_rate if item.format != "drawing" else None
            for item in items
        ]
        self.student_rates = np.array([NAN if rate is None else rate for rate in rates])


@dataclass(frozen=True)
class Measure:
    """By item, on a scale of 0 to 1, with NaN where the metric does not apply."""

    mean: Floats
    """Over the attempts that have a value, or NaN where none has."""
    least: Floats
    most: Floats


def _applies(item: Item) -> list[bool]:
    scheme = item.scheme
    drawn = isinstance(scheme, Drawing)
    has_text = isinstance(scheme, Short) or (
        isinstance(scheme, Written) and bool(scheme.model_answer)
    )
    return [drawn] * len(DRAWING) + [
        not drawn,
        not drawn and item.has_key and not isinstance(scheme, Written),
        has_text,
    ]


def values_of(item: Item, mark: Mark | None) -> dict[str, float]:
    """What one mark is worth, by metric, each on its own scale."""
    if mark is None or mark.error:
        return {}
    if isinstance(item.scheme, Drawing) and mark.points is not None and mark.scales:
        semantic, strict, relaxed = drawing_scores(
            item.scheme.points, mark.points, mark.scales
        )
        return dict(
            zip(DRAWING, (strict, relaxed, semantic, *mark.scales), strict=True)
        )
    return {} if mark.correct is None else {"accuracy": float(mark.correct)}


def mean_values(item: Item, marks: Sequence[Mark]) -> dict[str, float]:
    each = [values_of(item, mark) for mark in marks]
    return {
        name: round(sum(values[name] for values in each) / len(each), 12)
        for name in (each[0] if each else ())
    }


def baselines(marking: Marking) -> dict[str, Measure]:
    """Each baseline's mean score, under its marker's name. An attempt with no drawing to show scores 0."""
    _, owner = items_of(marking)
    found = {}
    for name in marking.run_marks.baselines:
        marks = marking.run_marks.marks[name]
        scores = [
            0
            if s.key_mark and s.item.format == "drawing"
            else marks[s.key].score
            if s.key in marks
            else None
            for s in marking.attempts
        ]
        given = np.array(scores, dtype=np.float64)
        known = np.bincount(owner, ~np.isnan(given))
        mean = np.bincount(owner, np.nan_to_num(given)) / np.where(
            known > 0, known, NAN
        )
        found[name] = Measure(mean, mean, mean)
    return found


def items_of(marking: Marking) -> tuple[list[Item], Ints]:
    """The run's items, and the index among them of each attempt's."""
    items = {attempt.item.id: attempt.item for attempt in marking.attempts}
    return list(items.values()), _codes(
        [attempt.item.id for attempt in marking.attempts]
    )


def measures(marking: Marking) -> dict[str, Measure]:
    items, owner = items_of(marking)
    rows: list[tuple[float | None, ...]] = []
    for attempt, mark in zip(marking.attempts, marking.marks, strict=True):
        scheme, answer = attempt.item.scheme, attempt.answer
        if (
            isinstance(scheme, Drawing)
            and mark
            and mark.points is not None
            and mark.scales
        ):
            semantic, strict, relaxed = drawing_scores(
                scheme.points, mark.points, mark.scales
            )
            rows.append(
                (
                    strict,
                    relaxed,
                    semantic,
                    *(scale / 2 for scale in mark.scales),
                    None,
                    None,
                    None,
                )
            )
        else:
            rows.append(
                (
                    *[None] * len(DRAWING),
                    mark.correct if mark else None,
                    answer.exact,
                    answer.char_f1,
                )
            )
    table = np.array(rows, dtype=np.float64)
    applies = np.array([_applies(item) for item in items])
    tries = np.bincount(owner)
    result = {}
    for column, name in enumerate((*DRAWING, *QUESTION)):
        if applies[:, 0 if name in DRAWING else len(DRAWING)].any():
            known = np.bincount(owner, ~np.isnan(table[:, column]))
            earned = np.where(
                applies[:, column],
                np.bincount(owner, np.nan_to_num(table[:, column])),
                NAN,
            )
            mean = earned / np.where(known > 0, known, NAN)
            result[name] = Measure(
                mean, earned / tries, (earned + tries - known) / tries
            )
    return result
