"""A user's exam as a sheet, with one row for each question."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Any

from markscheme.errors import InputError, log, suggest
from markscheme.exams.assemble import Placer, Steps, assemble, exam_fields
from markscheme.exams.fields import VERSION, parse_percent
from markscheme.files.table import Row, Table, read_table
from markscheme.notation.plain import fold_width
from markscheme.schema.exam import Exam

_REQUIRED = ("id", "question", "answer")
_COPIED = (
    *_REQUIRED, "subject", "group", "difficulty", "image_type", "taxonomy", "language", "format", "kind",
    "tolerance", "match_case", "conditions", "model_answer", "percent_correct",
)  # fmt: skip
_SERIES = ("abcdefghijklmnopqrstuvwxyz", "アイウエオカキクケコ", "123456789")
_ALIASES = {
    "question_id": "id", "item_id": "id", "correct_answer": "answer", "key": "answer", "images": "image",
    "問題番号": "id", "問題": "question", "問題文": "question", "正答": "answer", "正解": "answer",
    "画像": "image", "教科": "subject", "正答率": "percent_correct",
}  # fmt: skip


def _rename(name: str) -> str:
    name = re.sub(r"^(?:option|choice|選択肢)_?(?=.$)", "", name)
    return _ALIASES.get(name) or re.sub(r"^percent(?=correct$|.$)", "percent_", name)


def refuse_fractions(path: Path, table: Table) -> None:
    """0.44 could mean 44% or 0.44%."""
    shares = [name for name in table.headers if name.startswith("percent_")]
    for columns in (
        ["percent_correct"],
        [name for name in shares if name != "percent_correct"],
    ):
        cells = [
            (row, row[name])
            for row in table.rows
            for name in columns
            if re.search(r"\d", row[name])
        ]
        try:
            numbers = [parse_percent(cell) or 0 for _, cell in cells]
        except ValueError:
            return
        if (
            numbers
            and 0 < max(numbers) <= 1
            and not any(re.search("[%％]", cell) for _, cell in cells)
        ):
            raise InputError(
                f"{cells[0][0].place}: every value under {table.headers[columns[0]]} is 1 or less, such as "
                f"'{cells[0][1]}', so they look like fractions. Write percentages (44.3), or add the % sign."
            )


def _answer(row: Row, decimal_commas: bool) -> str:
    """A key such as `2,5` is a decimal only in a sheet that writes its decimals so."""
    answer = row["answer"].strip()
    if row["kind"].strip() not in ("", "number") or row["format"].strip() not in (
        "",
        "short",
    ):
        return answer
    match = re.fullmatch(r"([-+]?\d+)([.,])(\d+)( ?[^\d,]*)", fold_width(answer))
    if match is None:
        return answer
    whole, mark, part, unit = match.groups()
    thousands = len(part) == 3 and len(whole.lstrip("+-")) <= 3 and int(whole) != 0
    if (
        mark == ","
        and not thousands
        and (decimal_commas or int(whole) == 0 or unit.strip())
    ):
        return f"{whole}.{part}{unit}"
    if (thousands and decimal_commas) or (mark == "," and not thousands):
        raise InputError(
            f"{row.place}: the answer '{answer}' can be read in two ways. Write a decimal with a point and "
            "other than three places (2.5, 1.2500), thousands with no mark (1250), or a pair in brackets."
        )
    return answer


def _item(row: Row, labels: list[str], decimal_commas: bool) -> dict[str, Any]:
    item: dict[str, Any] = {name: row[name] for name in _COPIED if row[name].strip()}
    for name in ("format", "kind"):
        if name in item:
            item[name] = item[name].strip().casefold()
    if options := {label.upper(): row[label] for label in labels if row[label].strip()}:
        item["options"] = options
        shares = {
            name: row[f"percent_{name.casefold()}"]
            for name in (*options, "blank", "other")
        }
        if any(re.search(r"\d", share) for share in shares.values()):
            item["percent"] = shares
    elif "answer" in item:
        item["answer"] = _answer(row, decimal_commas)
        if (
            labels
            and item["answer"].casefold() in labels
            and row["image"].strip()
            and "format" not in item
        ):
            # The options stand in the picture.
            item["labels"] = [label.upper() for label in labels]
    for column, field, separator in (
        ("image", "images", "[;|\n]"),
        ("accept", "accept", "[|\n]"),
    ):
        if listed := [
            piece.strip() for piece in re.split(separator, row[column]) if piece.strip()
        ]:
            item[field] = listed
    return item


def sheet_items(path: Path) -> tuple[list[dict[str, Any]], Placer]:
    """The rows as items of `exam.yaml`."""
    table = read_table(path, _REQUIRED, _rename)
    series = next((series for series in _SERIES if series[0] in table.headers), "")
    labels = list(takewhile(table.headers.__contains__, series))
    known = [
        *_COPIED,
        "image",
        "accept",
        *labels,
        *(f"percent_{name}" for name in (*labels, "blank", "other")),
    ]
    for name, typed in table.headers.items():
        if name in known:
            continue
        if len(name) == 1 and any(
            name in series[: max(len(labels) + 2, 5)] for series in _SERIES
        ):
            raise InputError(
                f"{path}: the option column '{typed}' has none just before it. Use A, B, C and so on."
            )
        log.warning(f"{path}: the column '{typed}' is not used.{suggest(name, known)}")
    if not table.rows:
        raise InputError(f"{path} has a header but no questions. Add one on each row.")
    refuse_fractions(path, table)
    shares = [
        row[name]
        for row in table.rows
        for name in table.headers
        if name.startswith("percent_")
    ]
    decimal_commas = any("," in cell for cell in shares) or (
        table.delimiter == ";" and not any("." in cell for cell in shares)
    )

    def place(steps: Steps) -> str:
        return (
            table.rows[steps[1]].place
            if len(steps) > 1 and isinstance(steps[1], int)
            else str(path)
        )

    items = [_item(row, labels, decimal_commas) for row in table.rows]
    # "Math" and "math" in one column are one subject, spelt as it first was.
    spellings: dict[tuple[str, str], str] = {}
    for item in items:
        for name in item.keys() & {"subject", "group", "difficulty", "image_type"}:
            item[name] = spellings.setdefault(
                (name, fold_width(item[name]).casefold().strip(" .")), item[name]
            )
    return items, place


def load_sheet(path: Path) -> Exam:
    items, place = sheet_items(path)
    raw = {"version": VERSION, "name": path.stem, "items": items}
    return assemble(exam_fields(raw, place), path.parent, place, source=path)
