"""The fields of `exam.yaml`, version 1. Sheets and both releases are turned into these too."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from markscheme.notation.plain import fold_width
from markscheme.schema.exam import Format, ShortKind

VERSION = 1
_ABSENT = {"", "-", "—", "―", "n/a", "na", "#n/a", "null", "none", "nan"}


class Defect(ValueError):
    """What is wrong with one field of an item, so that the item cannot be built."""

    def __init__(self, kind: str, field: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        """The `kind` of the problem that reports it."""
        self.field = field


def _decimal(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = fold_width(value).strip()
    if text.casefold() in _ABSENT:
        return None
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", text):
        raise ValueError(f"'{value}' is not a number. Write it like 44.3")
    return float(text.replace(",", "."))


def parse_percent(value: Any) -> float | None:
    number = _decimal(
        re.sub(r"^\s*[%％]|[%％]\s*$", "", value) if isinstance(value, str) else value
    )
    if number is not None and not (
        isinstance(number, int | float) and 0 <= number <= 100
    ):
        raise ValueError(f"'{value}' is not a percentage from 0 to 100")
    return None if number is None else float(number)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Percent = Annotated[float | None, BeforeValidator(parse_percent)]
Amount = Annotated[float, BeforeValidator(_decimal), Field(ge=0)]
Texts = Annotated[list[str], BeforeValidator(_listed)]
Options = dict[str, str | None] | list[str]
Given = str | list[str] | dict[str, str]


def field_name(typed: str) -> str:
    return re.sub(r"[ -]", "_", typed.strip().casefold())


class Fields(BaseModel):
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
    id: int
    text: str = ""
    correct: bool = False
    role: Literal["named", "broad", "other", "blank"] = "named"
    answers: Annotated[list[Given], BeforeValidator(_listed)] = []
    percent: Percent = None


class ExampleFields(Fields):
    text: str
    correct: bool
    type: int | None = None


class PointFields(Fields):
    question: str = Field(min_length=1)
    weight: Amount | None = None


class ReviewFields(Fields):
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
    description: str = ""
    made_up: bool = False
    total_sd: dict[str, Amount] = {}


class ExamFields(Fields):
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
