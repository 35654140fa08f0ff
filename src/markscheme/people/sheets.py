"""A person's sample as a spreadsheet, out and back."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from markscheme.errors import InputError, count, log, some
from markscheme.files.table import YES_OR_NO, Row, read_table
from markscheme.files.writing import as_text, replacing, replacing_bytes
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.marking.voting import verdict_of
from markscheme.notation.plain import fold_width
from markscheme.people.assignments import AnswerToMark, HandMarking
from markscheme.people.marks import PersonInput, guide, mark_by
from markscheme.schema.exam import Drawing, Figure, Item
from markscheme.schema.marks import KEY, SCALES, SETTLED, Mark

SUFFIXES = (".csv", ".tsv", ".xlsx")
_LONGEST_CELL = 32_000

Cells = dict[str, str | int]


def _scheme(item: Item) -> str:
    points = item.scheme.points if isinstance(item.scheme, Drawing) else ()
    lines = [f"{number}. {point.question}" for number, point in enumerate(points, 1)]
    lines += [f"{title}:\n{text}" for title, text in guide(item)]
    return "\n".join(
        lines
        + [
            f"Type {t.id} ({'correct' if t.correct else 'incorrect'}): {t.text}"
            for t in item.types
        ]
    )


def _row(
    hand_marking: HandMarking, person: str, script: AnswerToMark, mark: Mark | None
) -> Cells:
    """Nothing in it names the run or a judge's verdict."""

    def path(image: str | None) -> str:
        return str(hand_marking.store.pictures.path(image).resolve()) if image else ""

    item, answer = script.attempt.item, script.attempt.answer
    question = "\n".join(
        f"[{path(p.image)}]" if isinstance(p, Figure) else p for p in item.prompt
    )
    cells: Cells = {
        "attempt": f"{script.token}-{len(hand_marking.history(person, script, undone=True))}",
        "marker": person,
        "id": item.id,
        "question": question,
        "scheme": _scheme(item),
    }
    if isinstance(item.scheme, Drawing):
        cells |= {
            "drawing": path(answer.image),
            "reference": path(
                item.scheme.reference.image if item.scheme.reference else None
            ),
        }
        names = [
            *(f"point_{n}" for n in range(1, len(item.scheme.points) + 1)),
            *SCALES,
        ]
        given: Sequence[int | None] = (
            (*(mark.points or ()), *(mark.scales or ()))
            if mark
            else [None] * len(names)
        )
    else:
        cells["reply"] = without_reasoning(answer.reply or "").text
        names, given = (
            ["correct", "type_id"],
            (mark.correct, mark.type_id) if mark else (None, None),
        )
    cells |= {
        name: "" if value is None else int(value)
        for name, value in zip(names, given, strict=True)
    }
    return cells | {"note": mark.reason if mark else ""}


def _workbook(columns: list[str], rows: list[Cells]) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font, PatternFill

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "marks", "A2"
    for number, column in enumerate(columns, 1):
        head = sheet.cell(1, number, column)
        head.font = Font(bold=True)
        sheet.column_dimensions[head.column_letter].width = (
            60 if column in ("question", "scheme", "reply") else 12
        )
        for line, row in enumerate(rows, 2):
            value, cell = row.get(column), sheet.cell(line, number)
            cell.alignment = Alignment(
                wrap_text=column not in ("drawing", "reference"), vertical="top"
            )
            if value == "":
                cell.fill = PatternFill("solid", fgColor="FFF4DC")
            elif isinstance(value, str):
                cut = (
                    value
                    if len(value) <= _LONGEST_CELL
                    else f"{value[:_LONGEST_CELL]}\n[cut: 'markscheme serve' shows all]"
                )
                # Left to itself, the library stores text that starts with = as a formula.
                cell.value, cell.data_type = (
                    re.sub("[\ufffe\uffff]", "?", ILLEGAL_CHARACTERS_RE.sub("?", cut)),
                    "s",
                )
                if column in ("drawing", "reference"):
                    cell.hyperlink = Path(value).as_uri()
            else:
                cell.value = value
    book.save(out := io.BytesIO())
    return out.getvalue()


