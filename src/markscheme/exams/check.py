"""What an exam holds, and the defects that general rules find in it."""

from statistics import fmean

from markscheme.exams.defects import defects
from markscheme.schema.base import Frozen
from markscheme.schema.exam import (
    Choice,
    Correction,
    Drawing,
    Exam,
    Format,
    Item,
    Problem,
    Short,
    ShortKind,
    Slots,
    Students,
)

Key = str | list[str] | dict[str, str] | None


class CheckedItem(Frozen):
    id: str
    format: Format
    subject: str | None
    key: Key
    kind: ShortKind | None
    """How a short answer is compared with the key."""
    images: list[str]
    student_correct_rate: float | None
    shares_unreliable: bool
    draft: bool


class Check(Frozen):
    exam: str
    title: str
    edition: str
    differs: bool
    judge_prompt: str | None
    students: Students
    student_means: dict[str, float]
    items: list[CheckedItem]
    problems: list[Problem]
    corrections: list[Correction]

    @property
    def usable(self) -> bool:
        return not any(problem.blocking for problem in self.problems)


def key_of(item: Item) -> Key:
    scheme = item.scheme
    if isinstance(scheme, Drawing) or not item.has_key:
        return None
    if isinstance(scheme, Short):
        return scheme.key
    if isinstance(scheme, Slots):
        named = {
            slot.name: label
            for slot, label in zip(scheme.slots, scheme.key, strict=True)
        }
        return list(scheme.key) if scheme.pick_any else named
    if scheme.key:
        return scheme.key[0] if len(scheme.key) == 1 else list(scheme.key)
    return None if isinstance(scheme, Choice) else scheme.model_answer or None


def key_text(key: Key) -> str:
    """A key on one line, as in "A, C" or "X: A, Y: C"."""
    if isinstance(key, dict):
        return ", ".join(f"{blank}: {label}" for blank, label in key.items())
    if isinstance(key, list):
        return ", ".join(key)
    return key or ""


def check_exam(exam: Exam) -> Check:
    problems = [*exam.problems, *defects(exam)]
    rates: dict[str, list[float]] = {}
    for item in exam.items:
        if item.student_correct_rate is not None:
            rates.setdefault(item.subject or "all", []).append(
                item.student_correct_rate
            )
    return Check(
        exam=exam.info.name,
        title=exam.info.title,
        edition=exam.info.edition,
        differs=exam.info.differs,
        judge_prompt=exam.info.judge_prompt_name
        if any(item.format == "drawing" for item in exam.items)
        else None,
        students=exam.info.students,
        student_means={subject: fmean(found) for subject, found in rates.items()},
        items=[
            CheckedItem(
                id=item.id,
                format=item.format,
                subject=item.subject,
                key=key_of(item),
                kind=item.scheme.kind if isinstance(item.scheme, Short) else None,
                images=[figure.path for figure in item.all_figures],
                student_correct_rate=item.student_correct_rate,
                shares_unreliable=item.shares_unreliable,
                draft=item.draft,
            )
            for item in exam.items
        ],
        problems=problems,
        corrections=list(exam.corrections),
    )
