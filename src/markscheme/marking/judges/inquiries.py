"""What a judge is asked about an answer, and how its replies become a mark."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from markscheme.marking.judges import rubrics
from markscheme.marking.judges.verdicts import (
    InvalidVerdict,
    read_drawing_verdict,
    read_written_verdict,
)
from markscheme.marking.prompts import joined
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.schema.base import digest
from markscheme.schema.calls import Picture, Reply, Request
from markscheme.schema.exam import Drawing, ExamInfo, Figure, Item, Short, Written
from markscheme.schema.marks import (
    BASELINES,
    SCALE_NAMES,
    Answer,
    JudgeInfo,
    JudgeMode,
    Mark,
    ModelConfig,
)


@dataclass(frozen=True)
class Inquiry:
    """The calls that one mark needs."""

    requests: Sequence[Request]
    read: Callable[[Reply], Mark]
    """Raises InvalidVerdict for a reply that must be asked for again."""
    combine: Callable[[Sequence[Mark]], Mark]


def describe_judge(agent: ModelConfig, mode: JudgeMode, exam: ExamInfo) -> JudgeInfo:
    own = mode != "verdict" or exam.judge_prompt is None
    return JudgeInfo(
        agent=agent,
        mode=mode,
        prompt="markscheme" if own else exam.judge_prompt_name,
        prompt_digest=digest(rubrics.ALL if own else exam.judge_prompt)[:12],
    )


def can_mark(mode: JudgeMode, item: Item) -> bool:
    return item.format == "drawing" if mode in BASELINES else item.has_key


def inquiry(
    item: Item, repeat: int, answer: Answer, exam: ExamInfo, mode: JudgeMode
) -> Inquiry:
    def request(
        parts: Sequence[str | Figure | Picture], schema: dict[str, Any] | None = None
    ) -> Request:
        task = "text" if schema else "yes_no"
        return Request(
            parts=joined(parts),
            task=task,
            json_schema=schema,
            item=item.id,
            repeat=repeat,
        )

    scheme = item.scheme
    if not isinstance(scheme, Drawing):
        shown = list(_written_brief(item, answer))
        if mode == "probability":
            asked = request([*shown, rubrics.WRITTEN_YES_NO])
            return Inquiry(
                [asked],
                _read_yes_no,
                lambda marks: _held_to_label(item, answer, marks[0]),
            )
        field = (
            {"type_id": _integer([t.id for t in item.types])}
            if item.types
            else {"correct": {"type": "boolean"}}
        )
        task = rubrics.ASSIGN_TYPE if item.types else rubrics.SAY_CORRECT
        return Inquiry(
            [request([*shown, task], json_object(reasoning=_TEXT, **field))],
            lambda reply: read_written_verdict(reply.text, item),
            lambda marks: _held_to_label(item, answer, marks[0]),
        )

    assert answer.image is not None
    recipe = "judge-raw" if exam.raw_images else "judge"
    drawing = Picture(image=answer.image, recipe=recipe)
    if mode == "clip":
        alike = Request(
            parts=(drawing, item.text), task="similarity", item=item.id, repeat=repeat
        )
        return Inquiry(
            [alike],
            lambda reply: _baseline(reply.similarity, reply.text),
            lambda marks: marks[0],
        )
    if mode == "vqa":
        asked = request([drawing, rubrics.VQA.format(item.text)])
        return Inquiry(
            [asked], lambda reply: _baseline(reply.yes, ""), lambda marks: marks[0]
        )
    questions = [point.question for point in scheme.points]
    if mode == "probability":
        # Small models judge better without the reference: they credit what they see in it.
        questions += [question for pair in rubrics.SCALE_QUESTIONS for question in pair]
        return Inquiry(
            [request([drawing, f"{q} {rubrics.YES_OR_NO}"]) for q in questions],
            _read_yes_no,
            _from_yes_no,
        )
    pictures = [drawing]
    if (reference := scheme.reference) and reference.image:
        pictures.append(
            Picture(image=reference.image, recipe=recipe, rotate=reference.rotate)
        )
    template = exam.judge_prompt or (
        rubrics.DRAWING if reference else rubrics.DRAWING_ALONE
    )
    text = template.format(prompt=item.text, scoring_points=questions)
    figures: list[str | Figure] = (
        [rubrics.GIVEN_FIGURES, *item.figures] if item.figures else []
    )
    return Inquiry(
        [request([text, *pictures, *figures], _DRAWING_SCHEMA)],
        lambda reply: read_drawing_verdict(reply.text, len(scheme.points)),
        lambda marks: marks[0],
    )


def json_object(**fields: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _integer(allowed: list[int]) -> dict[str, Any]:
    return {"type": "integer", "enum": allowed}


_TEXT = {"type": "string"}
_DRAWING_SCHEMA = json_object(
    description=_TEXT,
    answers={
        "type": "array",
        "items": json_object(reasoning=_TEXT, answer=_integer([0, 1])),
    },
    global_evaluation=json_object(
        **{
            name: json_object(reasoning=_TEXT, score=_integer([0, 1, 2]))
            for name in SCALE_NAMES
        }
    ),
)


def _written_brief(item: Item, answer: Answer) -> Iterator[str | Figure]:
    """All that a marker has on the desk, which does not include how students did."""
    scheme = item.scheme
    yield rubrics.WRITTEN
    yield "# Question"
    yield from item.prompt
    if isinstance(scheme, Short):
        yield "# Accepted answers\n" + "\n".join((scheme.key, *scheme.accept))
        yield rubrics.SAME_MEANING
    elif isinstance(scheme, Written):
        if scheme.key:
            yield "# Choices that can earn the mark\n" + ", ".join(scheme.key)
        if scheme.model_answer:
            yield f"# Model answer\n{scheme.model_answer}"
        if scheme.conditions:
            yield f"# Conditions\n{scheme.conditions}"
        for correct, title in ((True, "correct"), (False, "incorrect")):
            lines = [
                f"- {example.text}"
                + (f" (type {example.type_id})" if example.type_id is not None else "")
                for example in scheme.examples
                if example.correct == correct
            ]
            if lines:
                yield f"# Examples of {title} answers\n" + "\n".join(lines)
    if item.types:
        rows = (
            f"- Type {t.id} ({'correct' if t.correct else 'incorrect'}): {t.text}"
            for t in item.types
        )
        yield "# Answer types\n" + "\n".join(rows)
    text = without_reasoning(answer.reply or "").text
    # The fence is made from the answer, so the answer cannot hold it and break out.
    fence = f"answer-{digest(text)[:8]}"
    yield f"# The candidate's answer\n<{fence}>\n{text}\n</{fence}>"


def _held_to_label(item: Item, answer: Answer, mark: Mark) -> Mark:
    """No reason can earn the mark for a choice that the key rules out."""
    scheme = item.scheme
    if (
        mark.correct
        and isinstance(scheme, Written)
        and scheme.key
        and answer.read not in (None, *scheme.key)
    ):
        reason = f"The choice {answer.read} cannot earn the mark, though the judge credited it: {mark.reason}"
        return Mark(correct=False, reason=reason)
    return mark


def _baseline(score: float | None, note: str) -> Mark:
    if score is None:
        raise InvalidVerdict("it came with no probabilities")
    return Mark(score=score, reason=note)


def _read_yes_no(reply: Reply) -> Mark:
    if reply.yes is not None:
        return Mark(
            correct=reply.yes > 0.5, reason=f"Probability of yes: {reply.yes:.3f}"
        )
    word = re.match(r"\W*(yes|no)\b", without_reasoning(reply.text).text, re.I)
    if word is None:
        raise InvalidVerdict("it is neither yes nor no")
    return Mark(
        correct=word[1].casefold() == "yes",
        reason="Read from the reply's text, which came with no probabilities.",
    )


def _from_yes_no(marks: Sequence[Mark]) -> Mark:
    points, pairs = marks[:-6], list(zip(marks[-6::2], marks[-5::2], strict=True))
    scales = [
        2 if flawless.correct else int(bool(usable.correct))
        for flawless, usable in pairs
    ]
    return Mark(
        points=tuple(int(bool(mark.correct)) for mark in points),
        scales=(scales[0], scales[1], scales[2]),
        point_reasons=tuple(mark.reason for mark in points),
        scale_reasons=tuple(
            f"Flawless? {one.reason} Usable? {other.reason}" for one, other in pairs
        ),
    )
