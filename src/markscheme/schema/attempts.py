"""Runs, their attempts, and the markers who mark them."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

from pydantic import Field

from markscheme.errors import some
from markscheme.schema.base import Frozen, digest
from markscheme.schema.exam import ExamInfo, Item
from markscheme.schema.marks import Answer, FailedMark, Mark, Status
from markscheme.schema.prompting import USUAL, Prompting

JudgeMode = Literal["verdict", "probability", "clip", "vqa", "person", "panel", "known"]
"""How a marker comes by its marks. `known` holds the right marks of an audit."""

JUDGING: tuple[JudgeMode, ...] = ("verdict", "probability")
BASELINES: tuple[JudgeMode, ...] = ("clip", "vqa")

KEY = "key"
"""The marker of whatever needs no judge."""
SETTLED = "settled"
"""The marker of the last word on an answer that people disagreed about."""
PEOPLE = "people"
"""The marker that stands for the people's vote. It is never stored."""
PANEL = "panel"
"""The marker that stands for the judges' vote. It is never stored."""

AttemptKey = tuple[str, int]
"""An item's id and a repeat."""

NO_ANSWER = Answer()


class ModelConfig(Frozen):
    """A candidate or a judge, with every setting that can change its replies.

    It never holds a key.
    """

    spec: str
    endpoint: str = ""
    options: dict[str, Any] = Field(default_factory=dict)

    @property
    def draws_by_code(self) -> bool:
        return self.options.get("draw") == "svg"


class JudgeInfo(Frozen):
    """What sets one marker apart from another: its model, its mode and its prompt."""

    agent: ModelConfig
    mode: JudgeMode = "verdict"
    prompt: str = "markscheme"
    prompt_digest: str = ""


class RunInfo(Frozen):
    """What sets one run apart from another: who sat which exam, and how."""

    exam: ExamInfo
    candidate: ModelConfig
    images: bool = True
    subset: str | None = None
    exam_path: str | None = None
    answers_path: str | None = None
    prompting: Prompting = USUAL
    labels: dict[str, str] = Field(default_factory=dict)
    columns: dict[str, str] = Field(default_factory=dict)
    """How the user mapped the columns of a question bank."""
    subset_size: int | None = None

    def labelled(self, labels: dict[str, str]) -> "RunInfo":
        return self.model_copy(update={"labels": labels})

    def labels_with(self, other: "RunInfo") -> dict[str, str] | None:
        """Both runs' labels together, or None where one has another value in each."""
        both = self.labels | other.labels
        return both if both == other.labels | self.labels else None

    @property
    def settings(self) -> dict[str, str]:
        """Its unusual conditions, and its candidate's options, in words."""
        prompting = self.prompting
        shown = {
            "subset": self.subset,
            "images": None if self.images else "none",
            "system": prompting.system,
            "prompt": prompting.prompt,
            "shots": prompting.shots,
            "examples": some([shot.id for shot in prompting.examples], 3),
            "options": "shuffled" if prompting.shuffle_options else None,
            "question": "hidden" if prompting.options_only else None,
        }
        if self.exam.described:
            shown["images"] = "descriptions"
        if prompting.template:
            shown["prompt"] = f"{prompting.prompt} {digest(prompting.template)[:6]}"
        shown |= {f"{role} column": names for role, names in self.columns.items()}
        conditions = {name: str(value) for name, value in shown.items() if value}
        options = self.candidate.options
        return {name: str(options[name]) for name in options} | conditions


@dataclass(frozen=True)
class Run:
    """One candidate's attempts at one exam, as a results folder knows it."""

    id: int
    name: str
    info: RunInfo
    is_audit: bool = False
    """Its answers are an audit's probes. Commands pass over it unless it is named."""
    fresh: bool = False
    """It reuses no reply that another run paid for."""
    renamed_from: str | None = None

    @property
    def first_name(self) -> str:
        """The name that it was made under, by which people's samples are drawn."""
        return self.renamed_from or self.name


@dataclass(frozen=True)
class Marker:
    """A judge, a baseline or a person who marks a run."""

    id: int
    name: str
    info: JudgeInfo
    before_referrals: bool = False
    """It marked the run before there were referrals, and has been given none since."""


@dataclass(frozen=True, slots=True)
class AttemptRecord:
    """One attempt at one item, with its answer and the key's mark so far."""

    item: Item
    repeat: int
    _: KW_ONLY
    source: str = ""
    """A digest of the model's request, or of the supplied text or file."""
    answer: Answer = NO_ANSWER
    key_mark: Mark | None = None
    imported: bool = False
    """Its marks came with it, and so have no stored replies behind them."""
    probe: str = ""
    """In an audit, what kind of probe the answer is."""

    @property
    def key(self) -> AttemptKey:
        return self.item.id, self.repeat

    @property
    def needs_judge(self) -> bool:
        """It has an answer that the key did not mark."""
        return self.answer.outcome is not None and self.key_mark is None

    @property
    def is_doubtful(self) -> bool:
        """The key marked it, but a judge or a person should check that mark."""
        return self.key_mark is not None and self.key_mark.doubt is not None

    @property
    def basis(self) -> str:
        """A digest of what a marker is shown: the item and the answer.

        When it changes, earlier marks stay stored but no longer count.
        """
        answer = self.answer
        return digest(self.item.marking_digest, answer.reply, answer.image)[:32]

    def failed(self, error: object) -> "AttemptRecord":
        """The same attempt, with an error in place of an answer."""
        return replace(self, answer=Answer(error=str(error)), key_mark=None)

    def status(self, mark: Mark | None) -> Status:
        """Where the attempt stands, given the mark that counts for it."""
        if self.answer.outcome is None:
            return "failed" if self.answer.error else "missing"
        if mark is None:
            return "pending"
        return "failed" if isinstance(mark, FailedMark) else "marked"

    def error(self, mark: Mark | None) -> str | None:
        """Why the attempt has failed, if it has, given the mark that counts for it."""
        if self.answer.error:
            return self.answer.error
        return mark.error if isinstance(mark, FailedMark) else None
