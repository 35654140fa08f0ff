"""The fields of `exam.yaml`, version 1.

Sheets and both releases are turned into these too. docs/exams.md describes each field.
"""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from markscheme.notation.plain import fold_width
from markscheme.schema.exam import Format, ShortKind

VERSION = 1
_ABSENT = {"", "-", "—", "―", "n/a", "na", "#n/a", "null", "none", "nan"}
"""How people and programs write that a number is not known."""

# 44.3, 44,3 or 4.43e1
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
# The sign of "44%" or "%44"
_PERCENT_SIGN = re.compile(r"^\s*[%％]|[%％]\s*$")


class Defect(ValueError):
    """What is wrong with one field of an item, so that the item cannot be built."""

    def __init__(self, kind: str, field: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        """The `kind` of the problem that reports it."""
        self.field = field


def _decimal(value: Any) -> Any:
    """Text as a number, with a point or a comma. Any other value is left as it is."""
    if not isinstance(value, str):
        return value
    text = fold_width(value).strip()
    if text.casefold() in _ABSENT:
        return None
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"'{value}' is not a number. Write it like 44.3")
    return float(text.replace(",", "."))


def parse_percent(value: Any) -> float | None:
    """A percentage from 0 to 100, with or without its sign. None if it is not known."""
    number = value
    if isinstance(value, str):
        number = _decimal(_PERCENT_SIGN.sub("", value))
    if number is None:
        return None
    if not (isinstance(number, int | float) and 0 <= number <= 100):
        raise ValueError(f"'{value}' is not a percentage from 0 to 100")
    return float(number)


def _listed(value: Any) -> Any:
    """Lets one text stand for a list of one."""
    return [value] if isinstance(value, str) else value


Percent = Annotated[float | None, BeforeValidator(parse_percent)]
Amount = Annotated[float, BeforeValidator(_decimal), Field(ge=0)]
Texts = Annotated[list[str], BeforeValidator(_listed)]
Options = dict[str, str | None] | list[str]
"""Texts by label, or a plain list."""
Given = str | list[str] | dict[str, str]
"""An answer as an author gives it: `A, C`, `[A, C]` or `{X: A, Y: C}`."""


def field_name(typed: str) -> str:
    """A field's name however it was typed: `Model answer` gives `model_answer`."""
    return typed.strip().casefold().replace(" ", "_").replace("-", "_")


class Fields(BaseModel):
    """Fields that a person typed: their names may be in any case, but must be known."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        folded = {field_name(name): value for name, value in given.items()}
        if len(folded) < len(given):
            raise ValueError("a field is given twice, in different spellings. Keep one")
        return folded


class TypeFields(Fields):
    """A kind of answer that students gave, and how many of them gave it."""

    id: int
    text: str = ""
    correct: bool = False
    role: Literal["named", "broad", "other", "blank"] = "named"
    answers: Annotated[list[Given], BeforeValidator(_listed)] = []
    percent: Percent = None


class ExampleFields(Fields):
    """A written answer with the mark that the examiners gave it."""

    text: str
    correct: bool
    type: int | None = None


class PointFields(Fields):
    """A scoring point of a drawing."""

    question: str = Field(min_length=1)
    weight: Amount | None = None


class ReviewFields(Fields):
    """Where an item that was drafted from a source stands in its review."""

    status: Literal["draft", "accepted", "rejected"] = "draft"
    drafted_by: str | None = None
    """A model, or nothing where rules alone read the source."""
    edited_by: Texts = []
    accepted_by: str | None = None
    rejected_by: str | None = None
    flags: Texts = []
    source: str = ""
    crops: Texts = []
    text: str = ""
    passage: str = ""
    """With `text`, what was read from the source, which no candidate sees."""


class ItemFields(Fields):
    """One item. Which fields it may have depends on its format: see `schemes.py`."""

    id: str = Field(min_length=1, max_length=200)
    question: str = ""
    images: Texts = []
    format: Format | None = None
    group: str | None = None
    subject: str | None = None
    difficulty: str | None = None
    image_type: str | None = None
    taxonomy: str | None = None
    language: str | None = None
    instruction: str | None = None

    options: Options | None = None
    labels: list[str] | None = None
    slots: dict[str, Options] | None = None
    ordered: bool = True
    print_options: bool = True
    answer: Given | None = None

    kind: ShortKind | None = None
    accept: Texts = []
    refer: Texts = []
    tolerance: Amount = 0
    match_case: bool | None = None
    keep_form: bool = False
    blank: str | None = None
    blanks: list[str] = []

    model_answer: str = ""
    conditions: str = ""
    examples: list[ExampleFields] = []

    reference: str | None = None
    points: list[PointFields] = []

    types: list[TypeFields] = []
    percent: dict[str, Percent] = {}
    percent_correct: Percent = None
    shares_unreliable: bool = False

    review: ReviewFields | None = None

    @property
    def is_draft(self) -> bool:
        return self.review is not None and self.review.status == "draft"


class StudentFields(Fields):
    """Who the students were whose shares the items give."""

    description: str = ""
    made_up: bool = False
    total_sd: dict[str, Amount] = {}


class ExamFields(Fields):
    """The top level of the file."""

    version: int
    name: str | None = None
    title: str = ""
    credit: str = ""
    language: str | None = None
    students: StudentFields = StudentFields()
    groups: dict[str, str] = {}
    rotate: dict[str, int] = {}
    subsets: dict[str, list[str]] = {}
    judge_prompt: str | None = None
    items: list[Any] = Field(min_length=1)
    """Each is checked by itself, so that one faulty item does not hide the next."""
