"""A file with a row for each question, in any layout."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from markscheme.errors import InputError, count, log, some
from markscheme.exams import sheet
from markscheme.exams.banks import keys, layouts
from markscheme.exams.banks.cells import as_value, text_of
from markscheme.exams.banks.options import options_in, without_blanks
from markscheme.exams.banks.pictures import Placing, Unpacker
from markscheme.exams.banks.questions import Question, Questions
from markscheme.exams.banks.records import Rows, read_rows
from markscheme.exams.fields import Defect
from markscheme.exams.figures import with_paths
from markscheme.exams.lacking import no_options
from markscheme.files.table import Row, Table

_OWN_ROLES = ("id", "context", "question", "options", "image", "answer")
"""The roles that are read here. A sheet's reader knows the rest."""
# The subject in "validation_Art_Theory_12"
_MMMU_ID = re.compile(r"(?:dev|validation|test)_(.+)_\d+")
_SAYS_CHOICE = re.compile(r"multi(?:ple)?[ _-]?choice", re.I)
# GSM8K's key is the 7 of "... so she has 7.\n#### 7"
_AFTER_WORKING = re.compile(r"\n#### (.+)$")
_NO_KEY = ("", "?", "hidden")
"""What a benchmark has in place of a key that it keeps secret."""


def read_questions(
    path: Path, named: Mapping[str, list[str]], unpacker: Unpacker
) -> Questions:
    """The questions of a sheet, or of a parquet or JSON file."""
    given = {name for names in named.values() for name in names}
    rows = read_rows(path, given, layouts.header_columns(named))
    if not rows.headers or (rows.table and not rows.table.rows):
        raise InputError(f"{path} has no questions. Add one on each row.")
    if rows.table and not named and layouts.is_own_sheet(rows):
        items = sheet.sheet_items(path, rows.table)
        questions = []
        for row, fields in zip(rows.table.rows, items, strict=True):
            if "id" in rows.headers:
                fields.setdefault("id", None)
            questions.append(Question(row.place, fields))
        return Questions(questions)
    roles = layouts.roles_of(path, rows, named)
    return _BankReader(path, rows, roles, unpacker).read()


@dataclass
class _Draft:
    """A row, as far as it can be read without the others."""

    question: Question
    text: str = ""
    options: dict[str, str] = field(default_factory=dict)
    key: tuple[str, ...] = ()
    pictures: dict[int, str] = field(default_factory=dict)
    """Their paths, by the numbers that the text calls them by."""
    cells: dict[str, Any] = field(default_factory=dict)
    """The row, without its pictures."""


