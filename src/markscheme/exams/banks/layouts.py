"""Which column of a bank holds what: by its layout, or as the user says."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from markscheme.errors import InputError, some, suggest
from markscheme.exams.banks.keys import KeyKind
from markscheme.exams.banks.records import ROW_NUMBER, Rows
from markscheme.exams.sheet import PLAIN_COLUMNS, option_columns
from markscheme.files.table import column_name

Columns = Mapping[str, str]
"""What the user says: by role, a column's name, or several with commas between."""

_KIND_OF_ROLE: dict[str, KeyKind | None] = {
    "answer": None,
    "answer_label": "label",
    "answer_text": "text",
    "answer_index": "index",
    "answer_number": "number",
}
_MAIN_ROLES = ("id", "context", "question", "options", "image", *_KIND_OF_ROLE)
_USUAL_COLUMNS = {
    "id": ("id", "pid", "index", "unnamed_0", ROW_NUMBER),
    "question": ("question",),
    "options": ("options", "choices"),
    "answer": ("answer", "answer_key", "answer_index"),
    "image": ("decoded_image", "image", "image_path"),
}
"""For each role, the columns that may have it. The first that a file has counts."""
_LIKELY_COLUMNS = {
    "options": re.compile(
        r"answers|alternatives|endings|op_?[a-j]|(?:option|choice|distractor).+"
    ),
    "image": re.compile(
        r"(?:img|picture|figure|photo)s?|(?:img|image)_(?:url|file|name|path|bytes|base64)"
    ),
}
"""Without these, the questions would be sat and yet could not be answered."""
NUMBERED_IMAGE = re.compile(r"image_?(\d{1,2})")
EXPLANATIONS = ("explanation", "solution", "lecture", "rationale", "cot_content")
_BANK_ONLY = {"options", "choices", "decoded_image"}
"""No sheet in our own layout has a use for these."""
_LONGEST_PATH = 1000
_COLUMNS_SHOWN = 20


@dataclass(frozen=True)
class Layout:
    """How one tool or benchmark keeps its questions."""

    name: str
    signs: tuple[str, ...]
    """The columns by which it is known."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Its columns beyond the usual ones."""
    key: KeyKind | None = None


_OF_MMMU = {
    "subject": "subject",
    "taxonomy": "subfield",
    "difficulty": "topic_difficulty",
    "image_type": "img_type",
}
MMMU = Layout("MMMU", ("options", "subfield", "question_type"), _OF_MMMU, "label")
MATHVISTA = Layout("MathVista", ("pid", "choices"), key="text")
KAHOOT = Layout("Kahoot", ("kahoot_1",), key="number")
_HEADLESS = Layout("MMLU", (), key="label")
_LAYOUTS = (
    MMMU,
    Layout("MMMU", ("options", "image_1", "img_type"), _OF_MMMU, "label"),
    Layout("MMLU-Pro", ("options", "answer_index"), {"subject": "category"}),
    MATHVISTA,
    Layout(
        "ScienceQA",
        ("choices", "hint"),
        {"context": "hint", "subject": "subject", "taxonomy": "topic"},
        "index",
    ),
    KAHOOT,
)
_VLMEVALKIT = Layout("VLMEvalKit", (), {"context": "hint", "subject": "category"})
_CMMLU = Layout("CMMLU", (), key="label")


@dataclass(frozen=True)
class Roles:
    """What each column of one file is for."""

    layout: Layout | None
    columns: dict[str, list[str]]
    """By role, the columns that have it."""
    key: KeyKind | None
    """How its keys name an option, where the user has said."""

    def first(self, role: str) -> str | None:
        return next(iter(self.columns.get(role, ())), None)

    def unused(self, rows: Rows) -> list[str]:
        """The columns that have no role."""
        used = {name for names in self.columns.values() for name in names}
        return [name for name in rows.headers if name not in used]


def named_columns(columns: Columns) -> dict[str, list[str]]:
    """The user's mapping, checked, with each column under its name."""
    known = [*_MAIN_ROLES, *PLAIN_COLUMNS]
    named = {}
    for typed, given in columns.items():
        role = column_name(typed)
        role = {"images": "image", "choices": "options"}.get(role, role)
        if role not in known and not role.startswith("percent_"):
            hint = suggest(role, known) or f" Use {', '.join(_MAIN_ROLES)} or subject."
            raise InputError(f"--column has no role '{typed}'.{hint}")
        named[role] = [column_name(name) for name in given.split(",") if name.strip()]
    if len(named.keys() & _KIND_OF_ROLE.keys()) > 1:
        raise InputError("--column names the answer twice. Keep one.")
    return named


