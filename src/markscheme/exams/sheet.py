"""A user's exam as a sheet, with one row for each question."""

import re
from collections.abc import Container
from pathlib import Path
from typing import Any

from markscheme.errors import InputError, log, suggest
from markscheme.exams.fields import parse_percent
from markscheme.exams.marks_columns import MARKS_COLUMNS, marks_columns, marks_fields
from markscheme.files.table import Row, Table
from markscheme.notation.plain import fold_width

_REQUIRED = ("id", "question", "answer")
_TAGS = ("subject", "group", "difficulty", "image_type", "paper", "part")
_COPIED = (
    *_REQUIRED, *_TAGS, "taxonomy", "language", "format", "kind", "tolerance",
    "keep_form", "match_case", "conditions", "model_answer", "percent_correct",
)  # fmt: skip
"""Columns that are fields of `exam.yaml` as they stand."""
_PARAMETERS = {"irt_a": "a", "irt_b": "b", "irt_c": "c"}
PLAIN_COLUMNS = (
    *_COPIED[len(_REQUIRED) :], "accept", "marks", *MARKS_COLUMNS, *_PARAMETERS,
)  # fmt: skip
"""The columns that say something of an item beside its question and its key."""
_SERIES = ("abcdefghijklmnopqrstuvwxyz", "アイウエオカキクケコ", "123456789")
"""What the columns of options may be called."""
_USUAL_OPTIONS = 5
"""A column named by one of a series' first five signs was surely meant as an option."""
_ALIASES = {
    "question_id": "id", "item_id": "id", "問題番号": "id",
    "問題": "question", "問題文": "question",
    "correct_answer": "answer", "key": "answer", "正答": "answer", "正解": "answer",
    "images": "image", "画像": "image",
    "教科": "subject", "正答率": "percent_correct",
}  # fmt: skip

# The option_ of "option_a", but not of "options"
_OPTION_PREFIX = re.compile(r"^(?:option|choice|選択肢)(?!s$)_?(?=.$)")
# The percent of "percentcorrect" or "percenta"
_RUN_ON_PERCENT = re.compile(r"^percent(?=correct$|.$)")
# "2,5 cm": the whole part, the mark, the digits after it, and the unit
_MARKED_NUMBER = re.compile(r"([-+]?\d+)([.,])(\d+)( ?[^\d,]*)")


class SheetRows:
    """Turns a table's rows into the fields of items."""

    def __init__(self, path: Path, table: Table) -> None:
        self._marks_columns = marks_columns(path, table)
        self._decimal_commas = _has_decimal_commas(table)
        self.marks_column = self._marks_columns["marks"]

    def item(self, row: Row, labels: list[str]) -> dict[str, Any]:
        """One row's fields. `labels` are the columns that hold its options."""
        item = _item(row, labels, self._decimal_commas)
        return item | marks_fields(row, self._marks_columns)


def sheet_items(path: Path, table: Table) -> list[dict[str, Any]]:
    """The rows of a sheet in our own layout, as items of `exam.yaml`."""
    labels = option_columns(table.headers)
    rows = SheetRows(path, table)
    _report_unused_columns(path, table, labels, rows.marks_column)
    refuse_fractions(path, table)
    items = [rows.item(row, labels) for row in table.rows]
    unify_spellings(items)
    return items


# Columns


def standard_name(name: str) -> str:
    """The standard name of a column that has another."""
    name = _OPTION_PREFIX.sub("", name)
    return _ALIASES.get(name) or _RUN_ON_PERCENT.sub("percent_", name)


def option_columns(headers: Container[str]) -> list[str]:
    """The columns of options: a, b, c and so on, as far as the first that is absent."""
    for series in _SERIES:
        labels = []
        for label in series:
            if label not in headers:
                break
            labels.append(label)
        if labels:
            return labels
    return []


def _percent_columns(table: Table) -> list[str]:
    return [name for name in table.headers if name.startswith("percent_")]


def _report_unused_columns(
    path: Path, table: Table, labels: list[str], marks: str
) -> None:
    """Warns of each unknown column, and refuses an option that follows a gap."""
    known = [*_COPIED, "image", "accept", *labels, marks, *MARKS_COLUMNS, *_PARAMETERS]
    for name in (*labels, "blank", "other"):
        known.append(f"percent_{name}")
    # With a and b there and c absent, d was meant as an option too.
    reach = max(len(labels) + 2, _USUAL_OPTIONS)
    likely_options: set[str] = set()
    for series in _SERIES:
        likely_options.update(series[:reach])
    for name, typed in table.headers.items():
        if name in known:
            continue
        if name in likely_options:
            raise InputError(
                f"{path}: the option column '{typed}' has none just before it. "
                "Use A, B, C and so on."
            )
        log.warning(f"{path}: the column '{typed}' is not used.{suggest(name, known)}")


