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


_Groups = dict[str, list[Entry]]
"""Entries by the words that set their group apart."""


def _parted(
    groups: _Groups, label: str, describe: Callable[[Entry], str], always: bool
) -> _Groups:
    """The groups, each parted by a trait if it has some value of the label twice.

    With `always`, any other is too, unless the trait differs in every run, as a loss
    or a commit does.
    """
    parted: _Groups = {}
    for name, group in groups.items():
        traits = {describe(entry) for entry in group}
        has_a_value_twice = len({e.score.labels[label] for e in group}) < len(group)
        is_shared_by_some = len(traits) < len(group)
        parts = len(traits) > 1 and (
            has_a_value_twice or (always and is_shared_by_some)
        )
        for entry in group:
            words = [name, describe(entry)] if parts else [name]
            parted.setdefault(", ".join(filter(None, words)), []).append(entry)
    return parted


def _series(entries: Sequence[Entry], label: str) -> _Groups:
    """The entries in groups that are alike but for the label."""
    traits: list[tuple[Callable[[Entry], str], bool]] = []
    for name in _names(entry.score.settings for entry in entries):
        # A label may stand for an option, as temperature=0.7 does.
        if name not in (label, "revision"):
            traits.append((partial(_setting, name), True))
    traits.append((lambda entry: entry.score.edition, True))
    traits.append((lambda entry: entry.score.judge or "", False))
    for name in _names(entry.score.labels for entry in entries):
        values = [entry.score.labels.get(name, "") for entry in entries]
        # A number, such as an epoch, may only move along with the label.
        has_words = any(number_in(value) is None for value in values)
        if name != label:
            traits.append((partial(_label, name), has_words))
    traits.append((lambda entry: entry.score.candidate, False))
    groups = {"": list(entries)}
    for describe, always in traits:
        groups = _parted(groups, label, describe, always)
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