def write_sheet(
    hand_marking: HandMarking, typed: str, size: int, target: Path | TextIO
) -> list[AnswerToMark]:
    person = hand_marking.person(typed)
    if not (scripts := hand_marking.assigned(person, size)):
        raise InputError(
            f"{hand_marking.store.folder} holds no written answers or drawings, so there is nothing to mark by hand."
        )
    marks = hand_marking.marks_of(person)
    rows = [
        _row(hand_marking, person, script, marks.get(script.place))
        for script in scripts
    ]
    points = [f"point_{n}" for n in range(1, max(map(len, rows)))]
    order = [
        "attempt",
        "marker",
        "id",
        "question",
        "scheme",
        "reply",
        "drawing",
        "reference",
        "correct",
        "type_id",
    ]
    columns = [
        name
        for name in (*order, *points, *SCALES, "note")
        if any(name in row for row in rows)
    ]
    lines = [
        columns,
        *([as_text(str(row.get(name, ""))) for name in columns] for row in rows),
    ]
    if not isinstance(target, Path):
        csv.writer(target).writerows(lines)
    elif target.exists() and target.is_file():
        raise InputError(
            f"{target} exists, and may hold marks that are not imported. Choose another name, or remove it."
        )
    elif target.suffix.casefold() == ".xlsx":
        replacing_bytes(target, _workbook(columns, rows))
    else:
        with replacing(target, "utf-8-sig") as file:
            csv.writer(
                file, delimiter="\t" if target.suffix.casefold() == ".tsv" else ","
            ).writerows(lines)
    return scripts


def _whole(text: str, column: str) -> int | None:
    text = fold_width(text).strip().casefold()
    if not text or text in YES_OR_NO:
        return YES_OR_NO.get(text)
    if not (found := re.fullmatch(r"(\d{1,9})(?:[.,]0*)?", text)):
        raise InputError(
            f"'{text[:40]}' under '{column}' is not a mark. Write a whole number, or yes or no."
        )
    return int(found[1])


def _given(row: Row) -> PersonInput | None:
    numbered = sorted(
        (int(name[6:]), name)
        for name in row.cells
        if re.fullmatch(r"point_\d{1,3}", name)
    )
    points = [_whole(row[name], name) for _, name in numbered]
    points += [
        _whole(piece, "points")
        for piece in re.split(r"[\s,;\[\]]+", row["points"])
        if piece
    ]
    while points and points[-1] is None:
        points.pop()
    correct, type_id, *scales = (
        _whole(row[name], name) for name in ("correct", "type_id", *SCALES)
    )
    if correct not in (None, 0, 1):
        raise InputError(f"'{correct}' under 'correct' is not a mark. Write 1 or 0.")
    if not points and all(value is None for value in (correct, type_id, *scales)):
        return None
    note = row["note"]
    return PersonInput(
        correct=None if correct is None else bool(correct),
        type_id=type_id,
        points=[-1 if point is None else point for point in points],
        scales=[scale for scale in scales if scale is not None],
        note=note[1:] if note == as_text(note[1:]) != note[1:] else note,
    )


def _script(
    hand_marking: HandMarking, row: Row, named: dict[tuple[str, str, int], AnswerToMark]
) -> AnswerToMark:
    if token := fold_width(row["attempt"]).strip().casefold().partition("-")[0]:
        script = hand_marking.script(token)
        if (
            row["id"].strip().lstrip("'") not in ("", script.attempt.item.id)
            and not row["id"][:1].isdigit()
        ):
            raise InputError(
                f"The attempt belongs to {script.attempt.item.id}. Were the columns sorted apart?"
            )
        return script
    runs = {run for run, _, _ in named}
    run = row["run"].strip() or (runs.pop() if len(runs) == 1 else "")
    if (
        key := (run, row["id"].strip(), _whole(row["repeat"], "repeat") or 0)
    ) not in named:
        raise InputError(
            "It names no answer that needs marking. Give its 'attempt', or its 'run', 'id' and 'repeat'."
        )
    return named[key]