class _BankReader:
    """Reads a file that is in another tool's layout, or whose columns are mapped."""

    def __init__(
        self, path: Path, rows: Rows, roles: layouts.Roles, unpacker: Unpacker
    ) -> None:
        self._path = path
        self._rows = rows
        self._roles = roles
        self._layout = roles.layout
        self._unpacker = unpacker
        self._has_whole_keys = False
        """Its keys are stored as whole numbers, and not as text."""

    def read(self) -> Questions:
        drafts = []
        for place, cells in self._rows.records:
            # A template numbers the rows that are still to be filled in.
            if any(self._cells(cells, role, filled=True) for role in _OWN_ROLES[1:]):
                drafts.append(self._draft(place, cells))
        if not drafts:
            raise InputError(f"{self._path} has no questions. Add one on each row.")
        self._share_pictures(drafts)
        kind = self._roles.key or self._kind_of_keys(drafts)
        self._add_plain_fields(drafts)
        for draft in drafts:
            try:
                if not draft.question.fault:
                    self._add_key(draft, kind)
                    self._add_prompt(draft)
            except Defect as defect:
                draft.question.fault = defect
        sheet.unify_spellings([draft.question.fields for draft in drafts])
        has_choices = any(draft.options for draft in drafts)
        reading = self._reading(kind if has_choices else None)
        return Questions([draft.question for draft in drafts], reading)

    def _cells(
        self, cells: Mapping[str, Any], role: str, filled: bool = False
    ) -> list[Any]:
        found = [cells.get(name) for name in self._roles.columns.get(role, ())]
        return [cell for cell in found if not filled or cell not in (None, "")]

    def _text(self, cells: Mapping[str, Any], *roles: str) -> str:
        texts = [text_of(cell) for role in roles for cell in self._cells(cells, role)]
        return "\n\n".join(filter(None, texts))

    # Row by row

    def _draft(self, place: str, cells: dict[str, Any]) -> _Draft:
        draft = _Draft(Question(place))
        pictured = self._roles.columns.get("image", ())
        draft.cells = {name: cells[name] for name in cells if name not in pictured}
        try:
            if item_id := self._text(cells, "id"):
                draft.question.fields["id"] = item_id
            draft.text = self._text(cells, "context", "question")
            columns = self._roles.columns.get("options", [])
            draft.options = options_in({name: cells.get(name) for name in columns})
            draft.key = self._key(self._cells(cells, "answer")[0], draft.options)
            for name in pictured:
                paths = self._unpacker.paths(cells.get(name), self._path)
                numbered = layouts.NUMBERED_IMAGE.fullmatch(name)
                first = int(numbered[1]) if numbered else len(draft.pictures) + 1
                draft.pictures |= dict(enumerate(paths, first))
        except Defect as defect:
            draft.question.fault = defect
        return draft

    def _key(self, cell: Any, options: Mapping[str, str]) -> tuple[str, ...]:
        self._has_whole_keys |= type(cell) is int
        listed = as_value(cell)
        if isinstance(cell, str):
            # "[0, 1]" is an interval or an option's text, and "['a', 'b']" is a list.
            is_quoted = cell.strip().startswith(("['", '["'))
            if cell.strip() in options.values() or not (is_quoted or options):
                listed = cell
        if isinstance(listed, list):
            return tuple(filter(None, map(text_of, listed)))
        text = text_of(cell)
        if final := _AFTER_WORKING.search(text):
            return (final[1],)
        if self._layout is layouts.KAHOOT:
            # A spreadsheet may have taken "1,3" for the number 1.3.
            text = text.replace(".", ",")
        return () if text in _NO_KEY and text not in options.values() else (text,)

    def _share_pictures(self, drafts: list[_Draft]) -> None:
        """VLMEvalKit gives a repeated picture as the index of the row that has it."""
        by_id = {draft.question.fields.get("id"): draft.pictures for draft in drafts}
        for draft in drafts:
            if len(draft.pictures) == 1:
                (path,) = draft.pictures.values()
                name = Path(path).name.removesuffix(".0")
                draft.pictures = by_id.get(name, draft.pictures)

    def _kind_of_keys(self, drafts: list[_Draft]) -> keys.KeyKind:
        column = self._roles.columns["answer"][0]
        usual = self._layout.key if self._layout else None
        is_of_the_hub = (
            self._roles.first("options") == "choices" and self._has_whole_keys
        )
        if not usual and (is_of_the_hub or column == "answer_index"):
            usual = "index"
        rows = [keys.Keyed(each.options, each.key) for each in drafts if each.options]
        return keys.kind_of_keys(self._path, self._rows.headers[column], rows, usual)

    def _add_plain_fields(self, drafts: list[_Draft]) -> None:
        """Adds the tags, marks and students' shares, read as a sheet's are."""
        roles = [role for role in self._roles.columns if role not in _OWN_ROLES]
        rows = []
        for draft in drafts:
            cells = {label.casefold(): text for label, text in draft.options.items()}
            for role in roles:
                cells[role] = _in_one_cell(self._cells(draft.cells, role), role)
            rows.append(Row(draft.question.place, cells))
        table = Table({role: role for role in roles}, rows, None)
        sheet.refuse_fractions(self._path, table)
        reader = sheet.SheetRows(self._path, table)
        for draft, row in zip(drafts, rows, strict=True):
            labels = [label.casefold() for label in draft.options]
            fields = draft.question.fields
            fields |= reader.item(row, labels) | {"question": draft.text}
            named = _MMMU_ID.fullmatch(fields.get("id", ""))
            if named and self._layout and self._layout.name == "MMMU":
                fields.setdefault("subject", named[1])

    def _add_key(self, draft: _Draft, kind: keys.KeyKind) -> None:
        fields = draft.question.fields
        if not draft.key:
            if fields.keys() & {"conditions", "model_answer", "levels", "criteria"}:
                return
            raise Defect("key", "answer", "it has no key. Add one.")
        if not draft.options:
            self._add_open_key(draft)
            return
        keyed = keys.Keyed(draft.options, draft.key)
        labels = keys.key_labels(keyed, kind, is_stated=bool(self._roles.key))
        if "answer_index" in self._roles.unused(self._rows):
            index = text_of(draft.cells.get("answer_index"))
            if index and keys.Keyed(draft.options, (index,)).labels("index") != labels:
                message = "its answer and its answer_index disagree. Correct one."
                raise Defect("key", "answer", message)
        if self._layout is layouts.KAHOOT and labels[1:]:
            # A player picks one, and any of these is right.
            labels, fields["accept"] = labels[:1], labels[1:]
        fields["answer"] = labels if labels[1:] else labels[0]

    def _add_open_key(self, draft: _Draft) -> None:
        fields = draft.question.fields
        fields["answer"], *others = draft.key
        if others:
            fields["accept"] = [*others, *fields.get("accept", ())]
        labels = [name.upper() for name in sheet.option_columns(self._rows.headers)]
        is_label = fields["answer"] in labels
        if is_label and draft.pictures:
            # The options stand in the picture.
            fields["labels"] = labels
        elif _SAYS_CHOICE.search(str(draft.cells.get("question_type"))):
            raise no_options()
        if self._layout is layouts.MATHVISTA:
            _add_unit_and_precision(draft)

    def _add_prompt(self, draft: _Draft) -> None:
        fields = draft.question.fields
        from_root = partial(self._unpacker.beside, self._path)
        placing = Placing(draft.pictures)
        fields["question"] = placing.in_question(with_paths(draft.text, from_root))
        if draft.options:
            fields["options"] = {
                label: placing.in_option(with_paths(text, from_root))
                for label, text in without_blanks(draft.options).items()
            }
        explanations = [str(draft.cells.get(name)) for name in layouts.EXPLANATIONS]
        fields["images"] = placing.rest(explanations)

    # How it was read

    def _reading(self, kind: keys.KeyKind | None) -> str:
        headers = self._rows.headers
        clauses = []
        for role, names in self._roles.columns.items():
            clause = f"{role}: {', '.join(headers[name] for name in names)}"
            if role == "answer" and kind:
                clause += f", as {keys.IN_WORDS[kind]}"
            clauses.append(clause)
        if "id" not in self._roles.columns:
            clauses.insert(0, "id: the question's number, from 1")
        unused = [name for name in self._roles.unused(self._rows) if name]
        if self._layout is layouts.MATHVISTA:
            clauses.append("added to the question: unit, precision")
            unused = [name for name in unused if name not in ("unit", "precision")]
        if unused:
            listed = ", ".join(headers[name] for name in unused)
            clauses.append(f"never shown to the candidate: {listed}")
        unknown = [name for name in unused if name not in layouts.EXPLANATIONS]
        if unknown and not self._layout:
            log.warning(
                f"{self._path}: these columns are not used: {some(unknown, 20)}. "
                "--column gives one a role, such as context, options or image."
            )
        title = f"{self._layout.name}'s layout" if self._layout else "columns"
        return "\n  ".join([f"read by {title}", *clauses])


def _in_one_cell(cells: list[Any], role: str) -> str:
    """The values of a role's columns, as a sheet would have them in one cell."""
    texts = []
    for cell in cells:
        listed = as_value(cell)
        for value in listed if isinstance(listed, list) else [cell]:
            if not isinstance(value, list | dict | bytes):
                texts.append(text_of(value))
    joiner = {"accept": "\n", "taxonomy": "/"}.get(role, ", ")
    return joiner.join(filter(None, texts))


def _add_unit_and_precision(draft: _Draft) -> None:
    """Asks for MathVista's unit and places, and takes what rounds to the key."""
    if unit := text_of(draft.cells.get("unit")):
        draft.text += f"\n\nGive the answer in this unit: {unit}"
    places = text_of(draft.cells.get("precision")).removesuffix(".0")
    if places.isdecimal() and len(places) == 1:
        draft.text += f"\n\nRound the answer to {count(int(places), 'decimal place')}."
        # Just under a half, so that a value which rounds the other way is wrong.
        draft.question.fields["tolerance"] = 0.499999 * 10 ** -int(places)
