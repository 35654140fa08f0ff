"""Exams, their items and their mark schemes."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from markscheme.schema.base import Frozen, digest

Format = Literal["choice", "slots", "short", "choice+reason", "written", "drawing"]
ShortKind = Literal["text", "number", "tuple", "values", "product", "equation"]

WILDCARD = "?"


class Figure(Frozen):
    """A picture in an exam's folder."""

    path: str
    image: str | None
    """Its name by content, or None where the file is absent."""
    rotate: int = 0
    """Degrees counter-clockwise."""


class Option(Frozen):
    label: str
    text: str = ""


class Choice(Frozen):
    format: Literal["choice"]
    options: tuple[Option, ...]
    key: tuple[str, ...]
    """Any one of these labels earns the mark."""


class Slot(Frozen):
    name: str
    options: tuple[Option, ...]


class Slots(Frozen):
    format: Literal["slots"]
    slots: tuple[Slot, ...]
    key: tuple[str, ...]
    ordered: bool = True
    pick_any: bool = False
    """The question does not say how many to pick, so the prompt must not either."""


class Short(Frozen):
    format: Literal["short"]
    kind: ShortKind
    key: str
    accept: tuple[str, ...] = ()
    refer: tuple[str, ...] = ()
    """Forms that the key does not settle, which go to a judge or a person."""
    tolerance: float = 0
    match_case: bool = False
    blank: str | None = None
    blanks: tuple[str, ...] = ()
    """Every blank that the question shows, in order, where only `blank` is marked."""


class Example(Frozen):
    text: str
    correct: bool
    type_id: int | None = None


class Written(Frozen):
    format: Literal["written", "choice+reason"]
    model_answer: str = ""
    conditions: str = ""
    examples: tuple[Example, ...] = ()
    options: tuple[Option, ...] = ()
    key: tuple[str, ...] = ()
    """For choice+reason, the labels that a good reason can earn the mark with."""


class Point(Frozen):
    question: str
    weight: float


class Drawing(Frozen):
    format: Literal["drawing"]
    points: tuple[Point, ...]
    reference: Figure | None = None


Scheme = Annotated[
    Choice | Slots | Short | Written | Drawing, Field(discriminator="format")
]


class AnswerType(Frozen):
    """One row of an examiner's table of answers."""

    id: int
    text: str = ""
    correct: bool = False
    role: Literal["named", "broad", "other", "blank"] = "named"
    """`broad` lumps many answers together; `other` takes whatever no row names."""
    answers: tuple[str, ...] = ()
    share: float | None = None


class Item(Frozen):
    id: str
    prompt: tuple[str | Figure, ...]
    scheme: Scheme
    language: str = "en"
    instruction: str | None = None
    types: tuple[AnswerType, ...] = ()
    subject: str | None = None
    group: str | None = None
    difficulty: str | None = None
    image_type: str | None = None
    taxonomy: tuple[str, ...] = ()
    student_correct_rate: float | None = None
    shares_unreliable: bool = False
    draft: bool = False

    @property
    def has_key(self) -> bool:
        """A draft may have nothing to be marked by yet. It can be sat, and only a person can mark it."""
        scheme = self.scheme
        if isinstance(scheme, Written):
            return bool(scheme.model_answer or scheme.conditions or self.types)
        return isinstance(scheme, Drawing) or bool(scheme.key)

    @property
    def format(self) -> Format:
        return self.scheme.format

    @property
    def figures(self) -> tuple[Figure, ...]:
        return tuple(part for part in self.prompt if isinstance(part, Figure))

    @property
    def all_figures(self) -> tuple[Figure, ...]:
        """The prompt's figures and a drawing's reference."""
        if isinstance(self.scheme, Drawing) and self.scheme.reference:
            return (*self.figures, self.scheme.reference)
        return self.figures

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.prompt if isinstance(part, str))

    @cached_property
    def marking_digest(self) -> str:
        """Covers what a mark depends on, and so not tags or student figures."""
        types = [kind.model_copy(update={"share": None}) for kind in self.types]
        return digest(self.prompt, self.scheme, types)

    def changed(self, **fields: object) -> "Item":
        """`model_copy` would carry the cached digest over."""
        return Item.model_validate(
            {name: getattr(self, name) for name in Item.model_fields} | fields
        )

    def type_with_role(self, role: str) -> int | None:
        return next((kind.id for kind in self.types if kind.role == role), None)


class Students(Frozen):
    description: str = ""
    made_up: bool = False
    total_sd: dict[str, float] = Field(default_factory=dict)
    """The standard deviation of total scores in marks, by subject."""
    ability_sd: dict[str, float] = Field(default_factory=dict)
    """What that makes the SD of ability in logits, worked out while the whole paper is at hand."""

    @property
    def label(self) -> str:
        name = self.description or "students"
        return f"{name} (made-up figures)" if self.made_up else name


class Problem(Frozen):
    """A defect that the exam still has."""

    id: str | None
    kind: str
    message: str
    blocking: bool = False
    """The exam cannot be sat until this is mended."""


class Correction(Frozen):
    """A defect of a release, and what the corrected edition does about it."""

    items: tuple[str, ...]
    kind: str
    problem: str
    fix: str
    evidence: str


class ExamInfo(Frozen):
    """What a results folder keeps about an exam, beside its items."""

    name: str
    title: str = ""
    credit: str = ""
    edition: str = "original"
    size: int = 0
    differs: bool = False
    """The copy is not the pinned release."""
    students: Students = Students()
    judge_prompt: str | None = None
    """A template with `{prompt}` and `{scoring_points}`, in place of ours."""
    judge_prompt_name: str = "markscheme"
    raw_images: bool = False
    """Prepare the judge's images by dropping transparency, as a release's own scripts do."""


class Exam(Frozen):
    info: ExamInfo
    root: Path
    source: Path | None = None
    """The user's own file, which tells two exams of one name apart."""
    items: tuple[Item, ...]
    subsets: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    kept_images: frozenset[str] = frozenset()
    """Pictures that are there for review, and that no item need show."""
    corrections: tuple[Correction, ...] = ()
    problems: tuple[Problem, ...] = ()
