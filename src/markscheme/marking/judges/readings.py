"""A judge's report of what a reply answered, which the key then marks."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from markscheme.marking.judges.inquiries import FENCE_START
from markscheme.marking.judges.rubrics import NO_SINGLE_ANSWER
from markscheme.marking.judges.verdict_search import InvalidVerdict, one_verdict
from markscheme.marking.judges.verdicts import reason_in
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.schema.base import storable
from markscheme.schema.calls import Reply, without_invisible


@dataclass(frozen=True)
class ReportedAnswer:
    """What a judge says that a reply answered."""

    answer: str | None
    """None where the reply gives no single answer."""
    reason: str = ""

    @property
    def verdict(self) -> Hashable:
        return self.answer


def _stated(text: str) -> str | None:
    """The answer on one line, or None where the judge says that there is none."""
    answer = " ".join(storable(without_invisible(text)).split())
    words = answer.strip("\"'*<>. ").casefold()
    if not answer or words.startswith(NO_SINGLE_ANSWER.casefold()):
        return None
    return answer


def _reading(fields: dict[str, Any]) -> ReportedAnswer:
    given = fields["answer"]
    if given is None:
        return ReportedAnswer(None, reason_in(fields))
    # A judge that is not held to the schema may give a number, or a list of labels.
    pieces = given if isinstance(given, list) else [given]
    if any(isinstance(piece, dict | list | bool | None) for piece in pieces):
        raise InvalidVerdict("its 'answer' is not text")
    text = ", ".join(str(piece) for piece in pieces)
    return ReportedAnswer(_stated(text), reason_in(fields))


def read_json_reading(reply: Reply) -> ReportedAnswer:
    """The reading in a reply that was to be a JSON object."""
    return one_verdict(reply.text, ("answer",), _reading)


def _is_fenced_line(lines: list[str]) -> bool:
    """Whether one line stands in the tags that the judge saw round the reply."""
    if len(lines) < 3:
        return False
    return lines[0].startswith(FENCE_START) and lines[2].startswith("</")


def read_plain_reading(reply: Reply) -> ReportedAnswer:
    """The reading in a reply that was to be the answer alone: its first line."""
    visible = without_reasoning(without_invisible(reply.text))
    lines = visible.text.strip().splitlines()
    if _is_fenced_line(lines):
        return ReportedAnswer(_stated(lines[1]))
    # A small model may run on until it is cut off, which spoils only its last line.
    if reply.ending != "done" or visible.cut_off:
        lines = lines[:-1]
    if not lines:
        raise InvalidVerdict("it holds no whole line")
    line = lines[0].removeprefix("Answer:").strip()
    if not line or line.endswith(":"):
        raise InvalidVerdict("its first line is not an answer")
    return ReportedAnswer(_stated(line))