# Numbers


def _has_digit(cell: str) -> bool:
    return re.search(r"\d", cell) is not None


def refuse_fractions(path: Path, table: Table) -> None:
    """Refuses students' shares that are all 1 or less: 0.44 could be 44% or 0.44%."""
    of_options = [name for name in _percent_columns(table) if name != "percent_correct"]
    for columns in (["percent_correct"], of_options):
        cells = []
        places = []
        for row in table.rows:
            for name in columns:
                if _has_digit(row[name]):
                    cells.append(row[name])
                    places.append(row.place)
        try:
            percents = [parse_percent(cell) or 0 for cell in cells]
        except ValueError:
            # The item with that cell reports it.
            return
        has_sign = any("%" in cell or "％" in cell for cell in cells)
        if 0 < max(percents, default=0) <= 1 and not has_sign:
            raise InputError(
                f"{places[0]}: every value under {table.headers[columns[0]]} is 1 or "
                f"less, such as '{cells[0]}', so they look like fractions. "
                "Write percentages (44.3), or add the % sign."
            )


def _has_decimal_commas(table: Table) -> bool:
    """Whether the sheet writes 44,3 for 44.3, to judge by its shares and separator."""
    columns = _percent_columns(table)
    characters: set[str] = set()
    for row in table.rows:
        for name in columns:
            characters.update(row[name])
    if "," in characters:
        return True
    # Spreadsheets part cells by semicolons where the comma is the decimal mark.
    return table.delimiter == ";" and "." not in characters


def _answer(row: Row, decimal_commas: bool) -> str:
    """The key of a row with no options, with a decimal comma turned into a point."""
    answer = row["answer"].strip()
    if row["kind"].strip() not in ("", "number"):
        return answer
    if row["format"].strip() not in ("", "short"):
        return answer
    match = _MARKED_NUMBER.fullmatch(fold_width(answer))
    if match is None:
        return answer
    whole, mark, part, unit = match.groups()
    # 1,250 or 1.250, but not 0,125 or 1250,125
    could_be_thousands = (
        len(part) == 3 and len(whole.lstrip("+-")) <= 3 and int(whole) != 0
    )
    decimal_or_pair = mark == "," and not could_be_thousands
    # "0,5" and "2,5 cm" are decimals, whatever the rest of the sheet does.
    if decimal_or_pair and (decimal_commas or int(whole) == 0 or unit.strip()):
        return f"{whole}.{part}{unit}"
    if decimal_or_pair or (could_be_thousands and decimal_commas):
        raise InputError(
            f"{row.place}: the answer '{answer}' can be read in two ways. "
            "Write a decimal with a point and other than three places (2.5, 1.2500), "
            "thousands with no mark (1250), or a pair in brackets."
        )
    return answer


# Rows


def _item(row: Row, labels: list[str], decimal_commas: bool) -> dict[str, Any]:
    """One row as the fields of an item."""
    item: dict[str, Any] = {name: row[name] for name in _COPIED if row[name].strip()}
    for name in ("format", "kind"):
        if name in item:
            item[name] = item[name].strip().casefold()
    options = {label.upper(): row[label] for label in labels if row[label].strip()}
    if options:
        item["options"] = options
        shares = {}
        for name in (*options, "blank", "other"):
            shares[name] = row[f"percent_{name.casefold()}"]
        if any(map(_has_digit, shares.values())):
            item["percent"] = shares
    elif "answer" in item:
        item["answer"] = _answer(row, decimal_commas)
        key_is_label = item["answer"].casefold() in labels
        if key_is_label and row["image"].strip() and "format" not in item:
            # The options stand in the picture.
            item["labels"] = [label.upper() for label in labels]
    given = [column for column in _PARAMETERS if row[column].strip()]
    if given:
        item["irt"] = {_PARAMETERS[column]: row[column] for column in given}
    if images := _listed(row["image"], ";|\n"):
        item["images"] = images
    if accepted := _listed(row["accept"], "|\n"):
        item["accept"] = accepted
    return item


def _listed(cell: str, separators: str) -> list[str]:
    """The entries of a cell that lists several, such as `a.png; b.png`."""
    pieces = re.split(f"[{separators}]", cell)
    return [piece.strip() for piece in pieces if piece.strip()]


def unify_spellings(items: list[dict[str, Any]]) -> None:
    """Makes "Math" and "math" in one column one subject, spelt as it first was."""
    for name in _TAGS:
        spellings: dict[str, str] = {}
        for item in items:
            if name in item:
                folded = fold_width(item[name]).casefold().strip(" .")
                item[name] = spellings.setdefault(folded, item[name])