def header_columns(named: Mapping[str, list[str]]) -> list[str]:
    """The columns by which a sheet's header is found."""
    answer = next((named[role] for role in _KIND_OF_ROLE if role in named), ["answer"])
    return [*named.get("question", ["question"]), *answer]


def is_own_sheet(rows: Rows) -> bool:
    """Whether the file is a sheet in our layout, and so the user's to mend."""
    if rows.table is None or _layout_of(rows):
        return False
    names = rows.headers.keys()
    if names & _BANK_ONLY and not option_columns(names):
        return False
    if any(map(NUMBERED_IMAGE.fullmatch, names)):
        return False
    if "id" not in names and all(cells.get(ROW_NUMBER) for _, cells in rows.records):
        return False
    pictures = (cells.get("image", "") for _, cells in rows.records)
    return not any(map(is_embedded, pictures))


def is_embedded(cell: str) -> bool:
    """Whether a cell holds a picture itself, and not its path."""
    # PNG, JPEG, GIF, WebP and BMP start so in base64.
    starts = ("data:", "iVBORw0KGg", "/9j/", "R0lGOD", "UklGR")
    return cell.lstrip("['\" ").startswith(starts) or len(cell) > _LONGEST_PATH


def _layout_of(rows: Rows) -> Layout | None:
    names = rows.headers.keys()
    if rows.is_headless:
        return _HEADLESS
    for layout in _LAYOUTS:
        if names >= set(layout.signs):
            return layout
    if "id" in names:
        return None
    if "index" in names and names & {"image", "image_path", "hint", "category"}:
        return _VLMEVALKIT
    if list(names) == ["question", *"abcd", "answer", ROW_NUMBER]:
        return _CMMLU
    return None


def roles_of(path: Path, rows: Rows, named: Mapping[str, list[str]]) -> Roles:
    """Each role's columns. Raises InputError if the question or the key has none."""
    names = list(rows.headers)
    layout = _layout_of(rows)
    columns = _usual_columns(names)
    if layout:
        columns |= {
            role: [name] for role, name in layout.roles.items() if name in names
        }
    else:
        columns["context"] = [name for name in ("context", "passage") if name in names]
        if "category" in names:
            columns["subject"] = ["category"]
        for name in names:
            if name in PLAIN_COLUMNS or name.startswith("percent_"):
                columns[name] = [name]

    typed = some(list(rows.headers.values()), _COLUMNS_SHOWN)
    key = None
    for role, given in named.items():
        for name in given:
            if name not in names:
                raise InputError(
                    f"{path} has no column '{name}', which --column {role} names. "
                    f"It has: {typed}."
                )
        key = _KIND_OF_ROLE.get(role) or key
        columns["answer" if role in _KIND_OF_ROLE else role] = given
    for role, instead in (("question", "image"), ("answer", "answer")):
        if not (columns.get(role) or (layout and columns.get(instead))):
            raise InputError(
                f"{path} has no column for the {role}. It has: {typed}. "
                f"Say which it is with --column {role}=NAME."
            )
    roles = Roles(layout, {role: own for role, own in columns.items() if own}, key)
    for role, pattern in _LIKELY_COLUMNS.items() if layout is None else ():
        likely = [
            rows.headers[name] for name in roles.unused(rows) if pattern.fullmatch(name)
        ]
        if likely and not columns[role] and role not in named:
            raise InputError(
                f"{path} seems to have its {role} under {some(likely)}. Say so with "
                f"--column {role}={','.join(likely)}, "
                f"or set that aside with --column {role}=."
            )
    return roles


def _usual_columns(names: list[str]) -> dict[str, list[str]]:
    columns = {}
    for role, usual in _USUAL_COLUMNS.items():
        columns[role] = [name for name in usual if name in names][:1]
    kahoot = [name for name in names if name.startswith("kahoot_")]
    columns["options"] = option_columns(names) or kahoot or columns["options"]
    columns["image"] += filter(NUMBERED_IMAGE.fullmatch, names)
    return columns
