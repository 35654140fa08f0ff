"""Scores over the values of a label, such as a checkpoint's step."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from markscheme.analysis.measures import NO_VALUE
from markscheme.schema.findings import Entry, Pair, Trend, TrendPoint
from markscheme.schema.results import Metric
from markscheme.stats.differences import LEVEL

_USUAL_LABELS = ("step", "steps", "global_step", "checkpoint", "iteration", "epoch")
"""Of several labels with numbers, these come first."""
# "2000", "2,000", "3e-4", "2k" or "1.5B"
_NUMBER = re.compile(r"([-+]?\d{1,18}(?:\.\d{1,18})?(?:e[-+]?\d{1,2})?)([kmbt]?)", re.I)
_TIMES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}


def number_in(value: str) -> float | None:
    """The number that a label's value is, if it is one."""
    found = _NUMBER.fullmatch(re.sub(r"[,_](?=\d{3})", "", value))
    return float(found[1]) * _TIMES[found[2].casefold()] if found else None


def _order(value: str) -> tuple[bool, float, str]:
    """Numbers first, and then words such as "v9" and "v10" as a person sorts them."""
    number = number_in(value)
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), value)
    return number is None, number or 0, padded


def usual_label(entries: Sequence[Entry]) -> str | None:
    """The label that a trend is drawn over where the user names none."""
    numbers: dict[str, set[float]] = {}
    for entry in entries:
        for name, value in entry.score.labels.items():
            if (number := number_in(value)) is not None:
                numbers.setdefault(name, set()).add(number)
    varied = [name for name in numbers if len(numbers[name]) > 1 and name != "seed"]
    usual = [name for name in _USUAL_LABELS if name in varied]
    return max(usual[:1] or varied, key=lambda name: len(numbers[name]), default=None)


def _series(entries: Sequence[Entry], label: str) -> dict[str, list[Entry]]:
    """The entries in groups that are alike, and have no value of the label twice."""
    groups = {"": list(entries)}

    def part_by(describe: Callable[[Entry], str], only_if_needed: bool) -> None:
        for name, group in list(groups.items()):
            values = [entry.score.labels[label] for entry in group]
            is_needed = len(set(values)) < len(values)
            words = {describe(entry) for entry in group}
            # What differs in every run, such as a loss or a commit, parts nothing.
            if len(words) in (1, len(group)) and not (is_needed and len(words) > 1):
                continue
            if only_if_needed and not is_needed:
                continue
            del groups[name]
            for entry in group:
                longer = ", ".join(filter(None, [name, describe(entry)]))
                groups.setdefault(longer, []).append(entry)

    for name in _names(entry.score.settings for entry in entries):
        # A label may stand for an option, as temperature=0.7 does.
        if name not in (label, "revision"):
            part_by(partial(_setting, name), only_if_needed=False)
    part_by(lambda entry: entry.score.edition, only_if_needed=False)
    part_by(lambda entry: entry.score.judge or "", only_if_needed=True)
    for name in _names(entry.score.labels for entry in entries):
        values = [entry.score.labels.get(name, "") for entry in entries]
        if name != label:
            counts = all(number_in(value) is not None for value in values)
            part_by(partial(_label, name), only_if_needed=counts)
    part_by(lambda entry: entry.score.candidate, only_if_needed=True)
    return groups


def _names(mappings: Iterable[Mapping[str, str]]) -> list[str]:
    return sorted({name for mapping in mappings for name in mapping})


def _setting(name: str, entry: Entry) -> str:
    settings = entry.score.settings
    return f"{name}={settings[name]}" if name in settings else ""


def _label(name: str, entry: Entry) -> str:
    labels = entry.score.labels
    return f"{name}={labels[name]}" if name in labels else ""


def _turned_round(pair: Pair) -> Pair:
    gap = pair.difference

    def minus(value: float | None) -> float | None:
        return None if value is None else -value

    turned = Metric(
        minus(gap.value), minus(gap.high), minus(gap.low), gap.n,
        minus(gap.most), minus(gap.least),
    )  # fmt: skip
    return replace(pair, first=pair.second, second=pair.first, difference=turned)


def _fall(points: Sequence[TrendPoint], pairs: Sequence[Pair]) -> Pair | None:
    """The greatest fall: a distinct one if there is any, and in one step if it can."""
    by_entries = {(pair.first, pair.second): pair for pair in pairs}
    falls = []
    for (start, earlier), (end, later) in combinations(enumerate(points), 2):
        pair = by_entries.get((earlier.entry, later.entry))
        if turned := by_entries.get((later.entry, earlier.entry)):
            pair = _turned_round(turned)
        size = (pair.difference.value or 0) if pair else 0
        if pair and size > 0 and pair.p < LEVEL:
            falls.append(((pair.distinct, end == start + 1, size), pair))
    return max(falls, key=lambda fall: fall[0])[1] if falls else None


def trends(
    entries: Sequence[Entry], pairs: Sequence[Pair], metric: str, label: str | None
) -> Iterator[Trend]:
    """A trend for each series of two runs or more that have the label."""
    label = label or usual_label(entries)
    if label is None:
        return
    labelled = [entry for entry in entries if label in entry.score.labels]
    pairs = [pair for pair in pairs if pair.metric == metric]
    for name, group in sorted(_series(labelled, label).items()):
        points = []
        for entry in sorted(group, key=lambda each: _order(each.score.labels[label])):
            score = entry.score
            figure = score.metrics.get(metric, NO_VALUE)
            if figure.n:
                value = score.labels[label]
                points.append(TrendPoint(value, entry.label, figure, score.complete))
        if len({point.value for point in points}) > 1:
            yield Trend(label, name, metric, points, _fall(points, pairs))
