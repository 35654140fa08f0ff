"""Agreement between the columns of a table of ratings."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from markscheme.analysis.dimensions import agreement_of, dimension
from markscheme.errors import InputError, count
from markscheme.files.table import YES_OR_NO, Row, column_name, read_table
from markscheme.marking.methods.base import clear_median
from markscheme.notation.plain import fold_width
from markscheme.schema.trust import Agreement, Corrected, Pairing, Statistic
from markscheme.stats.agreement import alpha
from markscheme.stats.arrays import Floats, Ints
from markscheme.stats.corrected import FEWEST, corrected_mean

_TOTAL = re.compile(
    r"(?:grand )?(?:totals?|sum|mean|average|gesamt|summe|合計|平均|計):?", re.I
)
_BLANK = {"", "-", "—", "na", "n/a", "#n/a", "nan", "null", "none"}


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


def _number(row: Row, column: str, decimal_commas: bool) -> float:
    text = fold_width(row[column_name(column)]).strip().casefold().replace("−", "-")
    if text in _BLANK or text in YES_OR_NO:
        return YES_OR_NO.get(text, math.nan)
    if not (
        found := re.fullmatch(
            r"([-+]?(?:\d{1,30}[.,]?\d*|[.,]\d+)(?:e(?:-\d{1,3}|\+?\d{1,2}))?) ?(%?)",
            text,
        )
    ):
        raise InputError(
            f"{row.place}, column '{column}': '{text[:40]}' is not a number. Correct it, or leave it blank."
        )
    if not decimal_commas and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", found[1]):
        raise InputError(
            f"{row.place}, column '{column}': '{text}' can be read in two ways. Write 1000 or 1.0."
        )
    return float(found[1].replace(",", ".")) / (100 if found[2] else 1)


def _codes(rows: Sequence[Row], column: str | None) -> Ints:
    """A row with no label stands alone."""
    seen: dict[object, int] = {}
    labels = [
        (column and row[column_name(column)].strip().casefold()) or index
        for index, row in enumerate(rows)
    ]
    return np.array(
        [seen.setdefault(label, len(seen)) for label in labels], dtype=np.intp
    )


def _corrected(given: RatingsOptions, people: Floats, judge: Floats) -> list[Corrected]:
    rated = people[~np.isnan(people)]
    yes_or_no = set(rated) <= {0, 1}
    found = corrected_mean(
        judge, people, 1 if yes_or_no else float(np.ptp(rated)) or 1, yes_or_no
    )
    if found is None:
        raise InputError(
            f"{given.path}: --random-sample needs {FEWEST} rows that people rated. Rate more."
        )
    ends = [found.value, found.value - found.reach, found.value + found.reach]
    value, low, high = np.clip(ends, 0, 1).tolist() if yes_or_no else ends
    return [
        Corrected(
            given.path.name,
            "mean",
            float(judge.mean()),
            value,
            low,
            high,
            len(rated),
            found.more,
        )
    ]


def table_agreement(given: RatingsOptions) -> Agreement:
    if not given.human or not given.judges:
        raise InputError(
            "With --table, name its columns, such as --human rater_1,rater_2 --judge score."
        )
    numeric = [*given.human, *given.judges]
    if len(set(map(column_name, numeric))) < len(numeric):
        raise InputError(
            "A column is named twice among --human and --judge. Name each once."
        )
    table = read_table(
        given.path,
        list(map(column_name, filter(None, [*numeric, given.by, given.cluster]))),
    )
    totals = [
        row
        for row in table.rows[-3:]
        if _TOTAL.fullmatch(next(iter(row.cells.values())).strip())
    ]
    rows = [row for row in table.rows if row not in totals]
    cells = np.array(
        [
            [_number(row, column, table.delimiter == ";") for column in numeric]
            for row in rows
        ],
        np.float64,
    ).reshape(-1, len(numeric))
    filled = (
        np.isnan(cells)
        & (np.arange(len(numeric)) >= len(given.human))
        & (given.blank_as is not None)
    )
    cells[filled] = given.blank_as
    blanks, warnings = (
        int(np.isnan(cells).sum()),
        [f"{row.place} is a row of totals, and is left out." for row in totals],
    )
    ratings, clusters, groups = (
        cells[:, : len(given.human)],
        _codes(rows, given.cluster),
        _codes(rows, given.by),
    )
    raters = (~np.isnan(ratings)).sum(1)
    people = np.nansum(ratings, axis=1) / np.where(raters, raters, np.nan)
    people = people.round(12) if len(given.human) > 1 else people
    ceiling = alpha(ratings, clusters)
    pairs: list[Pairing] = []
    left_out = 0
    for name, judge in zip(given.judges, cells[:, len(given.human) :].T, strict=True):
        both, judged = ~np.isnan(people + judge), ~np.isnan(judge)
        left_out = left_out if pairs else int((~both).sum())
        marks = people[both], judge[both]
        labels = marks
        if (
            len(given.human) > 1
            and both.any()
            and not (np.nan_to_num(ratings) % 1).any()
        ):
            medians = [
                clear_median([int(rating) for rating in row if rating == rating])
                for row in ratings[both]
            ]
            labels = np.array(medians, dtype=np.float64), judge[both]
        over_runs = []
        if given.by:
            codes = np.unique(groups[both], return_inverse=True)[1]
            one, other = (
                (np.bincount(codes, side) / np.bincount(codes)).round(12)
                for side in marks
            )
            no_alpha = Statistic(why="it is given for rows")
            over_runs.append(
                dimension(
                    name="all",
                    unit=given.by,
                    marks=(one, other),
                    clusters=np.arange(len(one)),
                    alpha=no_alpha,
                )
            )
        if (
            both.any()
            and not 0.4
            < (np.abs(marks[0]).max() or 1) / (np.abs(marks[1]).max() or 1)
            < 2.5
        ):
            warnings.append(
                f"'{name}' seems to be on another scale than the people's, so its mean error says little."
            )
        by_row = dimension(
            name="rating",
            unit="row",
            marks=marks,
            clusters=clusters[both],
            labels=labels,
            alpha=ceiling,
        )
        corrected = (
            _corrected(given, people[judged], judge[judged])
            if given.random_sample
            else []
        )
        pairs.append(
            Pairing(
                None, [], ", ".join(given.human), name, [by_row], over_runs, corrected
            )
        )
    if blanks:
        warnings.append(
            f"Left out {count(blanks, 'blank cell')}, and {count(left_out, 'row')} with nothing to compare."
        )
    if filled.any():
        warnings.append(
            f"Took {count(int(filled.sum()), 'blank cell')} of the judge's as {given.blank_as:g}."
        )
    return agreement_of(pairs, warnings, blanks, left_out)
