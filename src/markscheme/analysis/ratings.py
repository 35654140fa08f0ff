"""Agreement between the columns of a table of ratings."""

import math
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from markscheme.analysis.dimensions import Sides, agreement_of, dimension
from markscheme.analysis.measures import codes
from markscheme.errors import InputError, count
from markscheme.files.table import YES_OR_NO, Row, column_name, read_table
from markscheme.marking.methods.base import clear_median
from markscheme.notation.plain import fold_width
from markscheme.schema.trust import Agreement, Corrected, Dimension, Pairing, Statistic
from markscheme.stats.agreement import alpha
from markscheme.stats.arrays import Floats, Ints
from markscheme.stats.corrected import FEWEST, corrected_mean

# The first cell of a row that sums the others up, as in "Grand total:".
_TOTAL = re.compile(
    r"(?:grand )?(?:totals?|sum|mean|average|gesamt|summe|合計|平均|計):?", re.I
)
_ROWS_AT_FOOT = 3
"""A row of totals is looked for only among this many at the end."""
_BLANK = {"", "-", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
# As in "4", "-0,5", "5.6e-05" or "80 %".
_NUMBER = re.compile(
    r"(?P<digits>[-+]?(?:\d{1,30}[.,]?\d*|[.,]\d+)(?:e(?:-\d{1,3}|\+?\d{1,2}))?)"
    r" ?(?P<percent>%?)"
)
# As in "1,000", which is a thousand or one.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_DECIMALS = 12
"""Means are rounded to this, so that equal ones tie whatever the order of adding."""
_SCALE_RATIO = 2.5
"""Two columns are on different scales if one reaches this many times as far."""


@dataclass(frozen=True, kw_only=True)
class RatingsOptions:
    """A table, and what its columns are."""

    path: Path
    human: Sequence[str]
    judges: Sequence[str]
    blank_as: float | None
    by: str | None
    cluster: str | None
    random_sample: bool


@dataclass(frozen=True, kw_only=True)
class _Ratings:
    """A table as arrays, with a row for each thing rated and NaN for a blank."""

    by_people: Floats
    """A column for each person."""
    by_judges: Floats
    """A column for each judge."""
    clusters: Ints
    """Rows with the same number are not independent."""
    groups: Ints
    """Rows with the same number have the same value in the column of --by."""
    totals: list[Row]
    """The rows of totals, which are left out."""
    filled: int
    """How many of the judges' blanks were taken as --blank-as."""

    @property
    def blanks(self) -> int:
        return int(np.isnan(self.by_people).sum() + np.isnan(self.by_judges).sum())

    def people_mean(self) -> Floats:
        """For each row, the mean of the people who rated it."""
        raters = (~np.isnan(self.by_people)).sum(axis=1)
        total = np.nansum(self.by_people, axis=1)
        mean: Floats = total / np.where(raters, raters, np.nan)
        has_several_people = self.by_people.shape[1] > 1
        return mean.round(_DECIMALS) if has_several_people else mean


def _number(row: Row, column: str, decimal_commas: bool) -> float:
    """The number in a cell, or NaN for a blank."""
    text = fold_width(row[column_name(column)]).strip().casefold().replace("−", "-")
    if text in YES_OR_NO:
        return YES_OR_NO[text]
    if text in _BLANK:
        return math.nan
    place = f"{row.place}, column '{column}'"
    found = _NUMBER.fullmatch(text)
    if not found:
        raise InputError(
            f"{place}: '{text[:40]}' is not a number. Correct it, or leave it blank."
        )
    if not decimal_commas and _AMBIGUOUS.fullmatch(found["digits"]):
        raise InputError(
            f"{place}: '{text}' can be read in two ways. Write 1000 or 1.0."
        )
    value = float(found["digits"].replace(",", "."))
    return value / 100 if found["percent"] else value


def _label_codes(rows: Sequence[Row], column: str | None) -> Ints:
    """A number for each row's label in the column. A row with none stands alone."""
    labels: list[Hashable] = []
    for index, row in enumerate(rows):
        label = row[column_name(column)].strip().casefold() if column else ""
        labels.append(label or index)
    return codes(labels)


def _is_total(row: Row) -> bool:
    first_cell, *_ = row.cells.values()
    return bool(_TOTAL.fullmatch(first_cell.strip()))


def _check_columns(given: RatingsOptions) -> None:
    if not given.human or not given.judges:
        raise InputError(
            "With --table, name its columns, "
            "such as --human rater_1,rater_2 --judge score."
        )
    columns = [*given.human, *given.judges]
    if len(set(map(column_name, columns))) < len(columns):
        raise InputError(
            "A column is named twice among --human and --judge. Name each once."
        )


def _read_ratings(given: RatingsOptions) -> _Ratings:
    numeric = [*given.human, *given.judges]
    named = [*numeric, given.by, given.cluster]
    table = read_table(given.path, [column_name(name) for name in named if name])
    totals = [row for row in table.rows[-_ROWS_AT_FOOT:] if _is_total(row)]
    rows = [row for row in table.rows if row not in totals]

    # Spreadsheets put semicolons between cells where the comma is the decimal sign.
    decimal_commas = table.delimiter == ";"
    cells = np.empty((len(rows), len(numeric)))
    for index, row in enumerate(rows):
        cells[index] = [_number(row, column, decimal_commas) for column in numeric]
    by_judges = cells[:, len(given.human) :]
    filled = 0
    if given.blank_as is not None:
        is_blank = np.isnan(by_judges)
        by_judges[is_blank] = given.blank_as
        filled = int(is_blank.sum())
    return _Ratings(
        by_people=cells[:, : len(given.human)],
        by_judges=by_judges,
        clusters=_label_codes(rows, given.cluster),
        groups=_label_codes(rows, given.by),
        totals=totals,
        filled=filled,
    )


def _medians(by_people: Floats) -> Floats:
    """For each row of whole numbers, their median, or NaN where the votes are tied."""
    medians = []
    for row in by_people:
        medians.append(clear_median([int(rating) for rating in row[~np.isnan(row)]]))
    return np.array(medians, dtype=np.float64)


def _row_by_row(ratings: _Ratings, judge: Floats, ceiling: Statistic) -> Dimension:
    """The judge's agreement with the people, over the rows that both rated."""
    people = ratings.people_mean()
    both = ~np.isnan(people + judge)
    # Kappa needs categories. Several people's mean is none, but their median is one.
    people_labels = people[both]
    has_several_people = ratings.by_people.shape[1] > 1
    has_fractions = (np.nan_to_num(ratings.by_people) % 1).any()
    if has_several_people and not has_fractions:
        people_labels = _medians(ratings.by_people[both])
    return dimension(
        name="rating",
        unit="row",
        marks=(people[both], judge[both]),
        clusters=ratings.clusters[both],
        labels=(people_labels, judge[both]),
        alpha=ceiling,
    )


def _group_by_group(marks: Sides, groups: Ints, column: str) -> Dimension:
    """The agreement between the two sides' means, with one point for each group."""
    _, group_of_row = np.unique(groups, return_inverse=True)
    sizes = np.bincount(group_of_row)

    def means(side: Floats) -> Floats:
        return (np.bincount(group_of_row, side) / sizes).round(_DECIMALS)

    people, judge = marks
    return dimension(
        name="all",
        unit=column,
        marks=(means(people), means(judge)),
        clusters=np.arange(len(sizes)),
        alpha=Statistic(why="it is given for rows"),
    )


def _corrected(path: Path, people: Floats, judge: Floats) -> Corrected:
    """The mean that people would have given all the rows that the judge rated."""
    judged = ~np.isnan(judge)
    people = people[judged]
    judge = judge[judged]
    rated = people[~np.isnan(people)]
    yes_or_no = set(rated) <= {0, 1}
    span = 1.0
    if not yes_or_no:
        span = float(np.ptp(rated)) or 1.0
    estimate = corrected_mean(judge, people, span, yes_or_no)
    if estimate is None:
        raise InputError(
            f"{path}: --random-sample needs {FEWEST} rows that people rated. Rate more."
        )
    value = estimate.value
    low = value - estimate.reach
    high = value + estimate.reach
    if yes_or_no:
        value, low, high = np.clip([value, low, high], 0, 1).tolist()
    return Corrected(
        run=path.name,
        metric="mean",
        judged=float(judge.mean()),
        value=value,
        low=low,
        high=high,
        n=len(rated),
        more=estimate.more,
    )


def _scales_differ(people: Floats, judge: Floats) -> bool:
    if not len(people):
        return False
    ratio = (np.abs(people).max() or 1) / (np.abs(judge).max() or 1)
    return not 1 / _SCALE_RATIO < ratio < _SCALE_RATIO


def table_agreement(given: RatingsOptions) -> Agreement:
    """The agreement of each judge's column with the mean of the people's columns."""
    _check_columns(given)
    ratings = _read_ratings(given)
    people = ratings.people_mean()
    ceiling = alpha(ratings.by_people, ratings.clusters)
    warnings = []
    for row in ratings.totals:
        warnings.append(f"{row.place} is a row of totals, and is left out.")

    pairs = []
    for name, judge in zip(given.judges, ratings.by_judges.T, strict=True):
        both = ~np.isnan(people + judge)
        marks = (people[both], judge[both])
        pair = Pairing(
            exam=None,
            runs=[],
            human=", ".join(given.human),
            judge=name,
            dimensions=[_row_by_row(ratings, judge, ceiling)],
            over_runs=[],
            corrected=[],
        )
        if given.by:
            groups = ratings.groups[both]
            pair.over_runs.append(_group_by_group(marks, groups, given.by))
        if given.random_sample:
            pair.corrected.append(_corrected(given.path, people, judge))
        pairs.append(pair)
        if _scales_differ(*marks):
            warnings.append(
                f"'{name}' seems to be on another scale than the people's, "
                "so its mean error says little."
            )

    # The first judge's figures head the result, so its rows are the ones counted.
    left_out = len(people) - pairs[0].dimensions[0].n
    if ratings.blanks:
        warnings.append(
            f"Left out {count(ratings.blanks, 'blank cell')}, "
            f"and {count(left_out, 'row')} with nothing to compare."
        )
    if ratings.filled:
        filled = count(ratings.filled, "blank cell")
        warnings.append(f"Took {filled} of the judge's as {given.blank_as:g}.")
    return agreement_of(pairs, warnings, ratings.blanks, left_out)
