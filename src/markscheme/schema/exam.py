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
    """One of the answers that a choice offers."""

    label: str
    text: str = ""


class Choice(Frozen):
    """The scheme of an item that asks for one label."""

    format: Literal["choice"]
    options: tuple[Option, ...]
    key: tuple[str, ...]
    """Any one of these labels earns the mark."""


class Slot(Frozen):
    """A blank that is filled with a label."""

    name: str
    options: tuple[Option, ...]


class Slots(Frozen):
    """The scheme of an item that asks for several labels."""

    format: Literal["slots"]
    slots: tuple[Slot, ...]
    key: tuple[str, ...]
    ordered: bool = True
    pick_any: bool = False
    """The question does not say how many to pick, so the prompt must not either."""


class Short(Frozen):
    """The scheme of an item that asks for a word, a number or a short expression."""

    format: Literal["short"]
    kind: ShortKind
    key: str
    accept: tuple[str, ...] = ()
    refer: tuple[str, ...] = ()
    """Forms that the key does not settle, which go to a judge or a person."""
    tolerance: float = 0
    match_case: bool = False
    keep_form: bool = False
    """Another way to write the same thing does not earn the mark."""
    blank: str | None = None
    blanks: tuple[str, ...] = ()
    """Every blank that the question shows, in order, where only `blank` is marked."""

    @property
    def accepted(self) -> tuple[str, ...]:
        """Every form that earns the mark, the key first."""
        return (self.key, *self.accept)


class Example(Frozen):
    """A written answer whose mark the examiners have given."""

    text: str
    correct: bool
    type_id: int | None = None


class Written(Frozen):
    """The scheme of an item that asks for the candidate's own words."""

    format: Literal["written", "choice+reason"]
    model_answer: str = ""
    conditions: str = ""
    examples: tuple[Example, ...] = ()
    options: tuple[Option, ...] = ()
    key: tuple[str, ...] = ()
    """For choice+reason, the labels that a good reason can earn the mark with."""


class Point(Frozen):
    """A yes-or-no question about a drawing, and its share of the weight."""

    question: str
    weight: float


class Drawing(Frozen):
    """The scheme of an item that asks for a picture."""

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

    @property
    def correctness(self) -> str:
        return "correct" if self.correct else "incorrect"

    @property
    def line(self) -> str:
        """The type as a judge or a person is shown it."""
        return f"Type {self.id} ({self.correctness}): {self.text}"


class Item(Frozen):
    """One question: its prompt, its mark scheme, and how students did on it."""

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
        """Whether there is anything to mark by.

        A draft may have nothing yet. It can be sat, and only a person can mark it.
        """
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
    def wants_picture(self) -> bool:
        """Whether the candidate answers with a picture, and not with text."""
        return isinstance(self.scheme, Drawing)

    @property
    def reference(self) -> Figure | None:
        """A picture of one right answer, which only markers see."""
        return self.scheme.reference if isinstance(self.scheme, Drawing) else None

    @property
    def all_figures(self) -> tuple[Figure, ...]:
        """The prompt's figures and the reference."""
        if self.reference:
            return (*self.figures, self.reference)
        return self.figures

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.prompt if isinstance(part, str))

    @cached_property
    def marking_digest(self) -> str:
        """A digest of what a mark depends on, and so not of tags or student figures."""
        types = [kind.model_copy(update={"share": None}) for kind in self.types]
        return digest(self.prompt, self.scheme, types)

    def changed(self, **fields: object) -> "Item":
        """A copy with other fields. `model_copy` would carry the cached digest over."""
        present = {name: getattr(self, name) for name in Item.model_fields}
        return Item.model_validate(present | fields)

    def type_with_role(self, role: str) -> int | None:
        """The id of the first answer type with this role."""
        for kind in self.types:
            if kind.role == role:
                return kind.id
        return None


class Students(Frozen):
    """The cohort that an exam's student figures come from."""

    description: str = ""
    made_up: bool = False
    total_sd: dict[str, float] = Field(default_factory=dict)
    """The standard deviation of total scores in marks, by subject."""
    ability_sd: dict[str, float] = Field(default_factory=dict)
    """The SD of ability in logits, fitted to `total_sd` on the whole paper."""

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
    """Drop transparency from the judge's images, as a release's own scripts do."""


class Exam(Frozen):
    """An exam as it was loaded, with what is known to be wrong with it."""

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