@dataclass(frozen=True)
class _SheetMark:
    row: Row
    person: str
    settles: bool
    script: AnswerToMark
    given: PersonInput
    verdict: object

    @property
    def name(self) -> str:
        return f"{self.row.place.rpartition(', ')[2]} ({self.script.attempt.item.id})"

    def is_outdated(self, earlier: Sequence[Mark]) -> bool:
        """It repeats a mark that has been corrected since the sheet was written. The token counts the marks until then."""
        verdicts, then = (
            list(map(verdict_of, earlier)),
            self.row["attempt"].partition("-")[2].strip(),
        )
        return (
            then not in ("", str(len(earlier)))
            and self.verdict in verdicts[:-1]
            and self.verdict != verdicts[-1]
        )


def _entries(
    hand_marking: HandMarking, path: Path
) -> tuple[list[_SheetMark], list[Row]]:
    """Also the rows with no mark."""
    named = {
        (script.run.name, *script.attempt.key): script
        for script in hand_marking.scripts
    }
    found: dict[tuple[str, bool, str], _SheetMark] = {}
    people: dict[str, str] = {}
    blank = []
    for row in read_table(path, ("marker",)).rows:
        settles = row["marker"].strip() == SETTLED and bool(row["by"].strip())
        typed = row["by" if settles else "marker"].strip()
        # A full export also has the key's and the judges' rows.
        if row["status"] and (typed in (KEY, "imported") or "/" in typed):
            continue
        try:
            if (given := _given(row)) is None:
                blank.append(row)
                continue
            person = people.get(typed.casefold()) or people.setdefault(
                typed.casefold(), hand_marking.person(typed)
            )
            script = _script(hand_marking, row, named)
            entry = _SheetMark(
                row,
                person,
                settles,
                script,
                given,
                verdict_of(mark_by(person, script.attempt.item, given)),
            )
            if (
                found.setdefault((person, settles, script.token), entry).verdict
                != entry.verdict
            ):
                raise InputError(
                    f"An earlier row has another mark by {person} for the same answer. Keep one."
                )
        except InputError as error:
            raise InputError(
                str(error)
                if str(error).startswith(row.place)
                else f"{row.place}: {error}"
            ) from None
    return sorted(found.values(), key=lambda entry: entry.settles), blank


def read_sheet(hand_marking: HandMarking, path: Path) -> list[str]:
    """Stores all of the sheet's marks, or none. Returns the names of the runs that they belong to."""
    entries, blank = _entries(hand_marking, path)
    if not entries:
        raise InputError(
            f"{path} holds no marks. Fill in 'correct' or 'type_id', or a drawing's points and scales."
        )
    changed, outdated = [], []
    with hand_marking.store.transaction():
        for entry in entries:
            if entry.is_outdated(
                hand_marking.history(entry.person, entry.script, undone=True)
            ):
                outdated.append(entry.name)
            elif (
                before := hand_marking.save(
                    entry.person, entry.script, entry.given, entry.settles
                )
            ) and verdict_of(before) != entry.verdict:
                changed.append(entry.name)
    log.info(
        f"Read {count(len(entries), 'mark')} from {path}, and passed over {count(len(blank), 'unmarked row')}, which change nothing."
    )
    if changed:
        log.warning(
            f"{count(len(changed), 'mark')} replaced the same person's earlier ones, which stay stored: {some(changed)}."
        )
    if outdated:
        log.warning(
            f"Left out {count(len(outdated), 'mark')} corrected since: {some(outdated)}. To go back, export a new sheet."
        )
    for person in dict.fromkeys(entry.person for entry in entries):
        theirs, marks = hand_marking.assigned(person), hand_marking.marks_of(person)
        gap = next(
            (n for n, script in enumerate(theirs) if script.place not in marks),
            len(theirs),
        )
        if later := sum(script.place in marks for script in theirs[gap:]):
            log.warning(
                f"{person} passed over {theirs[gap].attempt.item.id} (attempt {theirs[gap].token}). Until it is marked, "
                f"the {count(later, 'mark')} after it are no random sample, and do not correct a score."
            )
    return list(dict.fromkeys(entry.script.run.name for entry in entries))
